// Gradients, sparse Hessians and sparse Jacobians that are assembled from elements. Needs xsimd.
#pragma once

#include "core/push_macros.inc"

#include "batch.hpp"
#include "batch/assemble.hpp"

#include "core/pop_macros.inc"
