// Functions that pass on one of their arguments, with its derivatives. A tie goes to the first.
#pragma once

#include "comparisons.hpp"
#include "operators.hpp"

namespace fluxion {

template <class A, PairsWith<A> B> FLUXION_INLINE constexpr Common<A, B> min(const A& a, const B& b) {
  return choose(detail::condition<detail::Less>(b, a), b, a);
}

template <class A, PairsWith<A> B> FLUXION_INLINE constexpr Common<A, B> max(const A& a, const B& b) {
  return choose(detail::condition<detail::Less>(a, b), b, a);
}

// These outrank std::min and std::max, whose `if` would split a batch's path.
template <Number X> FLUXION_INLINE constexpr auto min(const X& a, const X& b) { return min<X, X>(a, b); }
template <Number X> FLUXION_INLINE constexpr auto max(const X& a, const X& b) { return max<X, X>(a, b); }

template <class X, class Low, class High>
  requires Operands<X, Low, High>
FLUXION_INLINE constexpr Common<X, Low, High> clamp(const X& x, const Low& low, const High& high) {
  return min(max(static_cast<Common<X, Low, High>>(x), low), high);
}

/// Unlike min and max, these prefer a number to a NaN.
template <class A, PairsWith<A> B> FLUXION_INLINE constexpr Common<A, B> fmin(const A& a, const B& b) {
  return choose(
      either(detail::condition<detail::Less>(b, a), detail::condition<detail::IsNan>(static_cast<Common<A, B>>(a))), b,
      a);
}

template <class A, PairsWith<A> B> FLUXION_INLINE constexpr Common<A, B> fmax(const A& a, const B& b) {
  return choose(
      either(detail::condition<detail::Less>(a, b), detail::condition<detail::IsNan>(static_cast<Common<A, B>>(a))), b,
      a);
}

template <class A, PairsWith<A> B> FLUXION_INLINE constexpr Common<A, B> fdim(const A& a, const B& b) {
  return choose(a <= b, 0, [&] { return a - b; });
}

}  // namespace fluxion
