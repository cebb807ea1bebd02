#pragma once

#include "toolkit.hpp"

namespace fluxion::rules {

// (sqrt x)' = 1 / (2 sqrt x)
struct Sqrt {
  static constexpr const char* name = "sqrt";
  template <class T> FLUXION_INLINE static bool is_pole(const T& x) { return x == 0; }
  template <class T> FLUXION_INLINE static T value(const T& x) { return sqrt(x); }
  template <class T> FLUXION_INLINE static T slope(const T& /*x*/, const T& v) { return 0.5F / from_above(v); }
};

// (cbrt x)' = v / 3x = 1 / 3v^2. The C library's cbrt is up to 3 ulp off; in this mean of both forms that cancels.
struct Cbrt {
  static constexpr const char* name = "cbrt";
  template <class T> FLUXION_INLINE static bool is_pole(const T& x) { return x == 0; }
  template <class T> FLUXION_INLINE static T value(const T& x) { return cbrt(x); }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& v) {
    const T ninth = 1 / (9 * v * v);
    return choose(isnormal(v), [&] { return T(v / 4.5F / x + ninth); }, [&] { return T(3 * ninth); });
  }
};

// d|x|/dx_i = x_i / |x|, in two or three dimensions. At the origin it is 0, a subgradient, and has no curvature.
struct Hypot {
  static constexpr const char* name = "hypot";
  static constexpr bool has_tip = true;
  static constexpr bool has_poles = false;

  template <class T> FLUXION_INLINE static T value(const T& x, const T& y) { return hypot(x, y); }
  template <class T> FLUXION_INLINE static T value(const T& x, const T& y, const T& z) {
    if constexpr (has_whole_cmath<T>) {
      return hypot(x, y, z);
    } else {
      return hypot(T(hypot(x, y)), z);
    }
  }

  template <std::size_t I, class T> FLUXION_INLINE static T slope(Wrt<I> i, const T& x, const T& y, const T& v) {
    return slope(i, x, y, T(0), v);
  }
  template <std::size_t I, class T>
  FLUXION_INLINE static T slope(Wrt<I> /*i*/, const T& x, const T& y, const T& z, const T& v) {
    return choose(v == 0, 0, [&] { return T(detail::nth<I>(x, y, z) / v); });
  }

  // Differentiating x/v gives 1 - (x/v)^2, which cancels near the x axis. The other axes' squares do not.
  template <std::size_t I, std::size_t J, class T>
  FLUXION_INLINE static T curvature(Wrt<I> i, Wrt<J> j, const T& x, const T& y, const T& v, const T& s) {
    return curvature(i, j, x, y, T(0), v, s);
  }
  template <std::size_t I, std::size_t J, class T>
  FLUXION_INLINE static T curvature(Wrt<I> /*i*/, Wrt<J> /*j*/, const T& x, const T& y, const T& z, const T& v,
                                    const T& s) {
    if constexpr (I == J) {
      const T a = detail::nth<(I + 1) % 3>(x, y, z) / v;
      const T b = detail::nth<(I + 2) % 3>(x, y, z) / v;
      return a * (a / v) + b * (b / v);
    } else {
      return -(s / v) * (detail::nth<J>(x, y, z) / v);
    }
  }
};

}  // namespace fluxion::rules
