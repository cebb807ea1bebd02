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
};

// Outside `detail`, so that files built with different flags share it.
namespace state {
inline thread_local Fallback latest_fallback = Fallback::none;
}

/// For this thread's latest call that tried the tape or replayed a program: why some or all of it was done again in
/// forward mode.
inline Fallback last_fallback() { return state::latest_fallback; }

}  // namespace fluxion
