// The computation graph: record it, see it, replay it, sweep it backwards, and turn it into code.
#pragma once

#include "core/push_macros.inc"

#include "fluxion.hpp"
#include "graph/checkpoints.hpp"
#include "graph/emit.hpp"
#include "graph/explain.hpp"
#include "graph/pictures.hpp"
#include "graph/sequence.hpp"

#include "core/pop_macros.inc"
