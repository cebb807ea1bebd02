// Tests that look at every nested part of a number, where `==` and `isfinite` see the primal alone.
#pragma once

#include <cmath>

#include "choose.hpp"
#include "float_bits.hpp"

namespace fluxion {
namespace FLUXION_DETAIL {

template <class X, class Visit> FLUXION_INLINE constexpr void each_derivative(const X& x, const Visit& visit) {
  for (std::size_t i = 0; i < Algebra<X>::size; ++i) visit(Algebra<X>::derivative(x, i));
}

// For a test that a zero passes.
template <class X, class Test>
FLUXION_INLINE constexpr bool and_each_derivative(bool all, const X& x, const Test& test) {
  if constexpr (requires { Algebra<X>::each_derivative_passes(x, test); }) {
    return all && Algebra<X>::each_derivative_passes(x, test);
  } else {
    for (std::size_t i = 0; all && i < Algebra<X>::size; ++i) all = test(Algebra<X>::derivative(x, i));
    return all;
  }
}

template <class X> FLUXION_INLINE constexpr auto every_part_is_zero(const X& x) {
  if constexpr (Undifferentiated<X>) {
    return x == 0;
  } else if constexpr (Indefinite<X>) {
    return x.is_constant() && x == 0;
  } else if constexpr (Number<X>) {
    const auto test = [](const auto& part) { return every_part_is_zero(part); };
    return and_each_derivative(test(x.primal()), x, test);
  } else {
    return static_cast<bool>(x == 0);
  }
}

template <class X> FLUXION_HOST_DEVICE constexpr auto every_derivative_is_zero(const X& x) {
  if constexpr (!Number<X> || Undifferentiated<X>) {
    return true;
  } else if constexpr (Indefinite<X>) {
    return x.is_constant();
  } else {
    const auto test = [](const auto& part) { return every_part_is_zero(part); };
    return and_each_derivative(every_derivative_is_zero(x.primal()), x, test);
  }
}

template <class X> FLUXION_INLINE constexpr auto every_part_is_finite(const X& x) {
  if constexpr (Indefinite<X>) {
    return isfinite(x);
  } else if constexpr (Number<X>) {
    const auto test = [](const auto& part) { return every_part_is_finite(part); };
    return and_each_derivative(test(x.primal()), x, test);
  } else if constexpr (std::floating_point<X>) {
    return finite_bits(x);
  } else if constexpr (std::numeric_limits<X>::is_exact) {
    return true;
  } else {
    using std::isfinite;
    return static_cast<bool>(isfinite(x));
  }
}

// A recorded number gives users' code the answer that a dual would, and holds its replays to that. The library's own
// guards use the tests above, which commit it to nothing.
template <class... X>
concept DecidesIfConstant =
    ((Number<X> && !Undifferentiated<X> && requires(const X& x) { Algebra<X>::is_constant_here(x); }) && ...);

}  // namespace FLUXION_DETAIL

template <class... X>
  requires detail::OneReal<X...>
FLUXION_INLINE constexpr auto is_zero(const X&... x) {
  if constexpr (detail::DecidesIfConstant<X...>) {
    return detail::Algebra<Common<X...>>::is_zero_here(x...);
  } else {
    return detail::every_part_is_zero(x...);
  }
}

/// Whether every derivative is zero.
template <class... X>
  requires detail::OneReal<X...>
FLUXION_INLINE constexpr auto is_constant(const X&... x) {
  if constexpr (detail::DecidesIfConstant<X...>) {
    return detail::Algebra<Common<X...>>::is_constant_here(x...);
  } else {
    return detail::every_derivative_is_zero(x...);
  }
}

template <class... X>
  requires detail::OneReal<X...>
FLUXION_INLINE constexpr auto all_finite(const X&... x) {
  return detail::every_part_is_finite(x...);
}

}  // namespace fluxion
