// Chooses how many directions a pass carries, and in what kind of dual.
#pragma once

#include "forward.hpp"

namespace fluxion {

/// As a chunk width: the library picks.
inline constexpr std::size_t automatic = 0;

namespace detail {

// The narrowest chunk that needs no more passes than the widest: 13 directions at most 8 at a time are 7 + 6.
constexpr std::size_t balanced(std::size_t directions, std::size_t widest) {
  if (directions == dynamic) return widest;
  if (directions <= widest) return directions == 0 ? 1 : directions;
  const std::size_t passes = (directions + widest - 1) / widest;
  return (directions + passes - 1) / passes;
}

template <std::size_t Width, class T, class P> constexpr std::size_t chunk_width() {
  constexpr std::size_t extent = Kind<P>::extent;
  if (Width != automatic) return balanced(extent, Width);
  return balanced(extent, is_small<P> && !Number<T> ? 32 : 8);
}

template <std::size_t Width, class F, class P, class T = Common<Element<P>>, std::size_t N = chunk_width<Width, T, P>()>
using Chunked = Forward<F, T, P, N, Kind<P>::extent <= N>;

// An expression's numbers should fit the registers. The narrower those are, the sooner a wide chunk pays.
inline constexpr std::size_t fewest_directions = 4;
inline constexpr std::size_t medium_directions = register_bytes > 16 ? 12 : 8;
inline constexpr std::size_t most_in_medium = 4 * medium_directions;
inline constexpr std::size_t most_without_heap = 64;

// For a point that is not small: chunks of `Width` without the guard of products, or else wide ones that skip zeros.
template <class F, class T, std::size_t Width> struct Unbounded {
  using Tag = Level<std::decay_t<F>>;
  using WideDual = Dual<T, 256, Wide<Tag>>;
  using X = std::conditional_t<Width == automatic, WideDual, Dual<T, Width, Optimistic<Tag>>>;

  template <Memory M, class Job, class P> static void run(const Job& job, F& f, const P& x) {
    const Claim<WideDual> claim;
    if constexpr (Width == automatic) {
      job.template run<X, M>(f, x);
    } else if constexpr (Width == fewest_directions) {
      const Copy<P, Width> point(x);  // Its type says that one pass will do.
      if (needs_guard<X, M>(job, f, point)) [[unlikely]]
        run_again<WideDual, M>(job, f, point);
    } else if constexpr (Kind<P>::extent == dynamic) {
      run_optimistically<X, WideDual, M, most_in_medium>(job, f, x);
    } else {
      run_optimistically<X, Dual<T, 1, Seldom<Tag>>, M, Kind<P>::extent>(job, f, x);
    }
  }
};

template <std::size_t Width, class F, class P>
inline constexpr bool may_go_wide =
    Width == automatic && SimdElement<Common<Element<P>>> && !Concrete<F> && !is_small<P>;

// Calls `use` with the driver that suits x.
template <std::size_t Width, class F, class P, class Use> FLUXION_CONDUIT void with_chunks(const P& x, const Use& use) {
  using T = Common<Element<P>>;
  if constexpr (may_go_wide<Width, F, P>) {
    if constexpr (Kind<P>::extent == dynamic) {
      if (length(x) <= fewest_directions) return use(Unbounded<F, T, fewest_directions>{});
      if (length(x) <= most_in_medium) return use(Unbounded<F, T, medium_directions>{});
    }
    use(Unbounded<F, T, Kind<P>::extent <= most_without_heap ? medium_directions : automatic>{});
  } else {
    use(Chunked<Width, F, P>{});
  }
}

}  // namespace detail
}  // namespace fluxion
