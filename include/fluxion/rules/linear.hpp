// Functions that are linear in each argument, at least piecewise.
#pragma once

#include <numeric>

#include "toolkit.hpp"

namespace fluxion::rules {

// -1 or 1, by the sign bit.
struct Sign {
  static constexpr const char* name = "sign";
  template <class T> FLUXION_INLINE static T value(const T& x) {
    if constexpr (std::numeric_limits<T>::is_exact) {
      return choose(x < 0, T(-1), T(1));
    } else {
      return copysign(T(1), x);
    }
  }
  template <class T> FLUXION_INLINE static Flat slope(const T& /*x*/, const T& /*v*/) { return {}; }
};

// |x|' = sign x. At 0 the sign bit decides: a slope of 0 would lose the curvature of |x| |x|.
struct Abs {
  static constexpr const char* name = "abs";
  static constexpr bool has_kink = true;
  static constexpr bool has_poles = false;
  template <class T> FLUXION_INLINE static T value(const T& x) { return abs(x); }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& /*v*/) { return chain(Sign{}, x); }
};

// d copysign(x, y) = sign x sign y dx
struct CopySign {
  static constexpr const char* name = "copysign";
  static constexpr bool has_kink = true;
  static constexpr bool has_poles = false;
  template <class T> FLUXION_INLINE static T value(const T& x, const T& y) { return copysign(x, y); }
  template <class T> FLUXION_INLINE static T slope(Wrt<0>, const T& x, const T& /*y*/, const T& v) {
    return chain(Sign{}, x) * chain(Sign{}, v);
  }
  template <class T> FLUXION_INLINE static Flat slope(Wrt<1>, const T&, const T&, const T&) { return {}; }
};

// The next number follows x, one step apart.
struct NextAfter {
  static constexpr const char* name = "nextafter";
  static constexpr bool has_poles = false;
  template <class T> FLUXION_INLINE static T value(const T& x, const T& y) { return nextafter(x, y); }
  template <class T> FLUXION_INLINE static int slope(Wrt<0>, const T&, const T&, const T&) { return 1; }
  template <class T> FLUXION_INLINE static Flat slope(Wrt<1>, const T&, const T&, const T&) { return {}; }
};

// (2^n x)' = 2^n
struct Ldexp {
  static constexpr const char* name = "ldexp";
  static constexpr bool has_poles = false;
  int exponent;
  template <class T> FLUXION_INLINE T value(const T& x) const { return ldexp(x, exponent); }
  template <class T> FLUXION_INLINE Scalar<T> slope(const T& /*x*/, const T& /*v*/) const {
    return value(Scalar<T>(1));
  }
};

// d(x y + z) = y dx + x dy + dz
struct Fma {
  static constexpr const char* name = "fma";
  static constexpr bool has_poles = false;
  template <class T> FLUXION_INLINE static T value(const T& x, const T& y, const T& z) { return fma(x, y, z); }
  template <class T> FLUXION_INLINE static T slope(Wrt<0>, const T&, const T& y, const T&, const T&) { return y; }
  template <class T> FLUXION_INLINE static T slope(Wrt<1>, const T& x, const T&, const T&, const T&) { return x; }
  template <class T> FLUXION_INLINE static int slope(Wrt<2>, const T&, const T&, const T&, const T&) { return 1; }
};

// d(a + t (b - a)) = (1 - t) da + t db + (b - a) dt
struct Lerp {
  static constexpr const char* name = "lerp";
  template <class T> FLUXION_INLINE static bool is_pole(const T&, const T&, const T&) { return false; }
  template <class T> FLUXION_INLINE static constexpr T value(const T& a, const T& b, const T& t) {
    if constexpr (has_whole_cmath<T>) {
      return std::lerp(a, b, t);
    } else {
      return choose(t == 1, b, T(a + t * (b - a)));
    }
  }
  template <class T> FLUXION_INLINE static constexpr T slope(Wrt<0>, const T&, const T&, const T& t, const T&) {
    return 1 - t;
  }
  template <class T> FLUXION_INLINE static constexpr T slope(Wrt<1>, const T&, const T&, const T& t, const T&) {
    return t;
  }
  template <class T> FLUXION_INLINE static constexpr T slope(Wrt<2>, const T& a, const T& b, const T&, const T&) {
    return b - a;
  }
};

// d((a + b) / 2) = (da + db) / 2
struct Midpoint {
  static constexpr const char* name = "midpoint";
  static constexpr bool has_poles = false;
  template <class T> FLUXION_INLINE static constexpr T value(const T& a, const T& b) {
    if constexpr (has_whole_cmath<T>) {
      return std::midpoint(a, b);
    } else {
      return a / 2 + b / 2;
    }
  }
  template <std::size_t I, class T> FLUXION_INLINE static constexpr double slope(Wrt<I>, const T&, const T&, const T&) {
    return 0.5;
  }
};

}  // namespace fluxion::rules
