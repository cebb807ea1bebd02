// Works through points a run at a time. Where the fast kernel may be wrong, the careful one takes over, and a point for
// which neither has a finite answer is taken alone.
#pragma once

#include "fluxion/drivers/underflow.hpp"
#include "planner.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class T> class Runs {
 public:
  Runs(const Workload<T>& work, const Plan<T>& plan, const Layout<T>& layout)
      : runner_(work), work_(&work), plan_(&plan), layout_(&layout) {}

  // Returns why points were taken alone, if any were.
  [[gnu::noinline]] Fallback run(std::size_t first, std::size_t end) {
    // Asking about underflow is slow, so it is done ever less often.
    const UnderflowWatch watch;
    for (std::size_t stretch = run_length; first < end; stretch *= 4) {
      const std::size_t stop = std::min(first + stretch, end);
      run_with(plan_->fast, first, stop);
      if (plan_->fast.kernel->runs_backward && UnderflowWatch::seen()) break;
      first = stop;
    }
    if (first < end && careful() != nullptr) {
      run_with(*careful(), first, end);
    } else if (first < end) {
      alone(first, end, Fallback::underflow);
    }
    return reason_;
  }

 private:
  const BoundKernel<T>* careful() {
    if (!careful_) {
      Job job = work_->job;
      job.careful = true;
      careful_.emplace();
      (*careful_)->bind(plan_->graph, job, plan_->most_work);
    }
    return (*careful_)->kernel != nullptr ? &**careful_ : nullptr;
  }

  void run_with(const BoundKernel<T>& kernel, std::size_t first, std::size_t end) {
    for (; first < end; first += run_length) {
      const std::size_t count = std::min(run_length, end - first);
      gather(first, count);
      const Destination<T> to = layout_->is_in_runs ? layout_->at(first) : runner_.scratch();
      bool done = runner_.run(kernel, to);
      if (!done && &kernel == &plan_->fast && not_finite(count) > 1 && careful() != nullptr)
        done = runner_.run(*careful(), to);
      if (!layout_->is_in_runs) scatter(to, first, count);
      for (std::size_t lane = 0; !done && lane < count; ++lane) {
        if (const Fallback reason = runner_.failure(lane); reason != Fallback::none)
          alone(first + lane, first + lane + 1, reason);
      }
    }
  }

  [[nodiscard]] std::size_t not_finite(std::size_t count) const {
    std::size_t failures = 0;
    for (std::size_t lane = 0; lane < count; ++lane)
      failures += runner_.failure(lane) == Fallback::not_finite ? 1U : 0U;
    return failures;
  }

  void gather(std::size_t first, std::size_t count) {
    if (count == run_length) return work_->gather(runner_.rows(), first);
    std::array<std::size_t, run_length> points;
    for (std::size_t lane = 0; lane < run_length; ++lane) points[lane] = first + std::min(lane, count - 1);
    work_->gather_listed(runner_.rows(), points.data());
  }

  void scatter(const Destination<T>& from, std::size_t first, std::size_t count) const {
    const Destination<T> to = layout_->at(first);
    const auto copy = [count, step = layout_->point_step](const T* row, T* place) {
      if (step == 1) std::copy_n(row, count, place);
      for (std::size_t lane = 0; step > 1 && lane < count; ++lane) place[lane * step] = row[lane];
    };
    for (std::size_t i = 0; i < work_->outputs; ++i) {
      copy(from.values + i * from.value_step, to.values + i * to.value_step);
      for (std::size_t j = 0; j < work_->inputs; ++j) copy(&from.slopes(i, j), &to.slopes(i, j));
    }
  }

  void alone(std::size_t first, std::size_t end, Fallback reason) {
    reason_ = std::max(reason_, reason);
    work_->alone(first, end, *layout_);
  }

  Runner<T> runner_;
  const Workload<T>* work_;
  const Plan<T>* plan_;
  const Layout<T>* layout_;
  std::optional<Kept<BoundKernel<T>>> careful_;
  Fallback reason_ = Fallback::none;
};

}  // namespace fluxion::FLUXION_DETAIL
