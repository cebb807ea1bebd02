// `stacked_jacobian` and `normal_equations`: the parameters are shared, and only the data varies.
#pragma once

#include "batch.hpp"

namespace fluxion {

/// With r the residuals and J their Jacobian: r'r, J'r and J'J.
template <Real T> struct NormalEquations {
  T squares;
  Vector<T> jtr;
  Matrix<T> jtj;
};

namespace FLUXION_DETAIL {

// Point p has the rows from (p - first) * outputs on, of a vector and of a matrix that is stored by columns.
template <class T> Layout<T> stacked(T* values, T* slopes, Tile points, std::size_t outputs) {
  const std::size_t run_step = run_length * outputs;
  return {{values, 1, {slopes, 1, (points.end - points.first) * outputs}},
          outputs,
          {run_step, run_step, 0},
          points.first,
          false};
}

template <class T> T dot(const T* a, const T* b, std::size_t size) {
  T sum = 0;
  std::size_t k = 0;
  if constexpr (SimdElement<T>) {
    using B = xsimd::batch<T, NativeArch>;
    std::array<B, 2> sums{B(0), B(0)};
    for (; k + 2 * B::size <= size; k += 2 * B::size) {
      sums[0] += B::load_unaligned(a + k) * B::load_unaligned(b + k);
      sums[1] += B::load_unaligned(a + k + B::size) * B::load_unaligned(b + k + B::size);
    }
    std::array<T, B::size> lanes;
    (sums[0] + sums[1]).store_unaligned(lanes.data());
    for (const T lane : lanes) sum += lane;
  }
  for (; k < size; ++k) sum += a[k] * b[k];
  return sum;
}

// Each tile is summed by itself, and the tiles in order.
template <class Problem, class T, class Threading>
void sum_normal_equations(const Problem& problem, NormalEquations<T>& result, Threading threads) {
  const std::size_t n = problem.inputs();
  result.squares = 0;
  result.jtr.assign(n, T(0));
  result.jtj.resize(n, n);
  std::fill_n(result.jtj.data(), n * n, T(0));

  struct Scratch {
    std::vector<T> columns, sums;  // r, then J; the products of each pair of those.
  };
  const auto work = [&](const auto& fill, Tile tile, const Kept<Scratch>& scratch) {
    auto& [columns, sums] = *scratch;
    const std::size_t rows = (tile.end - tile.first) * problem.outputs();
    columns.resize(rows * (1 + n));
    fill(tile, stacked(columns.data(), columns.data() + rows, tile, problem.outputs()));
    sums.clear();
    for (std::size_t i = 0; i <= n; ++i) {
      for (std::size_t j = 0; j <= i; ++j)
        sums.push_back(dot(columns.data() + i * rows, columns.data() + j * rows, rows));
    }
  };
  const auto add = [&](const Kept<Scratch>& scratch) {
    auto sum = scratch->sums.begin();
    result.squares += *sum++;
    for (std::size_t i = 0; i < n; ++i) {
      result.jtr[i] += *sum++;
      for (std::size_t j = 0; j <= i; ++j) result.jtj(j, i) = result.jtj(i, j) += *sum++;
    }
  };
  with_filler<1>(problem, [&](const auto& fill) {
    const auto piece = [&](std::size_t k, const auto& scratch) { work(fill, Tile::at(k, problem.count()), scratch); };
    each_piece<T, Kept<Scratch>>(threads, Tile::count(problem.count()), piece, add);
  });
}

}  // namespace FLUXION_DETAIL

/// The residuals f(parameters, datum) of all the data, one datum's after another's, and their Jacobian, stored by
/// columns. An earlier result to refill and Threads may follow.
template <class F, Point P, Indexed Data, class... Options>
decltype(auto) stacked_jacobian(F&& f, const P& parameters, const Data& data, Options&&... options) {
  const detail::Shared<P> shared{&parameters};
  const detail::Problem problem(f, shared, data, static_cast<std::size_t>(std::size(data)));
  using T = typename decltype(problem)::T;
  const auto fill = [&](auto& result, auto threads) {
    result.value.resize(problem.count() * problem.outputs());
    result.jacobian.resize(result.value.size(), problem.inputs());
    const auto layout =
        detail::stacked(result.value.data(), result.jacobian.data(), {0, problem.count()}, problem.outputs());
    detail::fill_tiles<1>(problem, layout, threads);
  };
  return detail::with_options<JacobianResult<Vector<T>, Matrix<T, dynamic, dynamic, Order::by_columns>>>(fill,
                                                                                                         options...);
}

/// The same, summed into the normal equations without being stored.
template <class F, Point P, Indexed Data, class... Options>
decltype(auto) normal_equations(F&& f, const P& parameters, const Data& data, Options&&... options) {
  const detail::Shared<P> shared{&parameters};
  const detail::Problem problem(f, shared, data, static_cast<std::size_t>(std::size(data)));
  const auto fill = [&](auto& result, auto threads) { detail::sum_normal_equations(problem, result, threads); };
  return detail::with_options<NormalEquations<typename decltype(problem)::T>>(fill, options...);
}

}  // namespace fluxion
