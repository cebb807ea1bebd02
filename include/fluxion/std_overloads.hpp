// Makes qualified calls such as std::sin(x) work. The standard forbids adding names to std; GCC and Clang allow it.
#pragma once

#include "core/push_macros.inc"

#include "fluxion.hpp"

#define FLUXION_USE_IN_STD(function, Rule, arity) using fluxion::function;

namespace std {

FLUXION_STANDARD_FUNCTIONS(FLUXION_USE_IN_STD)

using fluxion::clamp, fluxion::fdim, fluxion::fmax, fluxion::fmin, fluxion::max, fluxion::min;
using fluxion::conj, fluxion::imag, fluxion::norm, fluxion::real;
using fluxion::fpclassify, fluxion::isfinite, fluxion::isinf, fluxion::isnan, fluxion::isnormal, fluxion::signbit;
using fluxion::frexp, fluxion::ilogb, fluxion::ldexp, fluxion::modf, fluxion::scalbln, fluxion::scalbn;
using fluxion::isgreater, fluxion::isgreaterequal, fluxion::isless, fluxion::islessequal;
using fluxion::islessgreater, fluxion::isunordered, fluxion::nexttoward, fluxion::remquo;
using fluxion::lgamma, fluxion::tgamma;
using fluxion::llrint, fluxion::llround, fluxion::lrint, fluxion::lround;

}  // namespace std

// special.hpp may come before this header or after it.
#define FLUXION_HAS_STD_OVERLOADS
#ifdef FLUXION_HAS_SPECIAL
#include "interop/special/std_names.hpp"
#endif

#include "core/pop_macros.inc"
