// Finite differences with an estimate of their error.
#pragma once

#include "arguments.hpp"
#include "fluxion/rules/parts.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class S> struct Estimate {
  S value = std::numeric_limits<S>::quiet_NaN();
  S uncertainty = std::numeric_limits<S>::infinity();
};

// The first changes between differences at doubling steps are rounding errors, of a size that cancellation inside
// the function may hide from every other view.
template <class S> S observed_noise(const std::vector<S>& differences, S step) {
  using std::abs;
  S noise = 0;
  int seen = 0;
  for (std::size_t i = 1; i < differences.size() && seen < 4; ++i) {
    step *= 2;
    const S change = abs(differences[i] - differences[i - 1]) * step;
    seen += change > 0 ? 1 : 0;
    if (change > noise) noise = change;
  }
  return noise;
}

// Richardson's extrapolation of central differences at steps that double from `step`.
template <class S> Estimate<S> extrapolated(const std::vector<S>& differences, S step, const S& noise) {
  using std::abs;
  Estimate<S> best;
  std::vector<S> previous;
  for (S difference : differences) {
    Estimate<S> here;
    S weight = 3;
    for (S& column : previous) {
      const S finer = std::exchange(column, difference);
      const S change = finer - difference;
      difference = finer + change / std::exchange(weight, 4 * weight + 3);
      const S error = abs(change) + 4 * noise / step;
      if (error < here.uncertainty) here = {difference, error};
    }
    // Longer steps than this could miss a narrow feature, and look converged again.
    if (here.uncertainty > 4 * best.uncertainty) break;
    if (here.uncertainty < best.uncertainty) best = here;
    if (previous.size() < 4) previous.push_back(difference);
    step *= 2;
  }
  return best;
}

// The derivative of each output in one input. `noise` is the least that each output's rounding error can be.
template <class S, class Evaluate>
std::vector<Estimate<S>> differences(const Evaluate& at_coordinate, const S& x, const std::vector<S>& noise) {
  using std::abs, std::sqrt;
  const S epsilon = std::numeric_limits<S>::epsilon();
  const S size = abs(x);
  const S shortest = (size < epsilon ? epsilon : size) * sqrt(epsilon);
  const S longest = (size < 1 ? S(1) : size) / 16;
  std::vector<std::vector<S>> quotients(noise.size());
  // NOLINTNEXTLINE(bugprone-float-loop-counter): the steps shrink geometrically.
  for (S step = shortest; step <= longest && all_finite(step); step *= 2) {
    const S high = x + step;
    const S low = x - step;
    const auto above = at_coordinate(high);
    const auto below = at_coordinate(low);
    check_same_outputs(noise.size(), above.size());
    check_same_outputs(noise.size(), below.size());
    for (std::size_t i = 0; i < noise.size(); ++i) quotients[i].push_back((above[i] - below[i]) / (high - low));
  }

  std::vector<Estimate<S>> column;
  column.reserve(quotients.size());
  for (const std::vector<S>& row : quotients) {
    column.push_back(extrapolated(row, shortest, S(noise[column.size()] + observed_noise(row, shortest))));
  }
  return column;
}

}  // namespace fluxion::FLUXION_DETAIL
