// The incomplete gamma and beta functions in x, and the inverse error functions.
#pragma once

#include <boost/math/special_functions/erf.hpp>

#include "fluxion/rules/error_function.hpp"
#include "gamma.hpp"

namespace fluxion::rules {

// g = x^(a-1) e^-x / Gamma(a), and g' = g ((a - 1)/x - 1). Near 0 that is multiplied out, to be right at 0.
struct GammaDensity {
  static constexpr const char* name = "gamma_p_derivative";
  template <class T> static T value(const T& a, const T& x) {
    return with_limit<T>(a + x, 0, [&] { return boost::math::gamma_p_derivative(a, x, Quiet{}); });
  }
  template <class T> static T slope(Wrt<1>, const T& a, const T& x, const T& v) {
    const Scalar<T> p = primal(a) - 1;
    const auto near_zero = [&] { return T((monomial_slope(x, p) - pow(x, p)) * exp(-x) / chain(Tgamma{}, primal(a))); };
    return within_domain(v, choose(x < 1, near_zero, [&] { return T(v * (p / x - 1)); }));
  }
};

// P' = g
struct GammaP {
  static constexpr const char* name = "gamma_p";
  template <class T> static T value(const T& a, const T& x) {
    return with_limit<T>(a + x, 1, [&] { return boost::math::gamma_p(a, x, Quiet{}); });
  }
  template <class T> static T slope(Wrt<1>, const T& a, const T& x, const T& /*v*/) {
    return chain(GammaDensity{}, primal(a), x);
  }
};

// Q' = -g
struct GammaQ {
  static constexpr const char* name = "gamma_q";
  template <class T> static T value(const T& a, const T& x) {
    return with_limit<T>(a + x, 0, [&] { return boost::math::gamma_q(a, x, Quiet{}); });
  }
  template <class T> static T slope(Wrt<1> i, const T& a, const T& x, const T& v) { return -GammaP::slope(i, a, x, v); }
};

// gamma(a, x)' = x^(a-1) e^-x, whose factors leave the range of T sooner than g and Gamma(a) do.
struct LowerGamma {
  static constexpr const char* name = "tgamma_lower";
  template <class T> static T value(const T& a, const T& x) {
    return with_limit<T>(a + x, tgamma(a), [&] { return boost::math::tgamma_lower(a, x, Quiet{}); });
  }
  template <class T> static T slope(Wrt<1> i, const T& a, const T& x, const T& v) {
    const Scalar<T> whole = chain(Tgamma{}, primal(a));
    return choose(
        isfinite(whole), [&] { return T(whole * GammaP::slope(i, a, x, v)); },
        [&] { return T(pow(x, Scalar<T>(primal(a) - 1)) * exp(-x)); });
  }
};

// Gamma(a, x)' = -x^(a-1) e^-x
struct UpperGamma {
  static constexpr const char* name = "tgamma";
  template <class T> static T value(const T& a, const T& x) {
    return with_limit<T>(a + x, 0, [&] { return boost::math::tgamma(a, x, Quiet{}); });
  }
  template <class T> static T slope(Wrt<1> i, const T& a, const T& x, const T& v) {
    return -LowerGamma::slope(i, a, x, v);
  }
};

// h = x^(a-1) (1-x)^(b-1) / B(a, b), and h' = h ((a - 1)/x - (b - 1)/(1 - x)), multiplied out at the ends.
struct BetaDensity {
  static constexpr const char* name = "ibeta_derivative";
  template <class T> static T value(const T& a, const T& b, const T& x) {
    if (!(a > 0 && b > 0 && x >= 0 && x <= 1)) return std::numeric_limits<T>::quiet_NaN();
    return boost::math::ibeta_derivative(a, b, x, Quiet{});
  }
  template <class T> static T slope(Wrt<2>, const T& a, const T& b, const T& x, const T& v) {
    const Scalar<T> p = primal(a) - 1;
    const Scalar<T> q = primal(b) - 1;
    const T y = 1 - x;
    const auto at_an_end = [&] {
      return T((monomial_slope(x, p) * pow(y, q) - pow(x, p) * monomial_slope(y, q)) /
               chain(Beta{}, primal(a), primal(b)));
    };
    return choose(either(x == 0, y == 0), at_an_end, [&] { return T(v * (p / x - q / y)); });
  }
};

// I' = h
struct Ibeta {
  static constexpr const char* name = "ibeta";
  template <class T> static T value(const T& a, const T& b, const T& x) {
    return unless_nan<T>(a + b + x, [&] { return boost::math::ibeta(a, b, x, Quiet{}); });
  }
  template <class T> static T slope(Wrt<2>, const T& a, const T& b, const T& x, const T& /*v*/) {
    return chain(BetaDensity{}, primal(a), primal(b), x);
  }
};

// (1 - I)' = -h
struct Ibetac {
  static constexpr const char* name = "ibetac";
  template <class T> static T value(const T& a, const T& b, const T& x) {
    return unless_nan<T>(a + b + x, [&] { return boost::math::ibetac(a, b, x, Quiet{}); });
  }
  template <class T> static T slope(Wrt<2> i, const T& a, const T& b, const T& x, const T& v) {
    return -Ibeta::slope(i, a, b, x, v);
  }
};

// B(a, b, x)' = h B(a, b)
struct IncompleteBeta {
  static constexpr const char* name = "beta";
  template <class T> static T value(const T& a, const T& b, const T& x) {
    return unless_nan<T>(a + b + x, [&] { return boost::math::beta(a, b, x, Quiet{}); });
  }
  template <class T> static T slope(Wrt<2> i, const T& a, const T& b, const T& x, const T& v) {
    return Ibeta::slope(i, a, b, x, v) * chain(Beta{}, primal(a), primal(b));
  }
};

// 1 / bell(v), where erfc |v| = tail. Far out, bell magnifies the rounding of v by 2 v^2. So does erfc, which cancels
// it.
template <class T> T inverse_bell(const T& v, const T& tail) {
  const auto correction = [&] { return T(chain(Erfc{}, T(abs(v))) / tail); };
  return choose(both(abs(v) > 1, isnormal(tail)), correction, 1) / bell(v);
}

// v' = 1 / erf'(v)
struct ErfInv {
  static constexpr const char* name = "erf_inv";
  template <class T> static T value(const T& x) {
    return unless_nan(x, [&] { return boost::math::erf_inv(x, Quiet{}); });
  }
  template <class T> static T slope(const T& x, const T& v) { return inverse_bell<T>(v, 1 - abs(x)); }
};

// v' = 1 / erfc'(v)
struct ErfcInv {
  static constexpr const char* name = "erfc_inv";
  template <class T> static T value(const T& x) {
    return unless_nan(x, [&] { return boost::math::erfc_inv(x, Quiet{}); });
  }
  template <class T> static T slope(const T& x, const T& v) { return -inverse_bell(v, choose(x < 1, x, T(2 - x))); }
};

}  // namespace fluxion::rules
