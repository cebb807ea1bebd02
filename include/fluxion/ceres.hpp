// A cost function for Ceres Solver. Include it before the functors that call `ceres::sqrt` and the like.
#pragma once

#include "core/push_macros.inc"

#include "eigen.hpp"
#include "interop/solvers/ceres.hpp"

#include "core/pop_macros.inc"
