// Compiles the user's function and all that it calls as one body, in which the zeros of the seeds fold away.
#pragma once

#include "fluxion/rules/attributes.hpp"

// At -O2, GCC keeps the function's short loops, and with them keeps its arrays of numbers in memory.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__) && defined(__OPTIMIZE__) && \
    !defined(__OPTIMIZE_SIZE__) && !defined(__FAST_MATH__)
#define FLUXION_UNROLL_ALL [[gnu::optimize("O3")]]
#else
#define FLUXION_UNROLL_ALL
#endif

namespace fluxion::detail {

// Clang's flatten reaches only the calls that stand in the function itself.
template <class F> struct InlinedCall {
  F* f;

  template <class... Args>
  [[gnu::flatten]] FLUXION_CONDUIT auto operator()(const Args&... args) const -> decltype((*f)(args...)) {
    return (*f)(args...);
  }
};

template <class F, class Use> [[gnu::flatten]] inline auto flattened_inline(F& f, Use use) {
  return use(InlinedCall<F>{&f});
}
template <class F, class Use> [[gnu::flatten]] FLUXION_UNROLL_ALL inline auto flattened_unrolled(F& f, Use use) {
  return use(InlinedCall<F>{&f});
}

// Returns use(f). The wide form cannot be inlined into its caller, which would cost a narrow number more than it gains.
template <bool Wide, class F, class Use> FLUXION_CONDUIT auto flattened(F& f, const Use& use) {
  if constexpr (Wide) {
    return flattened_unrolled(f, use);
  } else {
    return flattened_inline(f, use);
  }
}

}  // namespace fluxion::detail
