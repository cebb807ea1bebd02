#pragma once

#include <memory>

#include "branching.hpp"
#include "jacobian.hpp"

namespace bench {

inline const Table many_points{"Jacobians at 4,096 points, ns per point", 25};
inline const Table point_counts{"Jacobians by number of points, ns per point", 5};

// Calls enter(table, row, kernel, points) for each case.
template <class Enter> void each_batch(const Enter& enter) {
  kernels::each_with_branching([&]<class Kernel>(Kernel kernel) { enter(many_points, Kernel::name, kernel, 4096U); });
  for (unsigned count = 100; count <= 10'000'000; count *= 10) {
    enter(point_counts, "two peaks, " + std::to_string(count), kernels::TwoPeaks{}, count);
  }
}

inline constexpr std::size_t compared_points = 100;

// A plain loop over `compute`, which keeps every result as a batch does.
template <class Kernel, class Compute, class List> Work looped(std::size_t count, Compute compute, List list) {
  const auto points =
      std::make_shared<std::vector<std::array<double, Kernel::inputs>>>(random_points<Kernel::inputs>(count));
  const auto results = std::make_shared<std::vector<decltype(compute(points->front()))>>(count);
  const auto run = [=] {
    for (std::size_t p = 0; p < count; ++p) new (&(*results)[p]) auto(compute((*points)[p]));  // No copy.
  };
  const auto numbers = [=] {
    std::vector<double> all;
    for (std::size_t p = 0; p < compared_points; ++p) list((*results)[p], all);
    return all;
  };
  return {run, numbers, static_cast<double>(count)};
}

// A peer that is far behind on that kernel sits out the table of point counts, which it would make very slow.
template <class Peer, bool WithCounts> void enter_peer_batches() {
  each_batch([]<class Kernel>(const Table& table, const std::string& row, Kernel, std::size_t count) {
    const auto compute = [](const auto& x) { return peer_jacobian<Peer, Kernel>(x); };
    if (table.title == point_counts.title && !WithCounts) return;
    enter({table, row, Peer::name, [=] { return looped<Kernel>(count, compute, list_rows); }});
  });
}

}  // namespace bench
