// Derivatives at many points at once, in SIMD lanes and on threads. Needs xsimd.
#pragma once

#include "core/push_macros.inc"

#include "batch/batch.hpp"
#include "batch/fit.hpp"
#include "drivers/threads.hpp"
#include "fluxion.hpp"

#include "core/pop_macros.inc"
