// Works through a tile of points: in blocks where there is a routine, and alone where that gave no finite answer.
#pragma once

#include <cfenv>

#include "fluxion/drivers/threads.hpp"
#include "plan.hpp"
#include "problem.hpp"

namespace fluxion::detail {

inline constexpr std::size_t tile_size = 1024;

// Watches for an underflow from here on, and leaves the caller's flag set if it was.
class UnderflowWatch {
 public:
  UnderflowWatch() : was_set_(seen()) {
    if (!was_set_) return;
    std::fegetexceptflag(&flag_, FE_UNDERFLOW);
    std::feclearexcept(FE_UNDERFLOW);
  }
  ~UnderflowWatch() {
    if (was_set_) std::fesetexceptflag(&flag_, FE_UNDERFLOW);
  }
  UnderflowWatch(const UnderflowWatch&) = delete;
  UnderflowWatch& operator=(const UnderflowWatch&) = delete;

  [[nodiscard]] static bool seen() { return std::fetestexcept(FE_UNDERFLOW) != 0; }

 private:
  bool was_set_;
  std::fexcept_t flag_{};
};

// `sink.at(p)` is a point's Destination; `sink.adjacent(p, width)` says whether a block can be stored straight to it.
template <class Problem, class Sink> class Tiles {
  using T = typename Problem::T;
  using L = typename Problem::L;

 public:
  Tiles(const Problem& problem, const PlanFor<Problem>& plan, const Sink& sink)
      : problem_(&problem), plan_(&plan), sink_(&sink) {}

  void run(std::size_t tile) const {
    std::size_t next = tile * tile_size;
    const std::size_t end = std::min(next + tile_size, problem_->count());
    if constexpr (Problem::is_traceable) {
      if (plan_->routines() != nullptr) {
        Machine<L> machine(plan_->circuit());
        const auto& [forward, backward] = *plan_->routines();
        // An adjoint can underflow where no tangent would, as in 1 / (1 + exp(400)).
        if (backward.exists()) {
          const UnderflowWatch watch;
          next = in_blocks(machine, backward, next, end, UnderflowWatch::seen);
        }
        if (forward.exists()) next = in_blocks(machine, forward, next, end, [] { return false; });
      }
    }
    for (; next < end; ++next) problem_->alone(next, sink_->at(next));
  }

 private:
  // Returns the first point that is still to do.
  std::size_t in_blocks(Machine<L>& machine, const Routine& routine, std::size_t first, std::size_t end,
                        bool (*is_spoilt)()) const {
    if (first < end) machine.load(routine);
    for (std::size_t count = 0; first < end; first += count) {
      count = std::min(block_size<L>, end - first);
      if (count == block_size<L>) {
        problem_->gather(machine.inputs(), [&](std::size_t lane) FLUXION_INLINE_LAMBDA { return first + lane; });
      } else {
        problem_->gather(machine.inputs(), [&](std::size_t lane) { return std::min(first + lane, end - 1); });
      }
      const bool in_place = sink_->adjacent(first, block_size<L>);
      const Destination<T> to = in_place ? sink_->at(first) : machine.scratch(problem_->outputs(), problem_->inputs());
      bool finite = false;
      try {
        finite = machine.run(to);
      } catch (...) {
        break;  // Alone, the first point that throws is found.
      }
      if (is_spoilt()) break;
      if (!in_place) scatter(to, first, count);
      if (!finite) redo(to, first, count);
    }
    return first;
  }

  template <class Visit> void each_entry(const Visit& visit) const {
    for (std::size_t row = 0; row < problem_->outputs(); ++row) {
      for (std::size_t column = 0; column <= problem_->inputs(); ++column) visit(row, column);
    }
  }

  void scatter(const Destination<T>& from, std::size_t first, std::size_t count) const {
    const Destination<T> to = sink_->at(first);
    each_entry([&, step = sink_->point_step()](std::size_t row, std::size_t column) {
      const T* const block = from.at(row, column);
      T* const place = to.at(row, column);
      for (std::size_t lane = 0; lane < count; ++lane) place[lane * step] = block[lane];
    });
  }

  // These points are on no traced path, or may need the guard that keeps a zero tangent zero.
  void redo(const Destination<T>& block, std::size_t first, std::size_t count) const {
    for (std::size_t start = 0; start < count; start += L::width) {
      L total = 0;
      each_entry([&](std::size_t row, std::size_t column) { total += L::load(block.at(row, column) + start); });
      const auto totals = total.array();
      for (std::size_t lane = start; lane < std::min(count, start + L::width); ++lane) {
        if (!finite_bits(totals[lane - start])) problem_->alone(first + lane, sink_->at(first + lane));
      }
    }
  }

  const Problem* problem_;
  const PlanFor<Problem>* plan_;
  const Sink* sink_;
};

template <class Problem> std::size_t tile_count(const Problem& problem) {
  return (problem.count() + tile_size - 1) / tile_size;
}

template <class Problem, class Sink, class Threading>
void fill_tiles(const Problem& problem, const Sink& sink, Threading threads) {
  const PlanFor<Problem> plan(problem);
  const Tiles tiles(problem, plan, sink);
  each_piece(threads, tile_count(problem), [&](std::size_t tile) { tiles.run(tile); }, [](std::size_t /*tile*/) {});
}

}  // namespace fluxion::detail
