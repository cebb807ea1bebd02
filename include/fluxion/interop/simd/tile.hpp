// Works through a tile of points: in lanes while enough of them agree, and one at a time after that.
#pragma once

#include "problem.hpp"

namespace fluxion::detail {

inline constexpr std::size_t tile_size = 1024;

// `sink.at(p)` is a point's Destination; `sink.adjacent(p, width)` says whether lanes can be stored straight to it.
template <class Problem, class Sink> class Tile {
  using T = typename Problem::T;
  using L = NativeLanes<T>;
  static constexpr std::size_t width = L::width;

  // Points in the order of their arrival.
  struct Queue {
    std::array<std::uint16_t, tile_size> offsets;
    std::size_t taken = 0, added = 0;

    [[nodiscard]] std::size_t size() const { return added - taken; }
    void add(std::size_t offset) { offsets[added++ % tile_size] = static_cast<std::uint16_t>(offset); }
    std::size_t take() { return offsets[taken++ % tile_size]; }
  };

 public:
  Tile(const Problem& problem, const Sink& sink, std::size_t first) : problem_(&problem), sink_(&sink), first_(first) {}

  void run(std::size_t end) {
    std::size_t next = first_;
    for (; end - next >= enough && pays(); next += count_) {
      count_ = std::min(width, end - next);
      for (std::size_t lane = 0; lane < width; ++lane) indices_[lane] = next + std::min(lane, count_ - 1);
      pass(sink_->adjacent(next, width));
    }
    // Lanes that dropped out for the same reason are likely to agree with each other.
    while (pays()) {
      Queue& queue = left_[left_[0].size() < left_[1].size() ? 1 : 0];
      if (queue.size() < enough) break;
      count_ = std::min(width, queue.size());
      for (std::size_t lane = 0; lane < width; ++lane)
        indices_[lane] = lane < count_ ? first_ + queue.take() : indices_[0];
      pass(false);
    }
    for (; next < end; ++next) alone(next);
    for (Queue& queue : left_) {
      while (queue.size() > 0) alone(first_ + queue.take());
    }
  }

 private:
  // A pass costs about as much as this many points alone.
  static constexpr std::size_t enough = (3 * width + 7) / 8;

  [[nodiscard]] bool pays() const { return finished_ + width >= enough * (passes_ + 1); }

  void alone(std::size_t p) const { problem_->alone(p, sink_->at(p)); }

  void pass(bool adjacent) {
    const unsigned used = ~0U >> (32 - count_);
    const Following outer = std::exchange(Following::now(), {used, 0});
    const Destination<T> to = adjacent ? sink_->at(indices_[0]) : scratch();
    const unsigned unguarded = problem_->template in_lanes<L>(indices_, to);
    const auto [active, wanted_true] = std::exchange(Following::now(), outer);
    ++passes_;
    finished_ += static_cast<std::size_t>(std::popcount(active & ~unguarded));

    each_lane(used & ~active, [&](std::size_t lane) { left_[wanted_true >> lane & 1U].add(indices_[lane] - first_); });
    each_lane(active & unguarded, [&](std::size_t lane) { alone(indices_[lane]); });
    each_lane(adjacent ? 0 : active & ~unguarded, [&](std::size_t lane) {
      const Destination<T> own = sink_->at(indices_[lane]);
      for (std::size_t i = 0; i < problem_->outputs(); ++i) {
        own.values[i * own.value_step] = to.values[i * to.value_step + lane];
        for (std::size_t j = 0; j < problem_->inputs(); ++j) own.slopes(i, j) = (&to.slopes(i, j))[lane];
      }
    });
  }

  template <class Visit> static void each_lane(unsigned lanes, const Visit& visit) {
    for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<std::size_t>(std::countr_zero(lanes)));
  }

  [[nodiscard]] Destination<T> scratch() const {
    thread_local std::vector<T> entries;
    const std::size_t row = (1 + problem_->inputs()) * width;
    entries.resize(std::max<std::size_t>(problem_->outputs(), 1) * row);
    return {entries.data(), row, {entries.data() + width, row, width}};
  }

  const Problem* problem_;
  const Sink* sink_;
  std::size_t first_, count_ = 0, passes_ = 0, finished_ = 0;
  std::array<std::size_t, width> indices_{};
  std::array<Queue, 2> left_;
};

template <class Problem> std::size_t tiles(const Problem& problem) {
  return (problem.count() + tile_size - 1) / tile_size;
}

template <class Problem, class Sink> void run_tile(const Problem& problem, const Sink& sink, std::size_t tile) {
  const std::size_t first = tile * tile_size;
  const std::size_t end = std::min(first + tile_size, problem.count());
  if constexpr (Problem::vectorises) {
    const Following outer = Following::now();
    try {
      if (problem.inputs() <= Problem::most_in_lanes) return Tile(problem, sink, first).run(end);
    } catch (...) {
      Following::now() = outer;  // The loop below finds the first point that throws, if one does.
    }
  }
  for (std::size_t p = first; p < end; ++p) problem.alone(p, sink.at(p));
}

}  // namespace fluxion::detail
