#pragma once

#include "toolkit.hpp"

namespace fluxion::rules {

// (e^x)' = e^x
struct Exp {
  static constexpr const char* name = "exp";
  static constexpr bool has_poles = false;
  template <class T> FLUXION_INLINE static T value(const T& x) { return exp(x); }
  template <class T> FLUXION_INLINE static T slope(const T& /*x*/, const T& v) { return v; }
};

// (2^x)' = 2^x ln 2
struct Exp2 {
  static constexpr const char* name = "exp2";
  static constexpr bool has_poles = false;
  template <class T> FLUXION_INLINE static T value(const T& x) { return exp2(x); }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& v) { return v * ln2(x); }
};

// (e^x - 1)' = e^x. The cheap v + 1 cancels as v nears -1, and is 0 from x = -38 on.
struct Expm1 {
  static constexpr const char* name = "expm1";
  static constexpr bool has_poles = false;
  template <class T> FLUXION_INLINE static T value(const T& x) { return expm1(x); }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& v) {
    return choose(x > -0.5, [&] { return T(v + 1); }, [&] { return T(exp(x)); });
  }
};

// (ln x)' = 1/x
struct Log {
  static constexpr const char* name = "log";
  template <class T> FLUXION_INLINE static bool is_pole(const T& x) { return x == 0; }
  template <class T> FLUXION_INLINE static T value(const T& x) { return log(x); }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& v) {
    return within_domain<T>(v, 1 / from_above(x));
  }
};

// (log2 x)' = log2(e) / x
struct Log2 {
  static constexpr const char* name = "log2";
  template <class T> FLUXION_INLINE static bool is_pole(const T& x) { return x == 0; }
  template <class T> FLUXION_INLINE static T value(const T& x) { return log2(x); }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& v) {
    return within_domain<T>(v, log_e<2>(x) / from_above(x));
  }
};

// (log10 x)' = log10(e) / x, in one division: 1/x overflows before the slope does.
struct Log10 {
  static constexpr const char* name = "log10";
  template <class T> FLUXION_INLINE static bool is_pole(const T& x) { return x == 0; }
  template <class T> FLUXION_INLINE static T value(const T& x) { return log10(x); }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& v) {
    return within_domain<T>(v, log_e<10>(x) / from_above(x));
  }
};

// (ln(1 + x))' = 1 / (1 + x)
struct Log1p {
  static constexpr const char* name = "log1p";
  template <class T> FLUXION_INLINE static bool is_pole(const T& x) { return x == -1; }
  template <class T> FLUXION_INLINE static T value(const T& x) { return log1p(x); }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& v) { return within_domain<T>(v, 1 / (1 + x)); }
};

}  // namespace fluxion::rules
