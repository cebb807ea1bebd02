// Functions that pass on one of their arguments, with its derivatives. A tie goes to the first.
#pragma once

#include "comparisons.hpp"
#include "operators.hpp"

namespace fluxion {
namespace FLUXION_DETAIL {

template <class X>
concept TracksBothSides = Number<X> && requires(const X& x) { Algebra<X>::selected(x, x); };

template <class Condition, class A, class B>
FLUXION_INLINE constexpr Common<A, B> selected(const Condition& condition, const A& a, const B& b) {
  using X = Common<A, B>;
  if constexpr (TracksBothSides<X>) {
    return condition ? Algebra<X>::selected(as<X>(a), as<X>(b)) : Algebra<X>::selected(as<X>(b), as<X>(a));
  } else {
    return choose(condition, a, b);
  }
}

template <class A, class B> FLUXION_INLINE constexpr Common<A, B> smaller(const A& a, const B& b) {
  return selected(observed<Less, Test::selection>(b, a), b, a);
}
template <class A, class B> FLUXION_INLINE constexpr Common<A, B> larger(const A& a, const B& b) {
  return selected(observed<Less, Test::selection>(a, b), b, a);
}
template <class X, class Low, class High>
FLUXION_INLINE constexpr Common<X, Low, High> clamped(const X& x, const Low& low, const High& high) {
  return smaller(larger(as<Common<X, Low, High>>(x), low), high);
}

// These two prefer a number to a NaN.
template <class A, class B> FLUXION_INLINE constexpr Common<A, B> smaller_number(const A& a, const B& b) {
  return selected(either(observed<QuietLess, Test::selection>(b, a), condition<IsNan>(as<Common<A, B>>(a))), b, a);
}
template <class A, class B> FLUXION_INLINE constexpr Common<A, B> larger_number(const A& a, const B& b) {
  return selected(either(observed<QuietLess, Test::selection>(a, b), condition<IsNan>(as<Common<A, B>>(a))), b, a);
}

template <class A, class B> FLUXION_INLINE constexpr Common<A, B> positive_difference(const A& a, const B& b) {
  if constexpr (Watchable<Common<A, B>>) observe<Test::selection>(!condition<QuietLess>(b, a), a, b);
  return choose(either(condition<QuietLess>(a, b), condition<Equal>(a, b)), 0, [&] { return a - b; });
}

// A number that keeps both sides of a selection, where an `if` would commit it to one.
template <class X>
concept Selecting = TracksBothSides<X> ||
                    (Number<X> && !std::same_as<decltype(condition<Less>(std::declval<X>(), std::declval<X>())), bool>);

template <class X>
concept PassesOne = Watchable<X> && !Selecting<X>;

}  // namespace FLUXION_DETAIL

#define FLUXION_DEFINE_SELECTION(function, implementation, arity)          \
  template <class... Args>                                                 \
    requires detail::Arguments<arity, Args...>                             \
  FLUXION_INLINE constexpr Common<Args...> function(const Args&... args) { \
    return detail::implementation(args...);                                \
  }

FLUXION_DEFINE_SELECTION(min, smaller, 2)
FLUXION_DEFINE_SELECTION(max, larger, 2)
FLUXION_DEFINE_SELECTION(clamp, clamped, 3)
FLUXION_DEFINE_SELECTION(fmin, smaller_number, 2)
FLUXION_DEFINE_SELECTION(fmax, larger_number, 2)
FLUXION_DEFINE_SELECTION(fdim, positive_difference, 2)

}  // namespace fluxion

// After `using std::max`, these outrank the standard's templates, whose `if` would tie a recording to one side. In our
// own namespace they would be ambiguous with a user's `max`.
namespace std {

template <fluxion::detail::Selecting X> constexpr auto min(const X& a, const X& b) { return fluxion::min(a, b); }
template <fluxion::detail::Selecting X> constexpr auto max(const X& a, const X& b) { return fluxion::max(a, b); }
template <fluxion::detail::Selecting X> constexpr auto clamp(const X& x, const X& low, const X& high) {
  return fluxion::clamp(x, low, high);
}

// As the standard's, but a driver knows that their comparison is not the check of a domain.
template <fluxion::detail::PassesOne X> FLUXION_INLINE constexpr const X& min(const X& a, const X& b) {
  return fluxion::detail::observed<fluxion::detail::Less, fluxion::state::Test::selection>(b, a) ? b : a;
}
template <fluxion::detail::PassesOne X> FLUXION_INLINE constexpr const X& max(const X& a, const X& b) {
  return fluxion::detail::observed<fluxion::detail::Less, fluxion::state::Test::selection>(a, b) ? b : a;
}

}  // namespace std
