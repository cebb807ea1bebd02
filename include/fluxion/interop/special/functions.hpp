#pragma once

#include "fluxion/numbers/functions.hpp"
#include "table.hpp"

namespace fluxion {

FLUXION_SPECIAL_FUNCTIONS(FLUXION_DEFINE_FOR_REALS)
FLUXION_SPECIAL_SYNONYMS(FLUXION_DEFINE_FOR_REALS)

}  // namespace fluxion
