// Where a batch's results go.
#pragma once

#include "fluxion/backends/frame.hpp"
#include "fluxion/drivers/results.hpp"

namespace fluxion::FLUXION_DETAIL {

// For one point. Its curvatures are `run_length` apart.
template <class T> struct Destination {
  T* values;
  std::size_t value_step;
  Strided<T> slopes;
  T* curvatures = nullptr;
};

// For the points from `first` on. The results of a run of points are evenly spaced.
template <class T> struct Layout {
  Destination<T> start;
  std::size_t point_step;
  std::array<std::size_t, 3> run_steps;  // Of the values, the slopes and the curvatures.
  std::size_t first;
  bool is_in_runs;  // Whether it is as a kernel writes it, with room for the whole of the last run.

  [[nodiscard]] Destination<T> at(std::size_t point) const {
    const std::size_t runs = (point - first) / run_length;
    const std::size_t rest = (point - first) % run_length * point_step;
    Destination<T> to = start;
    to.values += runs * run_steps[0] + rest;
    to.slopes.data += runs * run_steps[1] + rest;
    if (to.curvatures != nullptr) to.curvatures += runs * run_steps[2] + rest;
    return to;
  }
};

}  // namespace fluxion::FLUXION_DETAIL
