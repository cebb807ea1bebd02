// Sparse Jacobians and Hessians, with the pattern found from the function itself.
#pragma once

#include "core/push_macros.inc"

#include "fluxion.hpp"
#include "program/sparse_hessian.hpp"
#include "sparse/sparse_jacobian.hpp"

#include "core/pop_macros.inc"
