// Boost.Odeint on states and times of the library's numbers, with the derivatives under error control.
#pragma once

#include "core/push_macros.inc"

#include "interop/odeint/error_control.hpp"
#include "interop/odeint/integrate.hpp"
#include "interop/odeint/iterators.hpp"

#include "core/pop_macros.inc"
