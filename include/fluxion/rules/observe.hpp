// What a number reports of a comparison, a conversion to an integer or a rule's pole. See core/watch.hpp.
#pragma once

#include "fluxion/core/watch.hpp"
#include "parts.hpp"

namespace fluxion::FLUXION_DETAIL {

// The plain value of an operand of X, and its derivative in X's first direction.
template <class X, class U> FLUXION_INLINE constexpr decltype(auto) plain(const U& u) {
  if constexpr (Number<U>) {
    return plain<X>(u.primal());
  } else {
    return as<Scalar<X>>(u);
  }
}
template <class X, class U> FLUXION_INLINE Scalar<X> first_slope([[maybe_unused]] const U& u) {
  if constexpr (std::same_as<U, X> && Algebra<X>::size > 0) return fluxion::primal(Algebra<X>::derivative(u, 0));
  return Scalar<X>(0);
}

// `x < numeric_limits::min()` is a way to spell `x <= 0`, so at 0 it ties.
template <class S> FLUXION_INLINE bool is_test_for_zero([[maybe_unused]] const S& low, [[maybe_unused]] const S& high) {
  if constexpr (std::floating_point<S>) return high == std::numeric_limits<S>::min() && low == 0;
  return false;
}

// The outcome holds while `high` stays above `low`. By value, so that the caller's numbers can stay in registers.
// NOLINTBEGIN(performance-*)
template <class S>
[[gnu::cold, gnu::noinline]] void report(std::vector<Comparison<S>>& survey, Test test, bool outcome, S low, S high,
                                         S rate) noexcept {
  const bool finite = every_part_is_finite(low) && every_part_is_finite(high);
  if (test == Test::ordering && is_test_for_zero(low, high)) high = low;
  survey.push_back({finite ? S(high - low) : std::numeric_limits<S>::max(), finite ? rate : S(0), test, outcome});
}
// NOLINTEND(performance-*)

// `outcome` says that a is below b, for a test that is not an equality.
template <class X, class A, class B> FLUXION_INLINE void survey(Test test, bool outcome, const A& a, const B& b) {
  if constexpr (can_survey<X>) {
    if (state::survey<X> != nullptr) [[unlikely]] {
      using S = Scalar<X>;
      const S rate = first_slope<X>(b) - first_slope<X>(a);
      report<S>(*state::survey<X>, test, outcome, outcome ? plain<X>(a) : plain<X>(b),
                outcome ? plain<X>(b) : plain<X>(a), outcome ? rate : S(-rate));
    }
  }
  if constexpr (Number<typename X::Primal>) survey<typename X::Primal>(test, outcome, below<X>(a), below<X>(b));
}

// Whether a number is known to depend on no input. A tangent of zero does not show that: x * x has one at 0.
template <class U> FLUXION_INLINE constexpr bool is_literal([[maybe_unused]] const U& u) {
  if constexpr (requires { Algebra<U>::is_literal(u); }) {
    return Algebra<U>::is_literal(u);
  } else {
    return false;
  }
}

// False only if its derivatives are zero. It does not index them, which would keep the number in memory.
template <Number U> FLUXION_INLINE constexpr bool may_move([[maybe_unused]] const U& u) {
  if constexpr (requires { Algebra<U>::is_flat(u); }) {
    if constexpr (Number<typename U::Primal>) return may_move(u.primal()) || !Algebra<U>::is_flat(u);
    return !Algebra<U>::is_flat(u);
  } else {
    return true;
  }
}

// Between two numbers that stand still, either choice of a selection has the same derivatives.
template <Test Kind, class U> FLUXION_INLINE constexpr bool may_shift([[maybe_unused]] const U& u) {
  if constexpr (Number<U>) {
    return Kind == Test::selection ? may_move(u) : !is_literal(u);
  } else {
    return false;
  }
}

// It may also hold for a NaN, which saves an instruction.
template <class S> FLUXION_INLINE bool are_level(const S& a, const S& b) {
#if defined(__GNUC__) && !defined(__CUDACC__)
  if constexpr (std::floating_point<S>) return !__builtin_islessgreater(a, b);
#endif
  return a == b;
}

template <Test Kind, class A, class B>
FLUXION_INLINE constexpr void observe([[maybe_unused]] bool outcome, [[maybe_unused]] const A& a,
                                      [[maybe_unused]] const B& b) {
#ifndef __CUDA_ARCH__
  using X = Common<A, B>;
  if constexpr (Watchable<X>) {
    if (FLUXION_IS_CONSTANT_EVALUATED()) return;
    using S = Scalar<X>;
    bool ties = Kind == Test::equality ? outcome : are_level<S>(plain<X>(a), plain<X>(b));
    if constexpr (Kind == Test::ordering) {
      ties = ties || (outcome ? Number<A> && is_test_for_zero<S>(plain<X>(a), plain<X>(b))
                              : Number<B> && is_test_for_zero<S>(plain<X>(b), plain<X>(a)));
    }
    if (ties) [[unlikely]] {
      // A number ties with itself at every point. Only taped ones are asked: an address would keep others in memory.
      bool counts = may_shift<Kind>(a) || may_shift<Kind>(b);
      if constexpr (requires { Algebra<X>::is_literal(a); }) counts = counts && static_cast<const void*>(&a) != &b;
      if (counts && every_part_is_finite(plain<X>(a)) && every_part_is_finite(plain<X>(b))) note<X, Notes::tie>();
    }
    survey<X>(Kind, outcome, a, b);
  }
#endif
}

// An integer made from x may be an index, which is valid only between the whole numbers on either side.
template <class U, class X> FLUXION_INLINE constexpr void observe_conversion([[maybe_unused]] const X& x) {
#ifndef __CUDA_ARCH__
  if constexpr (std::same_as<U, bool>) {
    observe<Test::equality>(plain<X>(x) == 0, x, 0);
  } else if constexpr (std::integral<U> && Watchable<X> && can_survey<X>) {
    if (FLUXION_IS_CONSTANT_EVALUATED() || state::survey<X> == nullptr) [[likely]]
      return;
    const auto whole = static_cast<Scalar<X>>(static_cast<U>(plain<X>(x)));
    survey<X>(Test::ordering, true, Scalar<X>(whole > 0 ? whole : Scalar<X>(whole - 1)), x);
    survey<X>(Test::ordering, true, x, Scalar<X>(whole < 0 ? whole : Scalar<X>(whole + 1)));
  }
#endif
}

// Whether a rule's slope may be infinite here. Trying it could raise an exception. A rule that does not say is
// suspected where its value or its first argument is 0.
template <class R, class T, class First, class... Rest>
FLUXION_INLINE constexpr bool is_at_pole(const R& rule, const T& value, const First& first, const Rest&... rest) {
  if constexpr (!shows_value<T>) {
    return false;
  } else if constexpr (requires { rule.is_pole(plain<T>(first), plain<T>(rest)...); }) {
    return rule.is_pole(plain<T>(first), plain<T>(rest)...);
  } else {
    return plain<T>(value) == 0 || plain<T>(first) == 0;
  }
}

// For a rule whose slopes are finite, but jump: `abs` where its argument is 0, and `hypot` where all are.
template <class X, class R, class First, class... Rest>
FLUXION_INLINE constexpr void observe_kink([[maybe_unused]] const First& first, [[maybe_unused]] const Rest&... rest) {
  if constexpr (Watchable<X> && requires { requires R::has_kink; }) {
    if constexpr (!Number<First>) {
      return;
    } else if constexpr (std::floating_point<Scalar<X>>) {
      if (!FLUXION_IS_CONSTANT_EVALUATED()) observe<Test::selection>(std::signbit(plain<X>(first)), first, 0);
    } else {
      observe<Test::selection>(plain<X>(first) < 0, first, 0);
    }
  } else if constexpr (Watchable<X> && requires { requires R::has_tip; }) {
    if (plain<X>(first) == 0 && ((plain<X>(rest) == 0) && ...)) [[unlikely]]
      note<X, Notes::hidden_pole>();
  }
}

}  // namespace fluxion::FLUXION_DETAIL
