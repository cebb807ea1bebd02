// Sparse Jacobians, with the pattern found from the function itself.
#pragma once

#include "drivers/sparse_jacobian.hpp"
#include "fluxion.hpp"
