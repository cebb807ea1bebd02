// The computation graph: record it, see it, replay it, sweep it backwards, and turn it into code.
#pragma once

#include "core/push_macros.inc"

#include "fluxion.hpp"
#include "program/checkpoints.hpp"
#include "program/emit.hpp"
#include "program/explain.hpp"
#include "program/pictures.hpp"
#include "program/sequence.hpp"

#include "core/pop_macros.inc"
