// The logistic family, in forms that neither overflow nor cancel.
#pragma once

#include "toolkit.hpp"

namespace fluxion::rules {

// s(x) = 1 / (1 + e^-x), and s' = s(x) s(-x)
struct Logistic {
  static constexpr const char* name = "logistic";
  static constexpr bool has_poles = false;
  template <class T> FLUXION_INLINE static T value(const T& x) {
    const T e = exp(-abs(x));
    return choose(x < 0, e, 1) / (1 + e);
  }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& v) {
    return v * choose(x < 1, [&] { return T(1 - v); }, [&] { return chain(Logistic{}, T(-x)); });
  }
  // s'' = s' (1 - 2s), whose last factor cancels near 0 unless written as a tanh.
  template <class T> FLUXION_INLINE static T curvature(const T& x, const T& /*v*/, const T& s) {
    return -s * tanh(x / 2);
  }
};

// (ln(1 + e^x))' = s(x)
struct Log1pExp {
  static constexpr const char* name = "log1pexp";
  static constexpr bool has_poles = false;
  template <class T> FLUXION_INLINE static T value(const T& x) { return choose(x > 0, x, 0) + log1p(exp(-abs(x))); }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& /*v*/) { return chain(Logistic{}, x); }
};

// d ln(e^x + e^y) = s(x - y) dx + s(y - x) dy
struct LogAddExp {
  static constexpr const char* name = "logaddexp";
  static constexpr bool has_poles = false;
  template <class T> FLUXION_INLINE static T value(const T& x, const T& y) {
    return choose(x < y, y, x) + log1p(exp(-abs(gap(x, y))));
  }
  template <class T> FLUXION_INLINE static T slope(Wrt<0>, const T& x, const T& y, const T& /*v*/) {
    return share(x, y);
  }
  template <class T> FLUXION_INLINE static T slope(Wrt<1>, const T& x, const T& y, const T& /*v*/) {
    return share(y, x);
  }

 private:
  // s(x - y). A tiny share magnifies the rounding of x - y, so what that loses is recovered and put back.
  template <class T> FLUXION_INLINE static T share(const T& x, const T& y) {
    const T d = gap(x, y);
    const auto lost = [&] {
      const T rounded_y = x - d;
      return T((x - (d + rounded_y)) + (rounded_y - y));
    };
    const T s = chain(Logistic{}, d);
    return s * (1 + (1 - s) * choose(both(isfinite(x), isfinite(d)), lost, 0));
  }

  // Two log-probabilities of -inf are a tie, not a NaN.
  template <class T> FLUXION_INLINE static T gap(const T& x, const T& y) {
    return choose(both(isinf(x), x == y), 0, [&] { return T(x - y); });
  }
};

}  // namespace fluxion::rules
