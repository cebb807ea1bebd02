// Traces the paths that most of a batch's points take, as judged by a sample.
#pragma once

#include <bitset>
#include <cfenv>

#include "routine/machine.hpp"
#include "routine/routine_cache.hpp"
#include "workload.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class L> class Planner {
  using T = Scalar<L>;
  using C = Circuit<L>;

  static constexpr std::size_t samples = 64;
  static constexpr std::size_t fewest_points = 100;
  static constexpr std::size_t points_per_path = 256;  // They pay for finding out who takes it.
  static constexpr std::size_t gain = 3;               // About how much faster a gate is in a block than alone.

  using Samples = std::bitset<samples>;

 public:
  // Null if the points are better taken alone. Valid until the next plan.
  [[gnu::noinline]] const Routines* plan(const Workload<L>& work) {
    if (work.count < fewest_points || work.outputs == 0 || has_traps()) return nullptr;
    work_ = &work;
    limit_ = std::size_t{1} << (work.count < 2048 ? 16U : 20U);
    choose_paths();
    return paths_.count() == 0 ? nullptr : &routines_for(paths_);
  }

  [[nodiscard]] const C& circuit() const { return circuit_; }

 private:
  // In lanes a point goes through branches that it does not take, whose exceptions must not stop the program.
  static bool has_traps() {
#ifdef __GLIBC__
    return fegetexcept() > 0;
#else
    return false;
#endif
  }

  void choose_paths() {
    circuit_.restart(limit_);
    paths_.wires.clear();
    paths_.outputs = work_->outputs;
    paths_.directions = work_->directions;

    Samples open = Samples().set();
    std::size_t misses = 0;
    std::size_t covered = 0;
    std::size_t first_size = 0;
    std::size_t best_count = 0;
    double best_saving = 0;
    const std::size_t most_traces = std::clamp<std::size_t>(work_->count / points_per_path, 1, most_paths);
    for (std::size_t k = 0; k < samples && misses < 2 && paths_.count() + misses < most_traces; ++k) {
      if (!open[k]) continue;
      const std::size_t gates = circuit_.gates.size();
      const std::size_t wires = paths_.wires.size();
      const Samples on_path = follow(k) & open;
      open &= ~on_path;
      if (on_path.count() < 2) {
        misses += circuit_.broken ? 2U : 1U;
        circuit_.cut(gates);
        paths_.wires.resize(wires);
        continue;
      }
      // Every point goes through the gates of every path, so a path must win enough points to pay for its own.
      covered += on_path.count();
      if (first_size == 0) first_size = circuit_.gates.size();
      const double saving =
          static_cast<double>(covered * first_size) / samples - static_cast<double>(circuit_.gates.size()) / gain;
      if (saving > best_saving) {
        best_saving = saving;
        best_count = paths_.count();
      }
    }
    paths_.wires.resize(best_count * paths_.stride());
  }

  // Spread over the batch, and unevenly, in case its points alternate.
  [[nodiscard]] std::size_t sample(std::size_t k) const {
    const std::size_t stretch = work_->count / samples;
    return k * stretch + (k * k * k / 7 + k) % stretch;
  }

  // Adds the path of sample k, and returns the samples that take it.
  Samples follow(std::size_t k) {
    try {
      Trace<L> trace(circuit_);
      trace.may_branch = work_->count >= points_per_path;
      work_->trace(sample(k), trace, paths_.wires);
      if (!trace.is_whole()) return {};
      return trace.on_path == C::one ? Samples().set() : where(trace.on_path);
    } catch (...) {
      return {};  // The points that throw do so again when they are taken alone, in their order.
    }
  }

  Samples where(Wire condition) {
    probe_.wires.assign({C::one, condition, C::zero});
    probe_.outputs = 1;
    const Routine& routine = routines_for(probe_).forward;
    if (!routine.exists()) return {};
    Machine<L> machine(circuit());
    machine.load(routine);
    std::array<std::size_t, samples> points{};
    for (std::size_t k = 0; k < samples; ++k) points[k] = sample(k);
    std::array<T, samples> truth{};
    for (std::size_t first = 0; first < samples; first += block_size<L>) {
      work_->gather_listed(machine.inputs(), &points[first]);
      machine.run({&truth[first], 0, {}});
    }
    Samples holds;
    for (std::size_t k = 0; k < samples; ++k) holds[k] = truth[k] != 0;
    return holds;
  }

  const Routines& routines_for(const Paths& paths) { return cache_.routines(circuit(), paths, work_->varying, limit_); }

  const Workload<L>* work_ = nullptr;
  std::size_t limit_ = 0;  // Of gates. Making a routine costs as much as some hundreds of points alone.
  C circuit_;
  Paths paths_, probe_;
  RoutineCache<L> cache_;
};

}  // namespace fluxion::FLUXION_DETAIL
