// Arithmetic for every number type, with a constant on either side.
#pragma once

#include "fluxion/core/number.hpp"

namespace fluxion {

template <Number X> FLUXION_INLINE constexpr X operator+(const X& x) { return x; }
template <Number X> FLUXION_INLINE constexpr X operator-(const X& x) { return detail::Algebra<X>::negate(x); }

template <class A, class B>
  requires Operands<A, B>
FLUXION_INLINE constexpr Common<A, B> operator+(const A& a, const B& b) {
  using X = Common<A, B>;
  if constexpr (std::same_as<A, X>) {
    return detail::Algebra<X>::add(a, detail::operand<X>(b));
  } else {
    return b + a;
  }
}

template <class A, class B>
  requires Operands<A, B>
FLUXION_INLINE constexpr Common<A, B> operator-(const A& a, const B& b) {
  using X = Common<A, B>;
  return detail::Algebra<X>::subtract(detail::operand<X>(a), detail::operand<X>(b));
}

template <class A, class B>
  requires Operands<A, B>
FLUXION_INLINE constexpr Common<A, B> operator*(const A& a, const B& b) {
  using X = Common<A, B>;
  if constexpr (std::same_as<A, X>) {
    return detail::Algebra<X>::multiply(a, detail::operand<X>(b));
  } else {
    return b * a;
  }
}

template <class A, class B>
  requires Operands<A, B>
FLUXION_INLINE constexpr Common<A, B> operator/(const A& a, const B& b) {
  using X = Common<A, B>;
  return detail::Algebra<X>::divide(detail::operand<X>(a), detail::operand<X>(b));
}

/// What may stand to the right of `x +=`.
template <class U, class X>
concept OperandOf = Number<X> && (Number<U> || ConstantOf<U, X>);

// Each builds the whole result first, so `x *= x` is right.
template <Number X, OperandOf<X> U> FLUXION_INLINE constexpr X& operator+=(X& x, const U& u) { return x = x + u; }
template <Number X, OperandOf<X> U> FLUXION_INLINE constexpr X& operator-=(X& x, const U& u) { return x = x - u; }
template <Number X, OperandOf<X> U> FLUXION_INLINE constexpr X& operator*=(X& x, const U& u) { return x = x * u; }
template <Number X, OperandOf<X> U> FLUXION_INLINE constexpr X& operator/=(X& x, const U& u) { return x = x / u; }

template <Number X> FLUXION_INLINE constexpr X& operator++(X& x) { return x += 1; }
template <Number X> FLUXION_INLINE constexpr X& operator--(X& x) { return x -= 1; }

template <Number X> FLUXION_INLINE constexpr X operator++(X& x, int) {
  X before = x;
  ++x;
  return before;
}
template <Number X> FLUXION_INLINE constexpr X operator--(X& x, int) {
  X before = x;
  --x;
  return before;
}

}  // namespace fluxion
