// Functions of many inputs, for any number type.
#pragma once

#include <cmath>
#include <numbers>

#include "contest.hpp"

namespace bench {

using std::cos, std::exp, std::log, std::sin, std::sqrt;

// Bratu's problem on a square grid: a five-point stencil.
struct Bratu {
  static constexpr const char* name = "2-D stencil";
  template <class T> std::vector<T> operator()(const std::vector<T>& u) const {
    const auto side = static_cast<std::size_t>(std::lround(std::sqrt(u.size())));
    std::vector<T> r(u.size());
    for (std::size_t i = 0, k = 0; i < side; ++i) {
      for (std::size_t j = 0; j < side; ++j, ++k) {
        T sum = 4.0 * u[k] - 1e-3 * exp(u[k]);
        if (j > 0) sum -= u[k - 1];
        if (j + 1 < side) sum -= u[k + 1];
        if (i > 0) sum -= u[k - side];
        if (i + 1 < side) sum -= u[k + side];
        r[k] = sum;
      }
    }
    return r;
  }
};

// Broyden's tridiagonal function, on a ring.
struct Broyden {
  static constexpr const char* name = "tridiagonal";
  template <class T> std::vector<T> operator()(const std::vector<T>& x) const {
    const std::size_t n = x.size();
    std::vector<T> r(n);
    for (std::size_t i = 0; i < n; ++i) r[i] = (3.0 - 2.0 * x[i]) * x[i] - x[i == 0 ? n - 1 : i - 1] - 2.0 * x[i + 1 == n ? 0 : i + 1] + 1.0;
    return r;
  }
};

inline const Table sparse_first{"Sparse Jacobian, first call, ns per unknown", 3};
inline const Table sparse_again{"Sparse Jacobian, reused, ns per unknown", 5};

// Calls enter(function, size, row) for each sparse problem.
template <class Enter> void each_sparse_problem(const Enter& enter) {
  for (const std::size_t size : {10'000U, 1'000'000U}) {
    enter(Bratu{}, size, Bratu::name + (", " + std::to_string(size)));
    enter(Broyden{}, size, Broyden::name + (", " + std::to_string(size)));
  }
}

// Sums over each row that tell a Jacobian from another, whatever the order of its entries.
struct RowSums {
  std::vector<double> sums;
  void add(std::size_t row, std::size_t column, double value) {
    sums.resize(std::max(sums.size(), row + 1));
    sums[row] += value * static_cast<double>(1 + column % 13);
  }
};

}  // namespace bench
