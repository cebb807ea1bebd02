// Where a batch's results go.
#pragma once

#include "fluxion/drivers/results.hpp"

namespace fluxion::FLUXION_DETAIL {

// For one point. In a block, the next points' results lie right after each of these.
template <class T> struct Destination {
  T* values;
  std::size_t value_step;
  Strided<T> slopes;

  // Column 0 is the value.
  [[nodiscard]] FLUXION_INLINE T* at(std::size_t row, std::size_t column) const {
    return column == 0 ? values + row * value_step : &slopes(row, column - 1);
  }
};

// How early inputs and results are fetched. A block reads and writes in bursts, which the hardware does not foresee.
inline constexpr std::size_t runs_ahead = 2;

// For the points from `first` on. The results of a run of points are evenly spaced.
template <class T> struct Layout {
  static constexpr std::size_t run = 64;

  Destination<T> start;
  std::size_t point_step, value_run_step, slope_run_step;
  std::size_t first, end;  // There is room up to `end`.

  [[nodiscard]] Destination<T> at(std::size_t point) const {
    const std::size_t runs = (point - first) / run;
    const std::size_t rest = (point - first) % run * point_step;
    Destination<T> to = start;
    to.values += runs * value_run_step + rest;
    to.slopes.data += runs * slope_run_step + rest;
    return to;
  }
};

}  // namespace fluxion::FLUXION_DETAIL
