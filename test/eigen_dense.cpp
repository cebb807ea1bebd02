#include "support/matrices.hpp"

using test::moving_matrix;
using test::same;
using test::same_matrix;
using test::times;

namespace {

template <class Move> void check_triangular(Move& move) {
  using M = Eigen::MatrixX<typename Move::Number>;
  for (const Eigen::Index n : {3, 33}) {
    const M a = moving_matrix(move, n, n, 0.1);
    const M b = moving_matrix(move, n, n, 0.0);
    const M lower = a.template triangularView<Eigen::Lower>();
    const M unit = a.template triangularView<Eigen::UnitUpper>();
    CHECK(same_matrix(times(lower, M(a.template triangularView<Eigen::Lower>().solve(b))), b));
    CHECK(same_matrix(times(lower, M(a.template triangularView<Eigen::Lower>().solve(b.col(1)))), b.col(1)));
    if (n > 3) continue;
    CHECK(same_matrix(
        times(M(a.template triangularView<Eigen::UnitUpper>().template solve<Eigen::OnTheRight>(b)), unit), b));
    CHECK(same_matrix(M(a.template triangularView<Eigen::UnitUpper>() * b), times(unit, b)));
  }
}

template <class Move> void check_factors(Move& move, double coupling) {
  using M = Eigen::MatrixX<typename Move::Number>;
  const M a = test::symmetric(moving_matrix(move, 4, 4, coupling, 0));
  const M b = moving_matrix(move, 4, 1, 0.0);
  CHECK(same_matrix(times(a, M(a.inverse())), M::Identity(4, 4)));
  CHECK(same_matrix(times(a, M(a.fullPivLu().solve(b))), b));
  CHECK(same_matrix(times(a, a.ldlt().solve(b)), b));

  const M l = a.llt().matrixL();
  CHECK(same_matrix(times(l, l.transpose()), a));
  CHECK(same(a.ldlt().vectorD().prod(), a.determinant()));

  const M skew = moving_matrix(move, 4, 4, 9 * coupling);
  const Eigen::PartialPivLU<M> lu(skew);
  const M lower = lu.matrixLU().template triangularView<Eigen::UnitLower>();
  CHECK(
      same_matrix(times(lower, M(lu.matrixLU().template triangularView<Eigen::Upper>())), M(lu.permutationP() * skew)));
  CHECK(same_matrix(times(skew.transpose(), lu.transpose().solve(b)), b));
}

template <class Move> void check_least_squares(Move& move, double coupling) {
  using M = Eigen::MatrixX<typename Move::Number>;
  const M a = moving_matrix(move, 5, 3, 9 * coupling);
  const M b = moving_matrix(move, 5, 1, coupling);
  const Eigen::ColPivHouseholderQR<M> by_columns(a);
  const Eigen::FullPivHouseholderQR<M> fully(a);
  const Eigen::JacobiSVD<M> svd(a, Eigen::ComputeThinU | Eigen::ComputeThinV);
  for (const M& x : {a.householderQr().solve(b), by_columns.solve(b), fully.solve(b), svd.solve(b)}) {
    CHECK(same_matrix(times(a.transpose(), times(a, x)), times(a.transpose(), b)));
  }

  const auto r = [](const auto& qr) { return M(qr.matrixQR().template triangularView<Eigen::Upper>()); };
  CHECK(same_matrix(times(M(by_columns.householderQ()), r(by_columns)), M(a * by_columns.colsPermutation())));
  CHECK(same_matrix(times(fully.matrixQ(), r(fully)), M(a * fully.colsPermutation())));
  CHECK(test::orthonormal(fully.matrixQ()));

  const M c = moving_matrix(move, 3, 1, 1.0);
  const M least_norm = times(a, times(a.transpose(), a).llt().solve(c));
  CHECK(
      same_matrix(Eigen::JacobiSVD<M>(a.transpose(), Eigen::ComputeThinU | Eigen::ComputeThinV).solve(c), least_norm));
  CHECK(same_matrix(by_columns.transpose().solve(c), least_norm));
}

template <class Move> void check_determinants(Move& move) {
  using X = typename Move::Number;
  for (Eigen::Index rank = 0; rank <= 4; ++rank) {
    Eigen::MatrixX<X> a = moving_matrix(move, 4, 4, 0.0, 0);
    a.diagonal().array() -= 3;
    a += Eigen::MatrixXd::NullaryExpr(4, 4, [&](Eigen::Index i, Eigen::Index j) {
      return std::pow(static_cast<double>(1 + i), static_cast<double>(j % std::max<Eigen::Index>(rank, 1))) *
             (rank == 0 ? 0 : 0.3);
    });
    CHECK(same(a.determinant(), Eigen::Matrix4<X>(a).determinant(), 10));  // Fixed sizes expand by minors.
    CHECK(same(a.fullPivLu().determinant(), Eigen::Matrix4<X>(a).determinant(), 10));
  }
}

template <class Move> void check_geometry(Move& move) {
  using X = typename Move::Number;
  const Eigen::Vector3<X> p(move(0), move(0), move(2));
  const X length = sqrt(p(0) * p(0) + p(1) * p(1) + p(2) * p(2));
  CHECK((same(p.norm(), length) && same(p.stableNorm(), length) &&
         same(p.dot(Eigen::Vector3d(1, 0, 2)), p(0) + 2 * p(2))));

  CHECK((same(p.blueNorm(), length) && same(p.hypotNorm(), length)));

  Eigen::Vector3<X> reflected = p.reverse();
  Eigen::Vector2<X> essential;
  X tau;
  X beta;
  X workspace;
  reflected.makeHouseholder(essential, tau, beta);
  reflected.applyHouseholderOnTheLeft(essential, tau, &workspace);
  CHECK((same(beta, -length) && same_matrix(reflected, Eigen::Vector3<X>(-length, 0, 0))));

  const Eigen::Quaternion<X> turn = Eigen::Quaternion<X>(X(1), move(0), move(0), move(0)).normalized();
  CHECK(same_matrix(Eigen::Quaternion<X>(turn.toRotationMatrix()).coeffs(), turn.coeffs()));
  CHECK(same(Eigen::Vector3<X>(turn * p).norm(), length));
}

}  // namespace

TEST_CASE("dense algorithms to second order, at ordinary, diagonal and zero-valued inputs") {
  test::in_nested_drivers<double>([](auto move) {
    test::check_products(move);
    test::check_square_solves(move);
    test::check_eigenpairs(move);
    test::check_singular_triplets(move);
    check_triangular(move);
    check_determinants(move);
    check_geometry(move);
    for (const double coupling : test::couplings) {
      check_factors(move, coupling);
      check_least_squares(move, coupling);
    }
  });
}
