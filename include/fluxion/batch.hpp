// Derivatives at many points at once, in SIMD lanes and on threads. Needs xsimd.
#pragma once

#include "core/push_macros.inc"

#include "drivers/threads.hpp"
#include "fluxion.hpp"
#include "interop/simd/batch.hpp"
#include "interop/simd/fit.hpp"

#include "core/pop_macros.inc"
