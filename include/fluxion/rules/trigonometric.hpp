#pragma once

#include "toolkit.hpp"

namespace fluxion::rules {

#if defined(__clang__) && defined(__GLIBC__) && !defined(__CUDACC__)
// GCC merges a sine and a cosine into one call by itself. Clang does not, and repeats calls that might set errno.
[[gnu::const, gnu::noinline]] inline ValueAndSlope<double> sine_and_cosine(double x) {
  ValueAndSlope<double> both{};
  ::sincos(x, &both.value, &both.slope);
  return both;
}
#endif

template <class T> FLUXION_INLINE ValueAndSlope<T> sine_and_cosine(const T& x) { return {sin(x), cos(x)}; }

// 1 - x^2. The plain form cancels near 1, and the derivative of the factored form cancels near 0.
template <class T> FLUXION_INLINE T one_minus_square(const T& x) {
  if constexpr (Plain<T>) return (1 - x) * (1 + x);
  return choose(abs(x) < 0.5, [&] { return T(1 - x * x); }, [&] { return T((1 - x) * (1 + x)); });
}

// The cosine that goes with the sine v, or the reverse. In many digits a root is much cheaper, where it does not
// cancel.
template <class T, class Function> FLUXION_INLINE T cofunction(const T& x, const T& v, const Function& function) {
  if constexpr (Plain<T> && std::is_class_v<T>) {
    const double rough = abs(x) < 1e9 ? function(static_cast<double>(x)) : 0;
    if (abs(rough) > 0.5) return sqrt(one_minus_square(v)) * (rough < 0 ? -1 : 1);
  }
  return function(x);
}

// (sin x)' = cos x
struct Sin {
  static constexpr const char* name = "sin";
  static constexpr bool has_poles = false;
  template <class T> FLUXION_INLINE static T value(const T& x) { return sin(x); }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& v) {
    return cofunction(x, v, []<class U>(const U& angle) FLUXION_INLINE_LAMBDA { return U(cos(angle)); });
  }
  template <std::floating_point T> FLUXION_INLINE static ValueAndSlope<T> value_and_slope(const T& x) {
    return sine_and_cosine(x);
  }
};

// (cos x)' = -sin x
struct Cos {
  static constexpr const char* name = "cos";
  static constexpr bool has_poles = false;
  template <class T> FLUXION_INLINE static T value(const T& x) { return cos(x); }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& v) {
    return -cofunction(x, v, []<class U>(const U& angle) FLUXION_INLINE_LAMBDA { return U(sin(angle)); });
  }
  template <std::floating_point T> FLUXION_INLINE static ValueAndSlope<T> value_and_slope(const T& x) {
    const auto [sine, cosine] = sine_and_cosine(x);
    return {cosine, -sine};
  }
};

// (tan x)' = 1 + tan^2 x
struct Tan {
  static constexpr const char* name = "tan";
  static constexpr bool has_poles = false;
  template <class T> FLUXION_INLINE static T value(const T& x) { return tan(x); }
  template <class T> FLUXION_INLINE static T slope(const T& /*x*/, const T& v) { return 1 + v * v; }
};

// (asin x)' = 1 / sqrt(1 - x^2)
struct Asin {
  static constexpr const char* name = "asin";
  template <class T> FLUXION_INLINE static bool is_pole(const T& x) { return abs(x) == 1; }
  template <class T> FLUXION_INLINE static T value(const T& x) { return asin(x); }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& /*v*/) { return 1 / sqrt(one_minus_square(x)); }
};

// (acos x)' = -1 / sqrt(1 - x^2)
struct Acos {
  static constexpr const char* name = "acos";
  template <class T> FLUXION_INLINE static bool is_pole(const T& x) { return abs(x) == 1; }
  template <class T> FLUXION_INLINE static T value(const T& x) { return acos(x); }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& v) { return -Asin::slope(x, v); }
};

// (atan x)' = 1 / (1 + x^2)
struct Atan {
  static constexpr const char* name = "atan";
  static constexpr bool has_poles = false;
  template <class T> FLUXION_INLINE static T value(const T& x) { return atan(x); }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& /*v*/) {
    return choose(can_square(x), [&] { return T(1 / (1 + x * x)); }, [&] { return T(1 / x / x); });
  }
};

// d atan2(y, x) = (x dy - y dx) / (x^2 + y^2)
struct Atan2 {
  static constexpr const char* name = "atan2";
  template <class T> FLUXION_INLINE static bool is_pole(const T& y, const T& x) { return y == 0 && x == 0; }
  template <class T> FLUXION_INLINE static T value(const T& y, const T& x) { return atan2(y, x); }
  template <class T> FLUXION_INLINE static T slope(Wrt<0>, const T& y, const T& x, const T& /*v*/) {
    return over_square_sum(x, y);
  }
  template <class T> FLUXION_INLINE static T slope(Wrt<1>, const T& y, const T& x, const T& /*v*/) {
    return -over_square_sum(y, x);
  }

 private:
  // a / (a^2 + b^2), in units of the larger when the squares leave the range of T.
  template <class T> FLUXION_INLINE static T over_square_sum(const T& a, const T& b) {
    const T sum = choose(both(can_square(a), can_square(b)), [&] { return T(a * a + b * b); }, 0);
    const auto rescaled = [&] {
      const T unit = choose(abs(a) < abs(b), b, a);
      return choose(isinf(unit), 0, [&] {
        const T p = a / unit;
        const T q = b / unit;
        return T(p / (p * p + q * q) / unit);
      });
    };
    return choose(isnormal(sum), [&] { return T(a / sum); }, rescaled);
  }
};

}  // namespace fluxion::rules
