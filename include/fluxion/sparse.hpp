// Sparse Jacobians, with the pattern found from the function itself.
#pragma once

#include "rules/push_macros.inc"

#include "drivers/sparse_jacobian.hpp"
#include "fluxion.hpp"

#include "rules/pop_macros.inc"
