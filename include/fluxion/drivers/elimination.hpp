// Gaussian elimination with row exchanges. The core has no linear algebra library to call.
#pragma once

#include <cmath>
#include <utility>

#include "fluxion/numbers/planes.hpp"
#include "matrix.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class S> class Elimination {
 public:
  explicit Elimination(Matrix<S> matrix) : lu_(std::move(matrix)), pivots_(lu_.rows()) {
    using std::abs;
    const std::size_t n = lu_.rows();
    for (std::size_t k = 0; k < n; ++k) {
      pivots_[k] = k;
      for (std::size_t i = k + 1; i < n; ++i) pivots_[k] = abs(lu_(i, k)) > abs(lu_(pivots_[k], k)) ? i : pivots_[k];
      for (std::size_t j = 0; j < n; ++j) std::swap(lu_(k, j), lu_(pivots_[k], j));
      for (std::size_t i = k + 1; i < n; ++i) {
        if (lu_(i, k) == 0) continue;
        lu_(i, k) /= lu_(k, k);
        for (std::size_t j = k + 1; j < n; ++j) lu_(i, j) -= lu_(i, k) * lu_(k, j);
      }
    }
  }

  template <class X> void solve(std::vector<X>& b) const {
    const std::size_t n = b.size();
    for (std::size_t k = 0; k < n; ++k) std::swap(b[k], b[pivots_[k]]);
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < i; ++j) b[i] -= lu_(i, j) * b[j];
    }
    for (std::size_t i = n; i-- > 0;) {
      for (std::size_t j = i + 1; j < n; ++j) b[i] -= lu_(i, j) * b[j];
      b[i] = variation(X(b[i] / lu_(i, i)));
    }
  }

 private:
  Matrix<S> lu_;
  std::vector<std::size_t> pivots_;
};

}  // namespace fluxion::FLUXION_DETAIL
