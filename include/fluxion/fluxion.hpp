// Dual numbers, the functions of <cmath> for them, and the drivers. Needs the standard library only.
#pragma once

#include "core/push_macros.inc"

#include "drivers/black_box.hpp"
#include "drivers/buffers.hpp"
#include "drivers/check.hpp"
#include "drivers/derivative.hpp"
#include "drivers/hessian.hpp"
#include "drivers/high_order.hpp"
#include "drivers/implicit.hpp"
#include "drivers/jacobian.hpp"
#include "numbers/complex.hpp"
#include "numbers/decomposition.hpp"
#include "numbers/dual_algebra.hpp"
#include "numbers/functions.hpp"
#include "numbers/limits.hpp"
#include "numbers/missing_headers.hpp"
#include "numbers/selection.hpp"
#include "numbers/text.hpp"

#include "core/pop_macros.inc"
