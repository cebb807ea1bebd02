// Works through points a block at a time, and takes alone those for which that gave no finite answer.
#pragma once

#include "fluxion/drivers/underflow.hpp"
#include "routine/machine.hpp"
#include "workload.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class L> class Blocks {
  using T = Scalar<L>;
  static constexpr std::size_t size = block_size<L>;

 public:
  Blocks(const Workload<L>& work, const Circuit<L>& circuit, const Layout<T>& layout)
      : work_(&work), layout_(&layout), machine_(circuit) {}

  [[gnu::noinline]] void run(const Routines& routines, std::size_t first, std::size_t end) {
    // An adjoint can underflow where no tangent would, as in 1 / (1 + exp(400)). Asking is slow, so is done ever less.
    if (routines.backward.exists()) {
      const UnderflowWatch watch;
      machine_.load(routines.backward);
      for (std::size_t stretch = size; first < end; stretch *= 4) {
        const std::size_t stop = std::min(first + stretch, end);
        if (!run_loaded(first, stop) || UnderflowWatch::seen()) break;
        first = stop;
      }
    }
    if (first == end) return;
    if (routines.forward.exists()) machine_.load(routines.forward);
    if (!routines.forward.exists() || !run_loaded(first, end)) work_->alone(first, end, *layout_);
  }

 private:
  // False if a rule throws. Taken alone, the points then throw in their order.
  bool run_loaded(std::size_t first, std::size_t end) {
    for (; first < end; first += size) {
      const std::size_t count = std::min(size, end - first);
      gather(first, count);
      const bool in_place = layout_->point_step == 1 && first + size <= layout_->end;
      const Destination<T> to = in_place ? layout_->at(first) : machine_.scratch(work_->outputs, work_->directions);
      bool finite = false;
      try {
        finite = machine_.run(to, in_place ? runs_ahead * layout_->slope_run_step : 0);
      } catch (...) {
        return false;
      }
      if (!in_place) scatter(to, first, count);
      if (!finite) redo(to, first, count);
    }
    return true;
  }

  void gather(std::size_t first, std::size_t count) {
    if (count == size) return work_->gather(machine_.inputs(), first);
    std::array<std::size_t, size> points;
    for (std::size_t lane = 0; lane < size; ++lane) points[lane] = first + std::min(lane, count - 1);
    work_->gather_listed(machine_.inputs(), points.data());
  }

  template <class Visit> void each_entry(const Visit& visit) const {
    for (std::size_t row = 0; row < work_->outputs; ++row) {
      for (std::size_t column = 0; column <= work_->directions; ++column) visit(row, column);
    }
  }

  void scatter(const Destination<T>& from, std::size_t first, std::size_t count) const {
    each_entry([&, to = layout_->at(first), step = layout_->point_step](std::size_t row, std::size_t column) {
      const T* const block = from.at(row, column);
      T* const place = to.at(row, column);
      for (std::size_t lane = 0; lane < count; ++lane) place[lane * step] = block[lane];
    });
  }

  // These points are on no traced path, or may need the guard that keeps a zero tangent zero.
  void redo(const Destination<T>& block, std::size_t first, std::size_t count) const {
    std::array<L, block_registers<L>> totals;
    totals.fill(0);
    each_entry([&](std::size_t row, std::size_t column) {
      for (std::size_t r = 0; r < totals.size(); ++r) totals[r] += L::load(block.at(row, column) + r * L::width);
    });
    const auto sums = std::bit_cast<std::array<T, size>>(totals);
    for (std::size_t lane = 0; lane < count; ++lane) {
      if (!finite_bits(sums[lane])) work_->alone(first + lane, first + lane + 1, *layout_);
    }
  }

  const Workload<L>* work_;
  const Layout<T>* layout_;
  Machine<L> machine_;
};

}  // namespace fluxion::FLUXION_DETAIL
