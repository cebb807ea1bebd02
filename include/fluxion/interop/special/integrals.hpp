// Elliptic and exponential integrals, and Lambert's W.
#pragma once

#include <boost/math/special_functions/ellint_1.hpp>
#include <boost/math/special_functions/ellint_2.hpp>
#include <boost/math/special_functions/expint.hpp>
#include <boost/math/special_functions/lambert_w.hpp>

#include "toolkit.hpp"

namespace fluxion::rules {

// Gauss's series F(a, b; c; m) for m < 1/2, with each parameter doubled. F' = (a b / c) F(a + 1, b + 1; c + 1; m).
struct Hypergeometric {
  static constexpr const char* name = "hypergeometric";
  int a, b, c;

  template <class T> [[nodiscard]] T value(const T& m) const {
    T sum = 0;
    T term = 1;
    for (int k = 0; m < 0.5 && sum + term != sum; k += 2) {
      sum += term;
      term *= m * T(a + k) * T(b + k) / (T(c + k) * T(k + 2));
    }
    return sum;
  }
  template <class T> [[nodiscard]] T slope(const T& m, const T& /*v*/) const {
    return chain(Hypergeometric{a + 2, b + 2, c + 2}, m) * T(a * b) / T(2 * c);
  }
};

// The closed slopes of K and E cancel near k = 0. There they are +-(pi/4) k F(a/2, 3/2; 2; k^2).
template <class T, class Closed> T elliptic_slope(const T& k, int sign, int a, const Closed& closed) {
  const T m = k * k;
  return choose(m < 0.5, [&] { return T(T(sign) * pi(k) / 4 * k * chain(Hypergeometric{a, 3, 4}, m)); }, closed);
}

template <bool Second> struct Elliptic {
  static constexpr const char* name = Second ? "ellint_2" : "ellint_1";
  template <class T> static T value(const T& k) {
    return unless_nan(k,
                      [&] { return Second ? boost::math::ellint_2(k, Quiet{}) : boost::math::ellint_1(k, Quiet{}); });
  }
  template <class T> static T slope(const T& k, const T& v) {
    const auto other = [&] { return chain(Elliptic<!Second>{}, k); };
    if constexpr (Second) {
      return elliptic_slope(k, -1, 1, [&] { return T((v - other()) / k); });  // E' = (E - K) / k
    } else {
      return elliptic_slope(
          k, 1, 3, [&] { return T((other() / ((1 - k) * (1 + k)) - v) / k); });  // K' = (E / (1 - k^2) - K) / k
    }
  }
};

using EllipticK = Elliptic<false>;
using EllipticE = Elliptic<true>;

// Ei' = e^x / x, in halves because e^x overflows first.
struct ExpintEi {
  static constexpr const char* name = "expint";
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
