// Compiles the user's function and all that it calls as one body, in which the zeros of the seeds fold away.
#pragma once

#include "fluxion/core/attributes.hpp"

// At -O2, GCC keeps the function's short loops, and with them keeps its arrays of numbers in memory.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__) && defined(__OPTIMIZE__) && \
    !defined(__OPTIMIZE_SIZE__) && !defined(__FAST_MATH__)
#define FLUXION_UNROLL_ALL [[gnu::optimize("O3")]]
#else
#define FLUXION_UNROLL_ALL
#endif

namespace fluxion::FLUXION_DETAIL {

// Clang's flatten reaches only the calls that stand in the function itself, so it cannot make the code explode.
template <class F> struct InlinedCall {
  F* f;

  template <class... Args>
#ifdef __clang__
  [[gnu::flatten]]
#endif
  FLUXION_CONDUIT auto operator()(const Args&... args) const -> decltype((*f)(args...)) {
    return (*f)(args...);
  }
};

template <class F, class Use> [[gnu::flatten]] FLUXION_UNROLL_ALL inline auto flattened_whole(F& f, Use use) {
  return use(InlinedCall<F>{&f});
}

// Returns use(f). GCC's flatten has no budget, and its time grows with every path through the function's calls. So it
// is used only if `Whole`. Otherwise the compiler inlines as far as it sees fit.
template <bool Whole, class F, class Use> FLUXION_CONDUIT auto flattened(F& f, const Use& use) {
  if constexpr (Whole) {
    return flattened_whole(f, use);
  } else {
    return use(InlinedCall<F>{&f});
  }
}

}  // namespace fluxion::FLUXION_DETAIL
