// Step functions and remainders. At a jump the slope is that of the piece to which the value belongs.
#pragma once

#include "toolkit.hpp"

namespace fluxion::rules {

struct Step {
  template <class T> FLUXION_INLINE static Flat slope(const T& /*x*/, const T& /*v*/) { return {}; }
};

struct Floor : Step {
  static constexpr const char* name = "floor";
  template <class T> FLUXION_INLINE static T value(const T& x) { return floor(x); }
};

struct Ceil : Step {
  static constexpr const char* name = "ceil";
  template <class T> FLUXION_INLINE static T value(const T& x) { return ceil(x); }
};

struct Trunc : Step {
  static constexpr const char* name = "trunc";
  template <class T> FLUXION_INLINE static T value(const T& x) { return trunc(x); }
};

struct Round : Step {
  static constexpr const char* name = "round";
  template <class T> FLUXION_INLINE static T value(const T& x) { return round(x); }
};

struct Rint : Step {
  static constexpr const char* name = "rint";
  template <class T> FLUXION_INLINE static T value(const T& x) { return rint(x); }
};

struct NearbyInt : Step {
  static constexpr const char* name = "nearbyint";
  template <class T> FLUXION_INLINE static T value(const T& x) { return nearbyint(x); }
};

struct Logb : Step {
  static constexpr const char* name = "logb";
  template <class T> FLUXION_INLINE static T value(const T& x) { return logb(x); }
};

// (x - trunc x)' = 1
struct FractionalPart {
  static constexpr const char* name = "modf";
  static constexpr bool has_poles = false;
  template <class T> FLUXION_INLINE static T value(const T& x) {
    T whole{};
    return modf(x, &whole);
  }
  template <class T> FLUXION_INLINE static int slope(const T& /*x*/, const T& /*v*/) { return 1; }
};

// d(x - n y) = dx - n dy. The n comes from the value, because x/y may round across an integer: 1/0.1 is 10, n is 9.
struct Residue {
  template <class T> FLUXION_INLINE static bool is_pole(const T& /*x*/, const T& y) { return y == 0; }
  template <class T> FLUXION_INLINE static T slope(Wrt<0>, const T& /*x*/, const T& /*y*/, const T& v) {
    return within_domain(v, T(1));
  }
  template <class T> FLUXION_INLINE static T slope(Wrt<1>, const T& x, const T& y, const T& v) {
    return round((v - x) / y);
  }
};

struct Fmod : Residue {
  static constexpr const char* name = "fmod";
  template <class T> FLUXION_INLINE static T value(const T& x, const T& y) { return fmod(x, y); }
};

struct Remainder : Residue {
  static constexpr const char* name = "remainder";
  template <class T> FLUXION_INLINE static T value(const T& x, const T& y) { return remainder(x, y); }
};

}  // namespace fluxion::rules
