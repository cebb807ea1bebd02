// A batch is cut into tiles, which threads share out.
#pragma once

#include "fluxion/drivers/threads.hpp"
#include "runs.hpp"
#include "traceable.hpp"

namespace fluxion::FLUXION_DETAIL {

struct Tile {
  static constexpr std::size_t size = 1024;
  std::size_t first, end;

  static std::size_t count(std::size_t points) { return (points + size - 1) / size; }
  static Tile at(std::size_t k, std::size_t points) { return {k * size, std::min((k + 1) * size, points)}; }
};

// Calls use(fill), where fill(tile, layout) finds a tile's values and derivatives up to the order in the fastest way.
template <int Order, class Source, class Use> void with_filler(const Source& problem, const Use& use) {
  using T = typename Source::T;
  const auto all_alone = [&](Fallback reason) {
    use([&](Tile tile, const Layout<T>& layout) { problem.template alone<Order>(tile.first, tile.end, layout); });
    state::latest_fallback = reason;
  };
  if constexpr (Source::template is_traceable<Dual<T, 1, OnGraph<Order>>>()) {
    const Traceable<Source, Order> work(problem);
    const Kept<Plan<T>> plan;
    if (const Fallback reason = plan->make(work); reason != Fallback::none) return all_alone(reason);
    std::atomic<unsigned> reasons = 1;  // As bits.
    use([&](Tile tile, const Layout<T>& layout) {
      reasons |= 1U << static_cast<unsigned>(Runs<T>(work, *plan, layout).run(tile.first, tile.end));
    });
    state::latest_fallback = static_cast<Fallback>(std::bit_width(reasons.load()) - 1);
  } else {
    all_alone(Fallback::number_type);
  }
}

template <int Order, class Source, class Threading>
void fill_tiles(const Source& problem, const Layout<typename Source::T>& layout, Threading threads) {
  with_filler<Order>(problem, [&](const auto& fill) {
    each_piece<typename Source::T>(threads, Tile::count(problem.count()),
                                   [&](std::size_t k) { fill(Tile::at(k, problem.count()), layout); });
  });
}

}  // namespace fluxion::FLUXION_DETAIL
