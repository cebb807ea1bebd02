// Traces the paths that most of a batch's points take, as judged by a sample, and gets the kernel for them.
#pragma once

#include <bitset>

#include "runner.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class T> class Plan {
  static constexpr std::size_t fewest_points = 100;
  static constexpr std::size_t points_per_path = 256;  // They pay for finding out who takes it.
  static constexpr std::size_t most_paths = 8;
  static constexpr std::size_t gain = 3;  // How much faster an operation is in lanes than alone, at the least.
  using Samples = std::bitset<run_length>;

 public:
  Recording<T> graph;
  BoundKernel<T> fast;
  std::size_t most_work = 0;

  // Returns why the points are better taken alone, if they are.
  [[gnu::noinline]] Fallback make(const Workload<T>& work) {
    if (work.count < fewest_points || work.outputs == 0 || work.inputs == 0) return Fallback::few_points;
    if (has_traps()) return Fallback::traps;
    work_ = &work;
    // Making a kernel costs as much as some hundreds of points alone.
    most_work = work.job.order == 2 ? 100'000 : 20'000;
    if (work.count >= 2048) most_work = 300'000;
    graph.clear();
    graph.inputs = work.inputs;
    graph.parameters = work.parameters;
    graph.limit = most_work + work.inputs + work.parameters;
    for (NodeId i = 0; i < work.inputs + work.parameters; ++i) graph.push({Opcode::input, i}, T(0));
    work.read(0, graph.values.data());
    if (work.job.uniform_inputs) graph.constants.assign(graph.values.data(), graph.values.data() + work.inputs);
    const Fallback reason = choose_paths();
    if (graph.path_ends.empty()) return reason;
    return fast.bind(graph, work.job, most_work) ? Fallback::none : Fallback::too_large;
  }

 private:
  // Returns what stopped the last trace that failed.
  Fallback choose_paths() {
    Runner<T> runner(*work_);
    Fallback reason = Fallback::other_path;
    Samples covered;
    std::size_t misses = 0;
    std::size_t first_size = 0;
    auto best = graph.mark();
    double best_saving = 0;
    const std::size_t most_traces = std::clamp<std::size_t>(work_->count / points_per_path, 1, most_paths);
    for (std::size_t k = 0; k < run_length && misses < 2 && graph.path_ends.size() + misses < most_traces; ++k) {
      if (covered[k]) continue;
      const auto before = graph.mark();
      Fallback failure = follow(sample(k));
      if (failure == Fallback::none && std::ranges::count(graph.nodes, Opcode::guard, &Operation::opcode) == 0)
        return failure;
      if (failure == Fallback::none && work_->count < points_per_path) failure = Fallback::few_points;
      const Samples now = failure == Fallback::none ? on_any_path(runner, first_size == 0) : covered;
      if (now.count() < covered.count() + 2) {
        misses += failure == Fallback::none || failure == Fallback::other_path ? 1U : 2U;
        if (failure != Fallback::none) reason = failure;
        graph.cut(before);
        continue;
      }
      // Every point goes through the operations of every path, so a path must win enough points to pay for its own.
      covered = now;
      const std::size_t size = fast.kernel->instructions;
      if (first_size == 0) first_size = size;
      const double saving =
          static_cast<double>(covered.count() * first_size) / run_length - static_cast<double>(size) / gain;
      if (saving > best_saving) {
        best_saving = saving;
        best = graph.mark();
      }
    }
    graph.cut(best);
    return reason;
  }

  // Spread over the batch, and unevenly, in case its points alternate.
  [[nodiscard]] std::size_t sample(std::size_t k) const {
    const std::size_t stretch = work_->count / run_length;
    return k * stretch + (k * k * k / 7 + k) % stretch;
  }

  // Adds the point's path. A point that throws does so again when it is taken alone, in its order.
  Fallback follow(std::size_t point) {
    const state::Tracing tracing;
    graph.serial = tracing.serial();
    work_->read(point, graph.values.data());
    if (throws([&] { work_->trace(graph); })) return Fallback::other_path;
    graph.path_ends.push_back(graph.size());
    return tracing.failure();
  }

  Samples on_any_path(Runner<T>& runner, bool gather) {
    std::array<std::size_t, run_length> points{};
    for (std::size_t k = 0; gather && k < run_length; ++k) points[k] = sample(k);
    if (gather) work_->gather_listed(runner.rows(), points.data());
    Job values = work_->job;
    values.order = 0;
    Samples holds;
    if (!fast.bind(graph, values, most_work)) return holds;
    runner.run(fast, runner.scratch());
    for (std::size_t k = 0; k < run_length; ++k) holds[k] = runner.failure(k) != Fallback::other_path;
    return holds;
  }

  const Workload<T>* work_ = nullptr;
};

}  // namespace fluxion::FLUXION_DETAIL
