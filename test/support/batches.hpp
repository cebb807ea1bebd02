#pragma once

#include <fluxion/batch.hpp>

#include "check.hpp"

namespace test {

template <class T, std::size_t N> std::vector<std::array<T, N>> random_points(std::size_t count) {
  Random random(count);
  std::vector<std::array<T, N>> points(count);
  for (auto& point : points) {
    for (T& x : point) x = static_cast<T>(random.between(-1, 1));
  }
  return points;
}

// How many numbers of the batch differ from those of `jacobian`.
template <class Batch, class F, class Points>
int differences(const Batch& batch, const F& f, const Points& points, double tolerance = 1e-12) {
  REQUIRE(batch.value.points() == points.size());
  int count = 0;
  const auto compare = [&](auto got, auto want) {
    const bool same = got == want || (std::isnan(got) && std::isnan(want)) ||
                      static_cast<double>(got) == near(static_cast<double>(want), tolerance, 1);
    count += same ? 0 : 1;
  };
  for (std::size_t p = 0; p < points.size(); ++p) {
    const auto [value, jacobian] = fluxion::jacobian<4>(f, std::vector(points[p].begin(), points[p].end()));
    for (std::size_t i = 0; i < value.size(); ++i) {
      compare(batch.value(p, i), value[i]);
      for (std::size_t j = 0; j < jacobian.cols(); ++j) compare(batch.jacobian(p, i, j), jacobian(i, j));
    }
  }
  return count;
}

}  // namespace test
