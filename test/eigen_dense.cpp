#include <numbers>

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

// A solver that drops columns or singular values solves with what is left.
template <class Move> void check_truncated_solves(Move& move) {
  using M = Eigen::MatrixX<typename Move::Number>;
  const M b = moving_matrix(move, 4, 1, 1.0);
  const M c = moving_matrix(move, 3, 1, 1.0);

  // From known factors, with the singular values 3, 3, 1 and 1, 1, 3 on either side of the cut.
  const M u = M(moving_matrix(move, 4, 4, 2.0).householderQr().householderQ()).leftCols(3);
  const M v = moving_matrix(move, 3, 3, 2.0).householderQr().householderQ();
  for (const Eigen::Index rank : {1, 2}) {
    M middle = moving_matrix(move, 3, 3, 0.0, 0);
    middle.topRightCorner(rank, 3 - rank).setZero();
    middle.bottomRows(3 - rank) /= 3;
    middle.bottomLeftCorner(3 - rank, rank).setZero();
    const M a = u * middle * v.transpose();
    const M inverse =
        v.leftCols(rank) * M(M(middle.topLeftCorner(rank, rank)).inverse()) * u.leftCols(rank).transpose();
    Eigen::JacobiSVD<M> svd;
    svd.setThreshold(0.6).compute(a, Eigen::ComputeThinU | Eigen::ComputeThinV);
    CHECK((same_matrix(svd.solve(b), times(inverse, b)) &&
           same_matrix(svd.transpose().solve(c), times(inverse.transpose(), c))));
    CHECK(same_matrix(svd.compute(M(a.transpose())).solve(c), times(inverse.transpose(), c)));
  }

  // The basic solution uses the columns that were pivots.
  const M wide = moving_matrix(move, 3, 4, 2.0);
  const auto check_basic = [&](const auto& qr, const M& order, Eigen::Index rank) {
    const M used = wide * order.leftCols(rank);
    const M inverse = order.leftCols(rank) * M(M(used.transpose() * used).inverse()) * used.transpose();
    CHECK((same_matrix(qr.solve(c), times(inverse, c)) &&
           same_matrix(qr.transpose().solve(b), times(inverse.transpose(), b))));
  };
  check_basic(wide.householderQr(), M::Identity(4, 4), 3);
  const Eigen::ColPivHouseholderQR<M> by_columns(wide);
  check_basic(by_columns, by_columns.colsPermutation(), 3);
  Eigen::FullPivHouseholderQR<M> fully(wide);
  CHECK(fully.setThreshold(0.5).rank() == 2);
  check_basic(fully, fully.colsPermutation(), 2);
}

template <class Move> void check_members(Move& move) {
  using X = typename Move::Number;
  using M = Eigen::MatrixX<X>;
  const M a = test::symmetric(moving_matrix(move, 3, 3, 0.7));

  Eigen::FullPivLU<M> lu(a);
  const X zero = move(0);
  CHECK(same(lu.setThreshold(1e-9).compute(M{{X(1), X(1)}, {X(1), 1 + zero}}).determinant(), zero));
  const M nothing = moving_matrix(move, 3, 3, 0.0, 0) - 3 * M::Identity(3, 3);
  CHECK(same_matrix(lu.compute(nothing).reconstructedMatrix(), nothing));

  Eigen::LDLT<M> ldlt(M::Identity(2, 2));
  ldlt.setZero();
  for (Eigen::Index j = 0; j < 3; ++j) ldlt.rankUpdate(a.col(j));
  CHECK(same_matrix(times(times(a, a), ldlt.adjoint().solve(a)), a));

  const Eigen::FullPivHouseholderQR<M> qr(a);
  CHECK((same(qr.maxPivot(), a.col(2).norm()) && qr.rowsTranspositions()(0) == 2));

  // In the 1-norm, the condition number of a diagonal matrix is the ratio of its extremes.
  const M diagonal = a.diagonal().asDiagonal();
  CHECK((same(diagonal.llt().rcond(), a(0, 0) / a(2, 2)) && same(diagonal.partialPivLu().rcond(), a(0, 0) / a(2, 2))));

  // The eigenvalues of [[p, q], [q, p]] are p - q and p + q.
  const X p = move(1);
  const X q = move(2);
  Eigen::SelfAdjointEigenSolver<M> eigen;
  eigen.computeFromTridiagonal(Eigen::VectorX<X>::Constant(2, p), Eigen::VectorX<X>::Constant(1, q));
  CHECK(same_matrix(eigen.eigenvalues(), Eigen::Vector2<X>(p - q, p + q)));
}

