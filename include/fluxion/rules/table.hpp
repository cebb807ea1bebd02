// The rule table. An entry gives every number type the function, and puts it under the table-driven tests.
#pragma once

#include "error_function.hpp"
#include "exponential.hpp"
#include "hyperbolic.hpp"
#include "linear.hpp"
#include "logistic.hpp"
#include "power.hpp"
#include "roots.hpp"
#include "rounding.hpp"
#include "trigonometric.hpp"

// ENTRY(function, rule, number of arguments), for the functions that the standard library has for plain numbers.
#define FLUXION_STANDARD_FUNCTIONS(ENTRY) \
  ENTRY(abs, Abs, 1)                      \
  ENTRY(acos, Acos, 1)                    \
  ENTRY(acosh, Acosh, 1)                  \
  ENTRY(asin, Asin, 1)                    \
  ENTRY(asinh, Asinh, 1)                  \
  ENTRY(atan, Atan, 1)                    \
  ENTRY(atan2, Atan2, 2)                  \
  ENTRY(atanh, Atanh, 1)                  \
  ENTRY(cbrt, Cbrt, 1)                    \
  ENTRY(ceil, Ceil, 1)                    \
  ENTRY(copysign, CopySign, 2)            \
  ENTRY(cos, Cos, 1)                      \
  ENTRY(cosh, Cosh, 1)                    \
  ENTRY(erf, Erf, 1)                      \
  ENTRY(erfc, Erfc, 1)                    \
  ENTRY(exp, Exp, 1)                      \
  ENTRY(exp2, Exp2, 1)                    \
  ENTRY(expm1, Expm1, 1)                  \
  ENTRY(fabs, Abs, 1)                     \
  ENTRY(floor, Floor, 1)                  \
  ENTRY(fma, Fma, 3)                      \
  ENTRY(fmod, Fmod, 2)                    \
  ENTRY(hypot, Hypot, 2)                  \
  ENTRY(hypot, Hypot, 3)                  \
  ENTRY(lerp, Lerp, 3)                    \
  ENTRY(log, Log, 1)                      \
  ENTRY(log10, Log10, 1)                  \
  ENTRY(log1p, Log1p, 1)                  \
  ENTRY(log2, Log2, 1)                    \
  ENTRY(logb, Logb, 1)                    \
  ENTRY(midpoint, Midpoint, 2)            \
  ENTRY(nearbyint, NearbyInt, 1)          \
  ENTRY(nextafter, NextAfter, 2)          \
  ENTRY(pow, Pow, 2)                      \
  ENTRY(remainder, Remainder, 2)          \
  ENTRY(rint, Rint, 1)                    \
  ENTRY(round, Round, 1)                  \
  ENTRY(sin, Sin, 1)                      \
  ENTRY(sinh, Sinh, 1)                    \
  ENTRY(sqrt, Sqrt, 1)                    \
  ENTRY(tan, Tan, 1)                      \
  ENTRY(tanh, Tanh, 1)                    \
  ENTRY(trunc, Trunc, 1)

// The same for functions that the standard library lacks. These take plain numbers too.
#define FLUXION_EXTRA_FUNCTIONS(ENTRY) \
  ENTRY(log1pexp, Log1pExp, 1)         \
  ENTRY(logaddexp, LogAddExp, 2)       \
  ENTRY(logistic, Logistic, 1)

namespace fluxion::rules {

#define FLUXION_IS_RULE(function, Rule, arity) , std::is_same<R, Rule>
template <class R>
concept Standard = std::disjunction_v<std::false_type FLUXION_STANDARD_FUNCTIONS(FLUXION_IS_RULE)>;
template <class R>
concept InTable = Standard<R> || std::disjunction_v<std::false_type FLUXION_EXTRA_FUNCTIONS(FLUXION_IS_RULE)>;

}  // namespace fluxion::rules
