#pragma once

#include <boost/math/special_functions/gegenbauer.hpp>
#include <boost/math/special_functions/hermite.hpp>
#include <boost/math/special_functions/laguerre.hpp>
#include <boost/math/special_functions/legendre.hpp>
#include <string>

#include "toolkit.hpp"

namespace fluxion::rules {

// The derivatives of P_n are Gegenbauer polynomials, which need no division by 1 - x^2.
struct Legendre {
  static constexpr const char* name = "legendre_p";
  unsigned derivative = 0;

  template <class T> [[nodiscard]] T value(const T& n, const T& x) const {
    const int order = degree(n < 0 ? T(-n - 1) : n);
    if (derivative == 0) return boost::math::legendre_p(order, x, Quiet{});
    return boost::math::gegenbauer_derivative(static_cast<unsigned>(order), T(0.5), x, derivative);
  }
  template <class T> [[nodiscard]] T slope(Wrt<1>, const T& n, const T& x, const T& v) const {
    return within_domain(v, chain(Legendre{derivative + 1}, primal(n), x));
  }
  [[nodiscard]] std::string source() const {
    const std::string m = std::to_string(derivative);
    return "assoc_legendre(static_cast<unsigned>($0 < 0 ? -$0 - 1 : $0), " + m + ", $1) / pow((1 - $1) * (1 + $1), T(" +
           m + ") / 2)";
  }
};

// H_n' = 2n H_(n-1)
struct Hermite {
  static constexpr const char* name = "hermite";
  static const char* source() { return "hermite(static_cast<unsigned>($0), $1)"; }
  template <class T> static T value(const T& n, const T& x) {
    return boost::math::hermite(static_cast<unsigned>(degree(n)), x, Quiet{});
  }
  template <class T> static T slope(Wrt<1>, const T& n, const T& x, const T& /*v*/) {
    return choose(primal(n) == 0, 0, [&] { return T(2 * n * chain(Hermite{}, Scalar<T>(primal(n) - 1), x)); });
  }
};

// (L_n^m)' = -L_(n-1)^(m+1)
struct AssociatedLaguerre {
  static constexpr const char* name = "assoc_laguerre";
  static const char* source() { return "assoc_laguerre(static_cast<unsigned>($0), static_cast<unsigned>($1), $2)"; }
  template <class T> static T value(const T& n, const T& m, const T& x) {
    return boost::math::laguerre(static_cast<unsigned>(degree(n)), static_cast<unsigned>(degree(m)), x, Quiet{});
  }
  template <class T> static T slope(Wrt<2>, const T& n, const T& m, const T& x, const T& /*v*/) {
    return choose(primal(n) == 0, 0, [&] {
      return T(-chain(AssociatedLaguerre{}, Scalar<T>(primal(n) - 1), Scalar<T>(primal(m) + 1), x));
    });
  }
};

// L_n = L_n^0
struct Laguerre {
  static constexpr const char* name = "laguerre";
  static const char* source() { return "laguerre(static_cast<unsigned>($0), $1)"; }
  template <class T> static T value(const T& n, const T& x) { return AssociatedLaguerre::value(n, T(0), x); }
  template <class T> static T slope(Wrt<1>, const T& n, const T& x, const T& v) {
    return AssociatedLaguerre::slope(Wrt<2>{}, n, T(0), x, v);
  }
};

}  // namespace fluxion::rules
