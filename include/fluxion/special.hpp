// Gamma, Bessel and the other special functions, through Boost.Math.
#pragma once

#include "fluxion.hpp"
#include "interop/special/table.hpp"

namespace fluxion {

FLUXION_SPECIAL_FUNCTIONS(FLUXION_DEFINE_FOR_REALS)
FLUXION_SPECIAL_SYNONYMS(FLUXION_DEFINE_FOR_REALS)

}  // namespace fluxion
