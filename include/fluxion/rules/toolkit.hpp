// What the built-in rules are written with.
#pragma once

#include <cmath>

#include "chain.hpp"
#include "choose.hpp"
#include "constants.hpp"
#include "float_bits.hpp"
#include "parts.hpp"

namespace fluxion::rules {

// These serve built-in types. Every other type brings its functions by argument-dependent lookup.
using std::abs, std::copysign;
using std::acos, std::asin, std::atan, std::atan2, std::cos, std::sin, std::tan;
using std::acosh, std::asinh, std::atanh, std::cosh, std::sinh, std::tanh;
using std::cbrt, std::hypot, std::pow, std::sqrt;
using std::ceil, std::floor, std::nearbyint, std::rint, std::round, std::trunc;
using std::erf, std::erfc;
using std::exp, std::exp2, std::expm1, std::log, std::log10, std::log1p, std::log2;
using std::fma, std::fmod, std::ldexp, std::logb, std::modf, std::nextafter, std::remainder;

template <std::floating_point T> FLUXION_INLINE constexpr bool isfinite(T x) { return detail::finite_bits(x); }
template <std::floating_point T> FLUXION_INLINE constexpr bool isinf(T x) { return detail::infinite_bits(x); }
template <std::floating_point T> FLUXION_INLINE constexpr bool isnan(T x) { return detail::nan_bits(x); }
template <std::floating_point T> FLUXION_INLINE constexpr bool isnormal(T x) { return detail::normal_bits(x); }

// Device code has no std::lerp, std::midpoint, std::isless or std::hypot of three.
#ifdef __CUDA_ARCH__
template <class T> inline constexpr bool has_whole_cmath = false;
#else
template <class T> inline constexpr bool has_whole_cmath = std::floating_point<T>;
#endif

// A slope formula may go on past the function's domain, as 1/x does for log. There the slope is NaN like the value.
template <class T> FLUXION_INLINE constexpr T within_domain(const T& v, const T& slope) {
  return choose(isnan(v), v, slope);
}

// Whether x * x is well short of overflow. It does not try, since that could raise an exception.
template <class T> FLUXION_INLINE constexpr auto can_square(const T& x) {
  using S = Scalar<T>;
  if constexpr (std::floating_point<S>) {
    return abs(x) < static_cast<S>(sizeof(S) == 4 ? 0x1p62 : 0x1p510);
  } else {
    return isfinite(T(2 * x * x));
  }
}

// Turns -0 into +0, so that a pole at the edge of a domain has the sign of its one-sided limit.
template <class T> FLUXION_INLINE constexpr T from_above(const T& x) { return x + 0; }

}  // namespace fluxion::rules
