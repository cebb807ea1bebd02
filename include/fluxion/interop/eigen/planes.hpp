// Matrices of numbers as plain matrices, one for each part. The one mechanism of this folder is built on them: let
// Eigen work on the primals, then solve the defining equation for the derivatives.
#pragma once

#include <vector>

#include "taped.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class T, class M, int Rows = M::RowsAtCompileTime, int Columns = M::ColsAtCompileTime>
using Like = Eigen::Matrix<T, Rows, Columns>;

template <class M> using PlainOf = Like<Scalar<typename M::Scalar>, M>;

template <class M> auto plane(const M& matrix, std::size_t part) {
  using X = typename M::Scalar;
  return matrix.unaryExpr([part](const X& x) -> Scalar<X> { return Parts<X>::get(x, part); });
}

template <class M> PlainOf<M> primals(const M& matrix) { return plane(matrix, 0); }

template <class M> typename M::PlainObject variations(const M& matrix) {
  return matrix.unaryExpr([](const typename M::Scalar& x) { return variation(x); });
}

// The parts from `First` on, side by side in one plain matrix.
template <std::size_t First, class M> auto planes(const M& matrix) {
  using X = typename M::Scalar;
  constexpr auto count = static_cast<int>(Parts<X>::count - First);
  constexpr bool small = M::SizeAtCompileTime != Eigen::Dynamic && count <= 64 &&
                         fits_stack<Scalar<X>, static_cast<std::size_t>(M::SizeAtCompileTime) * Parts<X>::count>;
  Like<Scalar<X>, M, M::RowsAtCompileTime, small ? M::ColsAtCompileTime * count : Eigen::Dynamic> result(
      matrix.rows(), matrix.cols() * count);
  for (Eigen::Index j = 0; j < matrix.cols(); ++j) {
    for (Eigen::Index i = 0; i < matrix.rows(); ++i) {
      const X& x = matrix.coeff(i, j);
      FLUXION_UNROLL
      for (int k = 0; k < count; ++k)
        result.coeffRef(i, j + k * matrix.cols()) = Parts<X>::get(x, First + static_cast<std::size_t>(k));
    }
  }
  return result;
}

// The reverse of `planes`, as an expression. The parts before `First` are zero.
template <class X, std::size_t First, class P> auto from_planes(const P& planes) {
  const Eigen::Index columns = planes.cols() / static_cast<Eigen::Index>(Parts<X>::count - First);
  return Eigen::MatrixX<X>::NullaryExpr(planes.rows(), columns, [=, &planes](Eigen::Index i, Eigen::Index j) {
    return Parts<X>::make([&](std::size_t part) FLUXION_INLINE_LAMBDA {
      return part < First ? Scalar<X>(0) : planes.coeff(i, j + static_cast<Eigen::Index>(part - First) * columns);
    });
  });
}

// Applies a plain linear map to the derivatives of each column. One that is zero stays so, even if the map is singular.
template <class Result, class Map, class M> Result map_derivatives(const Map& map, const M& matrix) {
  const auto given = planes<1>(matrix);
  const auto moves = [&](Eigen::Index j) { return !(given.col(j).array() == 0).all(); };
  typename decltype(map(given))::PlainObject mapped;
  if constexpr (decltype(given)::ColsAtCompileTime == Eigen::Dynamic) {
    std::vector<Eigen::Index> moving;
    for (Eigen::Index j = 0; j < given.cols(); ++j) {
      if (moves(j)) moving.push_back(j);
    }
    const auto count = static_cast<Eigen::Index>(moving.size());
    auto chosen = decltype(given)::Zero(given.rows(), count > 0 ? count : 1).eval();  // Eigen's solvers need a column.
    chosen.leftCols(count) = given(Eigen::seqN(0, given.rows()), moving);
    const auto images = map(chosen).eval();
    mapped.setZero(images.rows(), given.cols());
    mapped(Eigen::seqN(0, images.rows()), moving) = images.leftCols(count);
  } else {
    mapped = map(given);
    for (Eigen::Index j = 0; j < given.cols(); ++j) {
      if (!moves(j)) mapped.col(j).setZero();
    }
  }
  return from_planes<typename M::Scalar, 1>(mapped);
}

// The same for a map that comes with its transpose and the number of rows of its image, and so can go on a tape.
template <class Result, class Map, class Transposed, class M>
Result map_derivatives(const Map& map, const Transposed& transposed, Eigen::Index rows, const M& matrix) {
  if constexpr (is_taped<typename M::Scalar>) {
    if (Algebra<typename M::Scalar>::Tape::current() != nullptr) return taped_map(map, transposed, matrix, rows);
  }
  return map_derivatives<Result>(map, matrix);
}

// Gives `primal`, the solution for the primals, its derivatives. `correction(x)` is the derivative part of a Newton
// step with the plain matrix, and each such step makes one more order right.
template <class Result, class P, class Correction> Result refined(const P& primal, const Correction& correction) {
  using X = typename Result::Scalar;
  Result x = primal.template cast<X>();
  for (int step = 0; step < Parts<X>::order; ++step) x += correction(x);
  return x;
}

// The solution of a x = b, where `solve` applies the inverse of a's primals to a plain matrix.
template <class Result, class A, class Solve, class SolveTransposed, class B>
Result solved(const A& a, const Solve& solve, const SolveTransposed& solve_transposed, const B& b) {
  const auto correction = [&](const Result& x) {
    return map_derivatives<Result>(solve, solve_transposed, a.cols(), (b - a * x).eval());
  };
  return refined<Result>(solve(primals(b)).eval(), correction);
}

}  // namespace fluxion::FLUXION_DETAIL
