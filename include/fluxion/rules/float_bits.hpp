// Classification in integer registers, which tangent arithmetic leaves idle. -ffast-math cannot remove these tests.
#pragma once

#include <cmath>
#include <cstdint>

#include "number.hpp"

namespace fluxion::detail {

template <class T> struct FloatBits {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

  // Bit patterns with the sign shifted out, which order as the magnitudes do.
  static constexpr Bits least_normal = Bits{1} << std::numeric_limits<T>::digits;
  static constexpr Bits infinity = Bits{0} - least_normal;

  FLUXION_INLINE static constexpr Bits magnitude(T x) { return __builtin_bit_cast(Bits, x) << 1U; }
};

template <std::floating_point T> FLUXION_INLINE constexpr bool finite_bits(T x) {
  if constexpr (sizeof(T) == 4 || sizeof(T) == 8) {
    return FloatBits<T>::magnitude(x) < FloatBits<T>::infinity;
  } else {
    return __builtin_isfinite(x);
  }
}

template <std::floating_point T> FLUXION_INLINE constexpr bool normal_bits(T x) {
  if constexpr (sizeof(T) == 4 || sizeof(T) == 8) {
    using F = FloatBits<T>;
    return F::magnitude(x) - F::least_normal < F::infinity - F::least_normal;
  } else {
    return __builtin_isnormal(x);
  }
}

}  // namespace fluxion::detail
