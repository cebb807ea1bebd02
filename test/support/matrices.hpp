// Checks of Eigen's algorithms by their defining equations, multiplied out entry by entry.
#pragma once

#include <fluxion/eigen.hpp>

#include "moving.hpp"

namespace test {

template <class A, class B> auto times(const A& a, const B& b) {
  using X = fluxion::Common<typename A::Scalar, typename B::Scalar>;
  Eigen::MatrixX<X> c = Eigen::MatrixX<X>::Zero(a.rows(), b.cols());
  for (Eigen::Index i = 0; i < c.size(); ++i) {
    for (Eigen::Index k = 0; k < a.cols(); ++k) c(i) += a(i % c.rows(), k) * b(k, i / c.rows());
  }
  return c;
}

template <class A, class B> bool same_matrix(const A& got, const B& want, double slack = 1) {
  if (got.rows() != want.rows() || got.cols() != want.cols()) return false;
  for (Eigen::Index i = 0; i < got.size(); ++i) {
    if (!same(got(i % got.rows(), i / got.rows()), want(i % got.rows(), i / got.rows()), slack)) return false;
  }
  return true;
}

template <class Q> bool orthonormal(const Q& q) {
  return same_matrix(times(q.transpose(), q), Eigen::MatrixXd::Identity(q.cols(), q.cols()));
}

// The diagonal is 3, 3 + `spread`, ...; the rest has the size `coupling`.
template <class Move>
auto moving_matrix(Move& move, Eigen::Index rows, Eigen::Index columns, double coupling, double spread = 2) {
  Eigen::MatrixX<typename Move::Number> a(rows, columns);
  for (Eigen::Index i = 0; i < rows; ++i) {
    for (Eigen::Index j = 0; j < columns; ++j) {
      a(i, j) =
          move(i == j ? 3 + spread * static_cast<double>(i) : coupling * std::sin(static_cast<double>(1 + i + 3 * j)));
    }
  }
  return a;
}

template <class M> M symmetric(const M& a) { return (a + a.transpose()) / 2; }

// Ordinary, nearly diagonal and diagonal.
inline constexpr std::array couplings{0.7, 1e-12, 0.0};

template <class Move> void check_products(Move& move) {
  using M = Eigen::MatrixX<typename Move::Number>;
  for (const Eigen::Index n : {3, 25}) {
    const M a = moving_matrix(move, n, n + 1, 0.7);
    const M b = moving_matrix(move, n + 1, n + 2, 0.0);
    const auto plain = fluxion::detail::primals(a);
    const auto one = move(1);
    CHECK(same_matrix(M(a * b), times(a, b)));
    CHECK(same_matrix(M(plain * b), times(plain, b)));
    CHECK(same_matrix(M((one * a) * plain.row(0).transpose()), times(M(one * a), plain.row(0).transpose())));
  }
}

template <class Move> void check_square_solves(Move& move) {
  using M = Eigen::MatrixX<typename Move::Number>;
  for (const double coupling : couplings) {
    const M a = symmetric(moving_matrix(move, 4, 4, coupling));
    const M b = moving_matrix(move, 4, 2, 0.0);
    CHECK(same_matrix(times(a, a.partialPivLu().solve(b)), b));
    CHECK(same_matrix(times(a, a.llt().solve(b)), b));
    CHECK(same_matrix(times(a, a.householderQr().solve(b)), b));
  }
}

template <class Move> void check_eigenpairs(Move& move) {
  using M = Eigen::MatrixX<typename Move::Number>;
  for (const double coupling : couplings) {
    const M a = symmetric(moving_matrix(move, 4, 4, coupling));
    const Eigen::SelfAdjointEigenSolver<M> solver(a);
    CHECK(same_matrix(times(a, solver.eigenvectors()),
                      times(solver.eigenvectors(), M(solver.eigenvalues().asDiagonal()))));
    CHECK(orthonormal(solver.eigenvectors()));
  }
}

template <class Move> void check_singular_triplets(Move& move) {
  using M = Eigen::MatrixX<typename Move::Number>;
  for (const double coupling : couplings) {
    for (const auto& [rows, columns] : {std::pair{3, 3}, {5, 3}, {2, 4}}) {
      for (const int options : {Eigen::ComputeThinU | Eigen::ComputeThinV, Eigen::ComputeFullU | Eigen::ComputeFullV}) {
        const M a = moving_matrix(move, rows, columns, coupling);
        const Eigen::JacobiSVD<M> svd(a, static_cast<unsigned>(options));
        M sigma = M::Zero(svd.matrixU().cols(), svd.matrixV().cols());
        sigma.diagonal() = svd.singularValues();
        CHECK(same_matrix(times(times(svd.matrixU(), sigma), svd.matrixV().transpose()), a));
        CHECK((orthonormal(svd.matrixU()) && orthonormal(svd.matrixV())));
      }
    }
  }
}

}  // namespace test
