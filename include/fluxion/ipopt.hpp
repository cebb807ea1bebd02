// A nonlinear program for Ipopt, with exact sparse derivatives.
#pragma once

#include "core/push_macros.inc"

#include "graph.hpp"
#include "interop/solvers/ipopt.hpp"

#include "core/pop_macros.inc"
