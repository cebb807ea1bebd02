// Elliptic and exponential integrals, and Lambert's W.
#pragma once

#include <boost/math/special_functions/ellint_1.hpp>
#include <boost/math/special_functions/ellint_2.hpp>
#include <boost/math/special_functions/expint.hpp>
#include <boost/math/special_functions/lambert_w.hpp>

#include "toolkit.hpp"

namespace fluxion::rules {

// K or E as (pi/2) F(a, 1/2; 1; m) with m = k^2, or with `derivative` n its n-th derivative in m.
template <bool Second> struct Elliptic {
  static constexpr const char* name = Second ? "ellint_2" : "ellint_1";
  int derivative = 0;

  template <class T> [[nodiscard]] T value(const T& k) const {
    if (derivative == 0) return complete<Second>(k);
    return k * k < 0.5 ? from_series(k) : from_equation(k);
  }
  template <class T> [[nodiscard]] T slope(const T& k, const T& /*v*/) const {
    return 2 * k * chain(Elliptic{derivative + 1}, k);
  }

 private:
  static constexpr double a = Second ? -0.5 : 0.5;

  template <bool Kind, class T> static T complete(const T& k) {
    return unless_nan(k, [&] { return Kind ? boost::math::ellint_2(k, Quiet{}) : boost::math::ellint_1(k, Quiet{}); });
  }

  // The closed forms cancel near k = 0.
  template <class T> [[nodiscard]] T from_series(const T& k) const {
    const auto growth = [](int j) { return T(T(a + j) * T(0.5 + j) / T(1 + j)); };
    T term = pi(k) / 2;
    for (int j = 0; j < derivative; ++j) term *= growth(j);
    T sum = 0;
    for (int j = 0; sum + term != sum; ++j) {
      sum += term;
      term *= k * k * growth(derivative + j) / T(1 + j);
    }
    return sum;
  }

  // Gauss's equation gives each derivative from the two before it.
  template <class T> [[nodiscard]] T from_equation(const T& k) const {
    const T m = k * k;
    const T rest = (1 - k) * (1 + k);
    T before = complete<Second>(k);
    T now = ((Second ? before : T(complete<true>(k) / rest)) - (Second ? complete<false>(k) : before)) / (2 * m);
    for (int j = 0; j + 1 < derivative; ++j) {
      T next = (T(a + j) * T(0.5 + j) * before - (T(1 + j) - T(a + 1.5 + 2 * j) * m) * now) / (m * rest);
      before = now;
      now = next;
    }
    return now;
  }
};

using EllipticK = Elliptic<false>;
using EllipticE = Elliptic<true>;

// Ei' = e^x / x, in halves because e^x overflows first.
struct ExpintEi {
  static constexpr const char* name = "expint";
  static const char* source() { return "expint($0)"; }
  template <class T> static T value(const T& x) {
    return unless_nan(x, [&] { return boost::math::expint(x, Quiet{}); });
  }
  template <class T> static T slope(const T& x, const T& /*v*/) {
    const T half = exp(x / 2);
    return half / x * half;
  }
};

// E_n' = -E_(n-1), down to E_0 = e^-x / x.
struct ExpintEn {
  static constexpr const char* name = "expint";
  template <class T> static T value(const T& n, const T& x) {
    return unless_nan(x, [&] { return boost::math::expint(static_cast<unsigned>(degree(n)), x, Quiet{}); });
  }
  template <class T> static T slope(Wrt<1>, const T& n, const T& x, const T& v) {
    return choose(
        primal(n) == 0, [&] { return T(-v * (1 + 1 / x)); },
        [&] { return T(-chain(ExpintEn{}, Scalar<T>(primal(n) - 1), x)); });
  }
};

// W' = e^-W / (1 + W) = W / (x (1 + W)). The first form is right at 0; the second does not magnify W's rounding.
struct Lambert {
  template <class T> static T slope(const T& x, const T& v) {
    return choose(abs(v) < 0.5, [&] { return T(exp(-v) / (1 + v)); }, [&] { return T(v / (1 + v) / x); });
  }
};

struct LambertW0 : Lambert {
  static constexpr const char* name = "lambert_w0";
  template <class T> static T value(const T& x) {
    return unless_nan(x, [&] { return boost::math::lambert_w0(x, Quiet{}); });
  }
};

struct LambertWm1 : Lambert {
  static constexpr const char* name = "lambert_wm1";
  template <class T> static T value(const T& x) {
    return unless_nan(x, [&] { return boost::math::lambert_wm1(x, Quiet{}); });
  }
};

}  // namespace fluxion::rules
