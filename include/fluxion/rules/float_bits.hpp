// Classification of built-in numbers by their bits. It runs in integer registers, which tangent arithmetic leaves idle,
// raises no floating-point exception, and survives -ffast-math.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "fluxion/core/number.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class T>
concept Binary32Or64 = std::floating_point<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <class T> struct FloatBits {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

  // Bit patterns with the sign shifted out, which order as the magnitudes do.
  static constexpr Bits least_normal = Bits{1} << std::numeric_limits<T>::digits;
  static constexpr Bits infinity = Bits{0} - least_normal;

  FLUXION_INLINE static constexpr Bits magnitude(T x) {
    auto bits = FLUXION_BIT_CAST(Bits, x);
#if __FINITE_MATH_ONLY__
    if (!FLUXION_IS_CONSTANT_EVALUATED()) bits = hidden(bits);
#endif
    return bits << 1U;
  }

#if __FINITE_MATH_ONLY__
  // A compiler that assumes all numbers to be finite must not see where the bits came from.
  FLUXION_INLINE static Bits hidden(Bits bits) {
    asm("" : "+r"(bits));
    return bits;
  }
#endif
};

template <std::floating_point T> FLUXION_INLINE constexpr bool finite_bits(T x) {
  if constexpr (Binary32Or64<T>) {
    return FloatBits<T>::magnitude(x) < FloatBits<T>::infinity;
  } else {
    return std::isfinite(x);
  }
}

template <std::floating_point T> FLUXION_INLINE constexpr bool infinite_bits(T x) {
  if constexpr (Binary32Or64<T>) {
    return FloatBits<T>::magnitude(x) == FloatBits<T>::infinity;
  } else {
    return std::isinf(x);
  }
}

template <std::floating_point T> FLUXION_INLINE constexpr bool nan_bits(T x) {
  if constexpr (Binary32Or64<T>) {
    return FloatBits<T>::magnitude(x) > FloatBits<T>::infinity;
  } else {
    return std::isnan(x);
  }
}

template <std::floating_point T> FLUXION_INLINE constexpr bool normal_bits(T x) {
  if constexpr (Binary32Or64<T>) {
    using F = FloatBits<T>;
    return F::magnitude(x) - F::least_normal < F::infinity - F::least_normal;
  } else {
    return std::isnormal(x);
  }
}

// Whether x and 1/x are both normal, found without dividing. That leaves out the two largest exponents.
template <std::floating_point T> FLUXION_INLINE constexpr bool invertible_bits(T x) {
  if constexpr (Binary32Or64<T>) {
    using F = FloatBits<T>;
    return F::magnitude(x) - F::least_normal < F::infinity - 3 * F::least_normal;
  } else {
    return normal_bits(x) && normal_bits(1 / x);
  }
}

}  // namespace fluxion::FLUXION_DETAIL
