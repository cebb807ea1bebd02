#pragma once

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/polygamma.hpp>

#include "toolkit.hpp"

namespace fluxion::rules {

using std::lgamma, std::tgamma;

// psi_n' = psi_(n+1)
struct Polygamma {
  static constexpr const char* name = "polygamma";
  template <class T> static T value(const T& n, const T& x) {
    return with_limit<T>(x, degree(n) == 0 ? x : T(0), [&] { return boost::math::polygamma(degree(n), x, Quiet{}); });
  }
  template <class T> static T slope(Wrt<1>, const T& n, const T& x, const T& /*v*/) {
    return chain(Polygamma{}, Scalar<T>(primal(n) + 1), x);
  }
};

// psi_1' = psi_2
struct Trigamma {
  static constexpr const char* name = "trigamma";
  template <class T> static T value(const T& x) { return boost::math::trigamma(x, Quiet{}); }
  template <class T> static T slope(const T& x, const T& /*v*/) { return chain(Polygamma{}, 2, x); }
};

// psi' = psi_1
struct Digamma {
  static constexpr const char* name = "digamma";
  template <class T> static T value(const T& x) {
    return unless_nan(x, [&] { return boost::math::digamma(x, Quiet{}); });
  }
  template <class T> static T slope(const T& x, const T& /*v*/) { return chain(Trigamma{}, x); }
};

// Gamma' = Gamma psi
struct Tgamma {
  static constexpr const char* name = "tgamma";
  template <class T> static T value(const T& x) { return tgamma(x); }
  template <class T> static T slope(const T& x, const T& v) { return v * chain(Digamma{}, x); }
};

// (ln |Gamma|)' = psi
struct Lgamma {
  static constexpr const char* name = "lgamma";
  template <class T> static T value(const T& x) { return lgamma(x); }
#ifdef __GLIBC__
  // The same bits as lgamma, which writes a global and so races between threads.
  static float value(float x) { return reentrant(::lgammaf_r, x); }
  static double value(double x) { return reentrant(::lgamma_r, x); }
  static long double value(long double x) { return reentrant(::lgammal_r, x); }
#endif
  template <class T> static T slope(const T& x, const T& /*v*/) { return chain(Digamma{}, x); }

 private:
  template <class T> static T reentrant(T (*function)(T, int*), T x) {
    int sign = 0;
    return function(x, &sign);
  }
};

// psi_n(a + b) - psi_n(a). For a small b the difference cancels, so it is summed as a series about the midpoint.
struct PolygammaRise {
  static constexpr const char* name = "polygamma_rise";
  int order = 0;

  template <class T> [[nodiscard]] T value(const T& a, const T& b) const {
    T sum = 0;
    T weight = b;  // 2 (b/2)^k / k!
    for (int k = 1; abs(b) < a / 32; k += 2) {
      const T term = weight * chain(Polygamma{}, order + k, T(a + b / 2));
      if (!isfinite(term)) break;
      if (sum + term == sum) return sum;
      sum += term;
      weight *= b * b / T(4 * (k + 1) * (k + 2));
    }
    return chain(Polygamma{}, order, T(a + b)) - chain(Polygamma{}, order, a);
  }
  template <class T> [[nodiscard]] T slope(Wrt<0>, const T& a, const T& b, const T& /*v*/) const {
    return chain(PolygammaRise{order + 1}, a, b);
  }
  template <class T> [[nodiscard]] T slope(Wrt<1>, const T& a, const T& b, const T& /*v*/) const {
    return chain(Polygamma{}, order + 1, T(a + b));
  }
};

// dB(a, b)/da = B (psi(a) - psi(a + b))
struct Beta {
  static constexpr const char* name = "beta";
  template <class T> static T value(const T& a, const T& b) {
    return unless_nan<T>(a + b, [&] { return boost::math::beta(a, b, Quiet{}); });
  }
  template <class T> static T slope(Wrt<0>, const T& a, const T& b, const T& v) {
    return -v * chain(PolygammaRise{}, a, b);
  }
  template <class T> static T slope(Wrt<1>, const T& a, const T& b, const T& v) { return slope(Wrt<0>{}, b, a, v); }
};

}  // namespace fluxion::rules
