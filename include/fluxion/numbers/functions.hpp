// The functions of the rule table, for every number type.
#pragma once

#include "comparisons.hpp"
#include "fluxion/rules/table.hpp"
#include "operators.hpp"

#define FLUXION_DEFINE_FOR_NUMBERS(function, Rule, arity)                  \
  template <class... Args>                                                 \
    requires detail::Arguments<arity, Args...>                             \
  FLUXION_INLINE constexpr Common<Args...> function(const Args&... args) { \
    return chain(rules::Rule{}, args...);                                  \
  }

#define FLUXION_DEFINE_FOR_REALS(function, Rule, arity)                    \
  template <Real... Args>                                                  \
    requires(sizeof...(Args) == (arity))                                   \
  FLUXION_INLINE constexpr Common<Args...> function(const Args&... args) { \
    return chain(rules::Rule{}, args...);                                  \
  }

namespace fluxion {

FLUXION_STANDARD_FUNCTIONS(FLUXION_DEFINE_FOR_NUMBERS)
FLUXION_EXTRA_FUNCTIONS(FLUXION_DEFINE_FOR_REALS)

/// Small whole exponents are multiplied out, also when written as 2.0.
template <Number X, class Y>
  requires std::is_arithmetic_v<Y>
FLUXION_INLINE constexpr X pow(const X& x, const Y& y) {
  using rules::SmallPower;
  const auto exponent = static_cast<std::conditional_t<std::integral<Y>, double, Y>>(y);
  if (exponent >= SmallPower::lowest && exponent <= SmallPower::highest) {
    const auto whole = static_cast<int>(exponent);
    if (exponent == -1) return 1 / x;  // Its slope alone would underflow long before the quotient's derivative.
    if (static_cast<decltype(exponent)>(whole) == exponent) return chain(SmallPower{whole}, x);
  }
  if constexpr (std::numeric_limits<Scalar<X>>::is_exact) {
    static_assert(std::integral<Y>, "fluxion: exact arithmetic has whole powers only. Pass the exponent as an integer");
    X power = 1;
    X square = x;
    for (Y rest = y; rest != 0; rest /= 2) {
      power *= chain(SmallPower{static_cast<int>(rest % 2)}, square);
      if (rest / 2 != 0) square *= square;
    }
    return power;
  } else {
    return chain(rules::Pow{}, x, y);
  }
}

template <Real X> struct SinCos {
  X sin, cos;
};

template <Real X> FLUXION_INLINE SinCos<Common<X>> sincos(const X& x) {
  return {chain(rules::Sin{}, x), chain(rules::Cos{}, x)};
}

/// The GNU form.
template <Number X> FLUXION_INLINE void sincos(const X& x, X* sine, X* cosine) {
  const SinCos<X> result = sincos(x);
  *sine = result.sin;
  *cosine = result.cos;
}

}  // namespace fluxion
