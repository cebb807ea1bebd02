// Why a call left its fast way for forward mode, which defines every answer.
#pragma once

#include "attributes.hpp"

namespace fluxion {

enum class Fallback : unsigned char {
  none,
  not_finite,    ///< A derivative came out infinite or NaN, as at a pole.
  underflow,     ///< A number underflowed that forward mode may keep.
  tangent_read,  ///< The function read or set a tangent.
  other_thread,  ///< The function computed on another thread.
  stale_number,  ///< The function used a number that was left over from an earlier call.
  // The rest are for batches.
  few_points,       ///< Too few points to pay for tracing the function.
  number_type,      ///< The function, its data or its precision has no form in lanes.
  traps,            ///< Floating-point traps are on.
  too_large,        ///< The function has too many operations.
  rule_with_state,  ///< The function used a rule with more than 4 bytes of state.
  other_path,       ///< A point took a path that few others take, or tied in a comparison.
};

// Outside `detail`, so that files built with different flags share it.
namespace state {
inline thread_local Fallback latest_fallback = Fallback::none;
}

/// For this thread's latest call that tried the tape, replayed a program or ran a batch: why some or all of it was done
/// in forward mode, one point at a time.
inline Fallback last_fallback() { return state::latest_fallback; }

}  // namespace fluxion
