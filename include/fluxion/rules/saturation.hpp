// A function of an infinite number can be finite, as 1 / (1 + exp(800)) and erfc(inf / x) are. Its slope is then zero
// and its argument's tangent infinite. If the infinity is a constant or an overflow, it stays one nearby: the function
// has saturated, and the product is zero. If it came from a pole, as in 1 / (1 + 1 / x) at 0, the product could be
// anything, and is left NaN. The two numbers look alike, so each thread remembers a pole until a variable is seeded.
#pragma once

#include "observe.hpp"

namespace fluxion {

// Outside `detail`, so that files built with different flags share it.
namespace state {
inline thread_local bool has_passed_pole = false;
}

namespace FLUXION_DETAIL {

FLUXION_INLINE constexpr void set_passed_pole([[maybe_unused]] bool passed) {
#ifndef __CUDA_ARCH__
  if (!FLUXION_IS_CONSTANT_EVALUATED()) state::has_passed_pole = passed;
#endif
}

template <Plain S> FLUXION_INLINE constexpr bool is_infinite(const S& x) {
  if constexpr (std::floating_point<S>) {
    return infinite_bits(x);
  } else {
    return !every_part_is_finite(x) && (x > 0 || x < 0);
  }
}

// Whether a number stands at an infinity that does not move.
template <class U> FLUXION_INLINE constexpr bool is_saturated([[maybe_unused]] const U& u) {
  if constexpr (Watchable<U> && !std::numeric_limits<Scalar<U>>::is_exact) {
    if (every_part_is_finite(plain<U>(u))) [[likely]]
      return false;
#ifdef __CUDA_ARCH__
    return false;  // Device code remembers no pole, so any infinity may have come from one.
#else
    return (FLUXION_IS_CONSTANT_EVALUATED() || !state::has_passed_pole) && is_infinite(plain<U>(u));
#endif
  } else {
    return false;
  }
}

// Whether a rule's argument adds nothing to the derivatives, given the rule's value and its slope in that argument.
template <class X, class V, class S>
FLUXION_INLINE constexpr bool has_saturated(const X& argument, const V& value, const S& slope) {
  if constexpr (Watchable<X>) {
    return is_saturated(argument) && every_part_is_finite(plain<X>(value)) && plain<X>(slope) == 0;
  } else {
    return false;
  }
}

// For a number that is about to be divided by.
template <class X> FLUXION_INLINE constexpr void note_divisor([[maybe_unused]] const X& divisor) {
  if constexpr (Watchable<X>) {
    if (plain<X>(divisor) != 0) return;
    if (!may_move(divisor)) return note<X, Notes::hidden_pole>();
    note<X, Notes::pole>();
    if constexpr (!is_optimistic<X>) set_passed_pole(true);
  }
}

}  // namespace FLUXION_DETAIL
}  // namespace fluxion
