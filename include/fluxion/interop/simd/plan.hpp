// Traces the paths that most of a batch's points take, as judged by a sample.
#pragma once

#include <bitset>

#include "machine.hpp"
#include "routines.hpp"
#include "traced.hpp"

namespace fluxion::detail {

// Stands in for the plan of a problem that cannot be traced.
struct NoPlan {
  explicit NoPlan(const auto& /*problem*/) {}
};

template <class Problem> class Plan {
  using T = typename Problem::T;
  using L = typename Problem::L;
  using C = Circuit<L>;

  static constexpr std::size_t samples = 64;
  static constexpr std::size_t fewest_points = 64;
  static constexpr std::size_t points_per_path = 256;  // They pay for its trace.
  static constexpr std::size_t gain = 3;               // About how much faster a gate is in a block than alone.

  using Samples = std::bitset<samples>;

  struct Memory {
    Trace<L> trace;
    Paths paths, probe;
    RoutineCache<L> cache;
  };

 public:
  explicit Plan(const Problem& problem)
      : problem_(&problem), limit_(problem.count() < 2048 ? std::size_t{1} << 16U : std::size_t{1} << 22U) {
    if (problem.count() < fewest_points || problem.outputs() == 0) return;
    choose_paths();
    if (memory_->paths.count() > 0) routines_ = &routines_for(memory_->paths);
  }

  // Null if the points are better taken alone.
  [[nodiscard]] const Routines* routines() const { return routines_; }
  [[nodiscard]] const C& circuit() const { return memory_->trace.circuit; }

 private:
  void choose_paths() {
    auto& [trace, paths, probe, cache] = *memory_;
    trace.circuit.restart(limit_);
    trace.thread = std::this_thread::get_id();
    paths.wires.clear();
    paths.outputs = problem_->outputs();
    paths.directions = problem_->inputs();

    Samples open = Samples().set();
    std::size_t misses = 0;
    std::size_t covered = 0;
    std::size_t first_size = 0;
    std::size_t best_count = 0;
    double best_saving = 0;
    const std::size_t most_traces = std::min(most_paths, problem_->count() / points_per_path + 1);
    for (std::size_t k = 0; k < samples && misses < 2 && paths.count() + misses < most_traces; ++k) {
      if (!open[k]) continue;
      const std::size_t gates = trace.circuit.gates.size();
      const std::size_t wires = paths.wires.size();
      const Samples on_path = follow(k) & open;
      open &= ~on_path;
      if (on_path.count() < 2) {
        ++misses;
        trace.circuit.cut(gates);
        paths.wires.resize(wires);
        continue;
      }
      // Every point goes through the gates of every path, so a path must win enough points to pay for its own.
      covered += on_path.count();
      if (first_size == 0) first_size = trace.circuit.gates.size();
      const double saving =
          static_cast<double>(covered * first_size) / samples - static_cast<double>(trace.circuit.gates.size()) / gain;
      if (saving > best_saving) {
        best_saving = saving;
        best_count = paths.count();
      }
    }
    paths.wires.resize(best_count * paths.stride());
  }

  // Spread over the batch, and unevenly, in case its points alternate.
  [[nodiscard]] std::size_t sample(std::size_t k) const {
    const std::size_t stretch = problem_->count() / samples;
    return k * stretch + (k * k * k / 7 + k) % stretch;
  }

  // Adds the path of sample k, and returns the samples that take it.
  Samples follow(std::size_t k) {
    Trace<L>& trace = memory_->trace;
    trace.on_path = C::one;
    trace.abandoned = false;
    try {
      problem_->trace(sample(k), trace, memory_->paths.wires);
      if (!trace.is_open()) return {};
      return trace.on_path == C::one ? Samples().set() : where(trace.on_path);
    } catch (...) {
      return {};  // The points that throw do so again when they are taken alone, in their order.
    }
  }

  Samples where(Wire condition) {
    Paths& probe = memory_->probe;
    probe.wires.assign({C::one, condition, C::zero});
    probe.outputs = 1;
    const Routine& routine = routines_for(probe).forward;
    if (!routine.exists()) return {};
    Machine<L> machine(circuit());
    machine.load(routine);
    std::array<T, samples> truth{};
    for (std::size_t first = 0; first < samples; first += block_size<L>) {
      problem_->gather(machine.inputs(), [&](std::size_t lane) { return sample(first + lane); });
      machine.run({&truth[first], 0, {}});
    }
    Samples holds;
    for (std::size_t k = 0; k < samples; ++k) holds[k] = truth[k] != 0;
    return holds;
  }

  const Routines& routines_for(const Paths& paths) {
    return memory_->cache.routines(circuit(), paths, problem_->varying(), limit_);
  }

  const Problem* problem_;
  std::size_t limit_;  // Of gates. Making a routine costs as much as some hundreds of points alone.
  const Routines* routines_ = nullptr;
  Kept<Memory, Problem> memory_;
};

template <class Problem> using PlanFor = std::conditional_t<Problem::is_traceable, Plan<Problem>, NoPlan>;

}  // namespace fluxion::detail
