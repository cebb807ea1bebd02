// Gamma, Bessel and the other special functions, through Boost.Math.
#pragma once

#include "core/push_macros.inc"

#include "fluxion.hpp"
#include "interop/special/distributions.hpp"
#include "interop/special/functions.hpp"
#include "interop/special/spellings.hpp"

// std_overloads.hpp may come before this header or after it.
#define FLUXION_HAS_SPECIAL
#ifdef FLUXION_HAS_STD_OVERLOADS
#include "interop/special/std_names.hpp"
#endif

#include "core/pop_macros.inc"
