#pragma once

#include "toolkit.hpp"
#include "trigonometric.hpp"

namespace fluxion::rules {

// (sinh x)' = cosh x = sqrt(v^2 + 1). The root is the cheaper, but not to differentiate.
struct Sinh {
  static constexpr const char* name = "sinh";
  static constexpr bool has_poles = false;
  template <class T> FLUXION_INLINE static T value(const T& x) { return sinh(x); }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& v) {
    if constexpr (Plain<T>)
      return choose(abs(v) < 1e18, [&] { return T(sqrt(v * v + 1)); }, [&] { return T(cosh(x)); });
    return cosh(x);
  }
};

// (cosh x)' = sinh x = sqrt(v^2 - 1) sign x, likewise. That root cancels near 0.
struct Cosh {
  static constexpr const char* name = "cosh";
  static constexpr bool has_poles = false;
  template <class T> FLUXION_INLINE static T value(const T& x) { return cosh(x); }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& v) {
    if constexpr (Plain<T>) {
      const auto root = [&] { return T(copysign(T(sqrt(v * v - 1)), x)); };
      return choose(both(v > 2, v < 1e18), root, [&] { return T(sinh(x)); });
    }
    return sinh(x);
  }
};

// (tanh x)' = 1 - tanh^2 x = 4e / (1 + e)^2 with e = exp(-2|x|). The first form cancels, and is 0 from x = 20 on.
struct Tanh {
  static constexpr const char* name = "tanh";
  static constexpr bool has_poles = false;
  template <class T> FLUXION_INLINE static T value(const T& x) { return tanh(x); }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& v) {
    const auto tail = [&] {
      const T e = choose(either(can_square(x), isnan(x)), [&] { return T(exp(-2 * abs(x))); }, 0);
      return T(4 * e / (1 + e * (2 + e)));
    };
    return choose(abs(x) < 0.75, [&] { return T(1 - v * v); }, tail);
  }
};

// 1 / sqrt(square()), which is x^2 + 1 or x^2 - 1. Long before that overflows, the 1 has stopped counting.
template <class T, class Square> FLUXION_INLINE T inverse_root(const Square& square, const T& x) {
  return choose(can_square(x), [&] { return T(1 / sqrt(square())); }, [&] { return T(1 / abs(x)); });
}

// (asinh x)' = 1 / sqrt(x^2 + 1)
struct Asinh {
  static constexpr const char* name = "asinh";
  static constexpr bool has_poles = false;
  template <class T> FLUXION_INLINE static T value(const T& x) { return asinh(x); }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& /*v*/) {
    return inverse_root([&] { return T(x * x + 1); }, x);
  }
};

// (acosh x)' = 1 / sqrt(x^2 - 1)
struct Acosh {
  static constexpr const char* name = "acosh";
  template <class T> FLUXION_INLINE static bool is_pole(const T& x) { return x == 1; }
  template <class T> FLUXION_INLINE static T value(const T& x) { return acosh(x); }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& v) {
    return within_domain(v, inverse_root([&] { return T((x - 1) * (x + 1)); }, x));
  }
};

// (atanh x)' = 1 / (1 - x^2)
struct Atanh {
  static constexpr const char* name = "atanh";
  template <class T> FLUXION_INLINE static bool is_pole(const T& x) { return abs(x) == 1; }
  template <class T> FLUXION_INLINE static T value(const T& x) { return atanh(x); }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& v) {
    return within_domain<T>(v, 1 / one_minus_square(x));
  }
};

}  // namespace fluxion::rules
