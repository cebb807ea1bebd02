// Turns a direction so that it keeps the outcomes of comparisons, which may be the checks of a domain. Each comparison
// is a wall, whose normal is the gradient of its margin. A direction that runs into a wall is reflected in it until
// none is left, as in the relaxation method of Motzkin and Schoenberg.
#pragma once

#include <span>
#include <vector>

#include "agreement.hpp"

namespace fluxion::FLUXION_DETAIL {

// A sparse normal, in units of each input's scale.
template <class S> using Wall = std::vector<std::pair<std::size_t, S>>;

// The normals of `count` walls over `inputs`, from a bounded number of calls. rates(seed) gives the derivative of each
// margin along a seed, or nothing. Inputs are seeded by their place modulo 16, once evenly and once with weights that
// tell them apart. That finds a normal with one input in each class exactly, and any other as an average.
template <class S, class Rates>
std::vector<Wall<S>> find_walls(std::size_t count, std::span<const std::size_t> inputs, std::span<const S> scales,
                                const Rates& rates) {
  constexpr std::size_t classes = 16;
  constexpr std::size_t most_averaged = std::size_t{1} << 16U;
  std::vector<Wall<S>> walls(count);
  std::size_t averaged = 0;
  for (std::size_t first = 0; first < std::min(classes, inputs.size()); ++first) {
    const std::size_t members = (inputs.size() - first + classes - 1) / classes;
    const auto member = [&](std::size_t m) { return inputs[first + m * classes]; };
    const auto weight = [](std::size_t m) { return std::sqrt(static_cast<double>(m) + 1); };
    const auto along = [&](bool weighted) {
      std::vector<S> seed(scales.size(), S(0));
      for (std::size_t m = 0; m < members; ++m)
        seed[member(m)] = scales[member(m)] * static_cast<S>(weighted ? weight(m) : 1);
      return rates(seed);
    };
    const std::vector<S> even = along(false);
    const std::vector<S> weighted = members > 1 ? along(true) : even;
    for (std::size_t k = 0; k < std::min(even.size(), weighted.size()); ++k) {
      if (even[k] == 0 || !all_finite(even[k]) || !all_finite(weighted[k])) continue;
      const auto ratio = static_cast<double>(S(weighted[k] / even[k]));
      const double place = std::round(ratio * ratio) - 1;
      if (ratio > 0 && place >= 0 && place < static_cast<double>(members) &&
          std::abs(ratio * ratio - 1 - place) < 0.01) {
        walls[k].emplace_back(member(static_cast<std::size_t>(place)), even[k]);
      } else if (averaged < most_averaged) {
        averaged += members;
        for (std::size_t m = 0; m < members; ++m) walls[k].emplace_back(member(m), even[k] / static_cast<S>(members));
      }
    }
  }
  return walls;
}

// Where walls conflict, the earlier one wins: a function checks its domain before it computes.
template <class S> void steer(std::vector<S>& direction, std::span<const Wall<S>> walls, std::span<const S> scales) {
  for (std::size_t j = 0; j < direction.size(); ++j) direction[j] /= scales[j] == 0 ? S(1) : scales[j];
  // Reflections sort a chain of walls as a bubble sort does, in up to a sweep for each.
  constexpr std::size_t most_work = std::size_t{1} << 24U;
  std::size_t work = 0;
  for (std::size_t sweep = 0; sweep < 32 + 2 * walls.size() && work < most_work; ++sweep) {
    const std::vector<S> before = direction;
    for (std::size_t k = walls.size(); k-- > 0;) {
      S rate = 0;
      S square = 0;
      for (const auto& [j, slope] : walls[k]) rate += slope * direction[j], square += slope * slope;
      work += walls[k].size();
      if (!(rate < 0 && square > 0)) continue;
      for (const auto& [j, slope] : walls[k]) direction[j] -= 2 * rate / square * slope;
    }
    work += direction.size();
    if (direction == before) break;
  }
  S longest = 1;
  for (const S& entry : direction) longest = std::max(longest, magnitude(entry));
  for (std::size_t j = 0; j < direction.size(); ++j) direction[j] *= scales[j] / longest;
}

}  // namespace fluxion::FLUXION_DETAIL
