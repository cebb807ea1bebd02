// A batch is cut into tiles, which threads share out.
#pragma once

#include "blocks.hpp"
#include "fluxion/drivers/threads.hpp"
#include "planner.hpp"
#include "traceable.hpp"

namespace fluxion::FLUXION_DETAIL {

struct Tile {
  static constexpr std::size_t size = 1024;
  std::size_t first, end;

  static std::size_t count(std::size_t points) { return (points + size - 1) / size; }
  static Tile at(std::size_t k, std::size_t points) { return {k * size, std::min((k + 1) * size, points)}; }
};

template <class T, class Threading, class Work>
void each_tile(Threading threads, std::size_t points, const Work& work) {
  each_piece<T>(threads, Tile::count(points), [&](std::size_t k) { work(Tile::at(k, points)); });
}

// Calls use(fill), where fill(tile, layout) finds a tile's values and Jacobians in the fastest way.
template <class F, class Points, class Data, class Use, class Source = Problem<F, Points, Data>,
          class Arch = NativeArch>
void with_filler(const Problem<F, Points, Data>& problem, const Use& use) {
  using T = typename Source::T;
  if constexpr (Source::is_traceable) {
    using L = Lanes<T, 1, Arch>;
    const Traceable<F, Points, Data, L> work(problem);
    const Kept<Planner<L>, decltype(work)> planner;
    const Routines* const routines = planner->plan(work);
    use([&](Tile tile, const Layout<T>& layout) {
      if (routines == nullptr) return problem.alone(tile.first, tile.end, layout);
      Blocks<L>(work, planner->circuit(), layout).run(*routines, tile.first, tile.end);
    });
  } else {
    use([&](Tile tile, const Layout<T>& layout) { problem.alone(tile.first, tile.end, layout); });
  }
}

template <class Source, class Threading>
void fill_tiles(const Source& problem, const Layout<typename Source::T>& layout, Threading threads) {
  with_filler(problem, [&](const auto& fill) {
    each_tile<typename Source::T>(threads, problem.count(), [&](Tile tile) { fill(tile, layout); });
  });
}

}  // namespace fluxion::FLUXION_DETAIL
