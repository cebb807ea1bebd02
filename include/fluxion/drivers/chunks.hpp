// Chooses how many directions a pass carries, and in what kind of dual.
#pragma once

#include "forward.hpp"

namespace fluxion {

/// As a chunk width: the library picks.
inline constexpr std::size_t automatic = 0;

namespace FLUXION_DETAIL {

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

// Whether a call leaves the choice to the library, and has a function and a point that the tape can take.
template <std::size_t Width, class F, class P>
inline constexpr bool may_use_tape = Width == automatic && SimdElement<Common<Element<P>>> && !Concrete<F>;

// An expression's numbers should fit the registers.
inline constexpr std::size_t fewest_directions = 4;
inline constexpr std::size_t medium_directions = register_bytes > 16 ? 12 : 8;

// With more inputs than these, the tape is faster than forward chunks: for one output, and for several.
template <bool OneOutput> inline constexpr std::size_t most_in_chunks = (OneOutput ? 2 : 4) * medium_directions;

// A point of this size, known at compile time, is promised to need no heap, which the tape does.
inline constexpr std::size_t most_without_heap = 64;

// For a point that is not small: chunks of `Width` without the guard of products, and if that was needed, with it.
template <class F, class T, std::size_t Width, std::size_t MostInputs = Width> struct Unbounded {
  using X = Dual<T, Width, Optimistic<Level<std::decay_t<F>>>>;
  using Guarded = Dual<T, medium_directions, Level<std::decay_t<F>>>;

  template <Memory M, Mending Who = Mending::here, class Job, class P>
  static void run(const Job& job, F& f, const P& x) {
    if constexpr (MostInputs == Width) {
      const Copy<P, Width> point(x);  // Its capacity is known at compile time, so the loop over chunks is compiled out.
      run_optimistically<X, Guarded, P, M, Who>(job, f, point, point);
    } else {
      run_optimistically<X, Guarded, P, M, Who>(job, f, x, preserved<M, MostInputs>(x));
    }
  }
};

// The forward chunks that stand in for the tape.
template <class F, class P> using Fallbacks = Forward<F, Common<Element<P>>, P, medium_directions, false>;

// Calls in_chunks(driver) with the forward driver that suits x, or else on_tape(driver) with the one to fall back on.
template <std::size_t Width, class F, class P, class InChunks, class OnTape>
FLUXION_CONDUIT void with_mode(const P& x, const InChunks& in_chunks, const OnTape& on_tape) {
  using T = Common<Element<P>>;
  if constexpr (!may_use_tape<Width, F, P> || is_small<P>) {
    in_chunks(Chunked<Width, F, P>{});
  } else if constexpr (Kind<P>::extent <= most_without_heap) {
    in_chunks(Unbounded<F, T, medium_directions, Kind<P>::extent>{});
  } else {
    if constexpr (Kind<P>::extent == dynamic) {
      if (length(x) <= fewest_directions) return in_chunks(Unbounded<F, T, fewest_directions>{});
      if (length(x) <= medium_directions) return in_chunks(Unbounded<F, T, medium_directions>{});
      constexpr std::size_t most = most_in_chunks<Real<typename Fallbacks<F, P>::Output>>;
      if (length(x) <= most) return in_chunks(Unbounded<F, T, medium_directions, most>{});
    }
    on_tape(Fallbacks<F, P>{});
  }
}

}  // namespace FLUXION_DETAIL
}  // namespace fluxion
