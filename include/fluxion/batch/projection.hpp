// The nearest symmetric matrix with no eigenvalue below a bound, by Jacobi's method of rotations.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "fluxion/core/attributes.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class T, std::size_t N> using Square = std::array<std::array<T, N>, N>;

// Makes `a` diagonal, and returns its eigenvectors as rows.
template <class T, std::size_t N> Square<T, N> diagonalize(Square<T, N>& a) {
  using std::abs, std::sqrt;
  Square<T, N> vectors{};
  T largest = 0;
  for (std::size_t i = 0; i < N; ++i) {
    vectors[i][i] = 1;
    for (const T& entry : a[i]) largest = std::max<T>(largest, abs(entry));
  }
  const auto rotate = [](T& x, T& y, const T& c, const T& s) { y = s * std::exchange(x, T(c * x - s * y)) + c * y; };
  const T negligible = largest * std::numeric_limits<T>::epsilon();
  // It converges quadratically, so this limit only ends the work on a matrix that is not finite.
  bool has_turned = true;
  for (int sweep = 0; sweep < 64 && std::exchange(has_turned, false); ++sweep) {
    for (std::size_t p = 0; p < N; ++p) {
      for (std::size_t q = p + 1; q < N; ++q) {
        if (!(abs(a[p][q]) > negligible)) continue;
        has_turned = true;
        const T cotangent = (a[q][q] - a[p][p]) / (2 * a[p][q]);  // Of twice the angle.
        const T tangent = (cotangent < 0 ? -1 : 1) / (abs(cotangent) + sqrt(cotangent * cotangent + 1));
        const T c = 1 / sqrt(tangent * tangent + 1);
        const T s = tangent * c;
        for (std::size_t k = 0; k < N; ++k) rotate(a[p][k], a[q][k], c, s), rotate(vectors[p][k], vectors[q][k], c, s);
        for (std::size_t k = 0; k < N; ++k) rotate(a[k][p], a[k][q], c, s);
        a[p][q] = a[q][p] = 0;
      }
    }
  }
  return vectors;
}

// It only adds to the matrix, so one that needs no change keeps its bits.
template <class T, std::size_t N> void raise_eigenvalues(Square<T, N>& matrix, const T& least) {
  Square<T, N> diagonal = matrix;
  const Square<T, N> vectors = diagonalize(diagonal);
  for (std::size_t k = 0; k < N; ++k) {
    const T lack = least - diagonal[k][k];
    for (std::size_t i = 0; lack > 0 && i < N; ++i) {
      for (std::size_t j = 0; j < N; ++j) matrix[i][j] += lack * vectors[k][i] * vectors[k][j];
    }
  }
}

}  // namespace fluxion::FLUXION_DETAIL