// Whether every part of `got` is NaN or within 1e-7 of that of `want`, and none below the order `lost` is NaN.
template <class A, class B> bool right_or_nan(const A& got, const B& want, int lost) {
  using Parts = fluxion::detail::Parts<typename A::Scalar>;
  for (Eigen::Index k = 0; k < got.size(); ++k) {
    for (std::size_t part = 0; part < Parts::count; ++part) {
      const double size = 1 + test::largest_part(want(k));
      const double error = std::abs(Parts::get(got(k), part) - Parts::get(want(k), part));
      if (std::isnan(error) ? Parts::degree(part) < lost : error > 1e-7 * size) return false;
    }
  }
  return true;
}

template <class Move> void check_narrow_gaps(Move& move) {
  using M = Eigen::MatrixX<typename Move::Number>;
  for (int tenths = 10; tenths < 180; tenths += 2) {
    const double digits = tenths / 10.0;
    const double gap = std::pow(10.0, -digits);
    INFO("a gap of ", gap);
    M stretch = test::symmetric(moving_matrix(move, 3, 3, gap, gap));
    stretch(2, 2) += 3 * gap;  // So that one gap closes before the other.
    const M rotation = moving_matrix(move, 3, 3, 2.0).householderQr().householderQ();
    const int values_lost = digits <= 6 ? 3 : 2;
    const int vectors_lost = digits <= 2 ? 3 : values_lost - 1;

    const Eigen::JacobiSVD<M> svd(M(rotation * stretch), Eigen::ComputeFullU | Eigen::ComputeFullV);
    CHECK(right_or_nan(times(svd.matrixU(), svd.matrixV().transpose()), rotation, vectors_lost));
    const Eigen::SelfAdjointEigenSolver<M> eigen(stretch);
    const M scaled = eigen.eigenvectors() * eigen.eigenvalues().asDiagonal();
    CHECK(right_or_nan(times(scaled, eigen.eigenvectors().transpose()), stretch, vectors_lost));

    const M determinants{{svd.singularValues().prod(), eigen.eigenvalues().prod()}};
    CHECK(right_or_nan(determinants, M::Constant(1, 2, stretch.determinant()), values_lost));
  }
}

// A zero vector that moves has no direction to differentiate. The values are those of plain numbers.
template <class Move> void check_zero_vectors(Move& move) {
  using X = typename Move::Number;
  using V = Eigen::Vector3<X>;
  const V zero(X(0), move(0), X(0));
  for (const V& unit : {zero.normalized(), zero.stableNormalized()})
    CHECK((unit.isZero(0) && std::isnan(unit(1).tangent(0).primal())));
  CHECK(same_matrix(V::Zero().normalized(), V::Zero()));

  Eigen::AngleAxis<X> turn(Eigen::Quaternion<X>(X(1), zero(0), zero(1), zero(2)));
  CHECK((turn.angle() == 0 && turn.axis() == V::UnitX() &&
         std::isnan(turn.toRotationMatrix()(0, 2).tangent(0).primal())));
  CHECK((turn.angle().tangent(0).primal() == 0 && std::isnan(turn.angle().tangent(0).tangent())));
  turn = Eigen::Quaternion<X>::Identity();
  CHECK(same_matrix(turn.matrix(), Eigen::Matrix3d::Identity()));

  for (const double w : {0.4, -0.4}) {
    const auto q = Eigen::Quaternion<X>(move(w), move(1), move(0), move(-2)).normalized();
    turn = q;
    CHECK((same_matrix(turn.matrix(), q.matrix()) && turn.angle() < std::numbers::pi));
    CHECK(same_matrix((turn.inverse() * q).vec(), V::Zero()));
  }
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
    check_zero_vectors(move);
    check_truncated_solves(move);
    check_members(move);
    check_narrow_gaps(move);
    for (const double coupling : test::couplings) {
      check_factors(move, coupling);
      check_least_squares(move, coupling);
    }
  });
}
