// Rules branch through `choose`, never `if`, so that a number type may decide what a branch means.
#pragma once

#include "fluxion/core/number.hpp"

namespace fluxion {
namespace FLUXION_DETAIL {

template <class Branch> FLUXION_INLINE constexpr decltype(auto) take(const Branch& branch) {
  if constexpr (std::is_invocable_v<const Branch&>) {
    return branch();
  } else {
    return (branch);
  }
}

template <class Branch> using Taken = std::remove_cvref_t<decltype(take(std::declval<const Branch&>()))>;

}  // namespace FLUXION_DETAIL

/// A number, or a function of no arguments that is called only when its number is needed.
template <class B>
concept Branch = Real<detail::Taken<B>>;

// The condition is tested first, so that another library's call of its own `choose` is not looked into any further.
template <std::convertible_to<bool> Condition, Branch A, Branch B>
FLUXION_INLINE constexpr auto choose(const Condition& condition, const A& if_true, const B& if_false) {
  using Result = Common<detail::Taken<A>, detail::Taken<B>>;
  return condition ? static_cast<Result>(detail::take(if_true)) : static_cast<Result>(detail::take(if_false));
}

/// `&&` and `||` for the conditions of `choose`. Both sides are evaluated.
FLUXION_INLINE constexpr bool both(bool a, bool b) { return a && b; }
FLUXION_INLINE constexpr bool either(bool a, bool b) { return a || b; }

}  // namespace fluxion
