#include "support/matrices.hpp"

using fluxion::Dual;
using test::near;

namespace {

using X = Dual<float, 2>;
using M = Eigen::MatrixX<X>;

// `primal`, moving by `first` in direction 0 and by `second` in direction 1.
M moving(const Eigen::MatrixXf& primal, const Eigen::MatrixXf& first, const Eigen::MatrixXf& second) {
  return primal + X::variable(0, 0) * first + X::variable(0, 1) * second;
}

}  // namespace

TEST_CASE("dense algorithms in float") {
  test::Mover<X> move({X::variable(0, 0), X::variable(0, 1)});
  test::check_products(move);
  test::check_square_solves(move);
  test::check_eigenpairs(move);
  test::check_singular_triplets(move);
}

TEST_CASE("a repeated value has derivatives only where it does not split") {
  const Eigen::MatrixXf primal = Eigen::Vector3f(1, 1, 4).asDiagonal();
  const Eigen::MatrixXf keeps{{2, 0, 3}, {0, 2, 0}, {3, 0, 0}};
  const Eigen::MatrixXf splits{{1, 2, 0}, {2, 1, 0}, {0, 0, 5}};
  const M a = moving(primal, keeps, splits);

  const Eigen::SelfAdjointEigenSolver<M> eigen(a);
  CHECK(test::same(eigen.eigenvalues()(0), X(1, {2, -1})));
  CHECK(eigen.eigenvalues()(1).tangent(1) == near(3, 1e-6));
  CHECK((std::isfinite(eigen.eigenvectors()(0, 0).tangent(0)) && std::isnan(eigen.eigenvectors()(0, 0).tangent(1))));
  CHECK(std::abs(eigen.eigenvectors()(0, 2).tangent(0)) == near(1, 1e-6));
  CHECK(eigen.eigenvectors()(0, 2).tangent(1) == 0);
  CHECK(test::same_matrix(test::times(eigen.operatorSqrt(), eigen.operatorSqrt()), a));

  const Eigen::JacobiSVD<M> svd(a, Eigen::ComputeFullU | Eigen::ComputeFullV);
  CHECK(svd.singularValues()(1).tangent(1) == near(3, 1e-6));
  CHECK(svd.singularValues().sum().tangent(1) == near(7, 1e-6));
  CHECK((std::isfinite(svd.matrixU()(0, 1).tangent(0)) && std::isnan(svd.matrixV()(0, 1).tangent(1))));
}

TEST_CASE("the null vector of a tall matrix has derivatives, though its singular value has none") {
  const Eigen::MatrixXf primal{{2, 0}, {0, 0}, {0, 0}};
  const Eigen::JacobiSVD<M> svd(
      moving(primal, Eigen::MatrixXf{{0, 1}, {0, 0}, {0, 0}}, Eigen::MatrixXf{{0, 1}, {0, 0}, {0, 1}}),
      Eigen::ComputeThinV);
  const Eigen::Vector2<X> null = svd.matrixV().col(1) / svd.matrixV()(1, 1);
  CHECK(null(0).tangents() == std::array{-0.5F, -0.5F});
  CHECK((svd.singularValues()(1).tangent(0) == 0 && std::isnan(svd.singularValues()(1).tangent(1))));
}

TEST_CASE("large products and solves, which run on planes") {
  test::Mover<X> move({X::variable(0, 0), X::variable(0, 1)});
  const M a = test::moving_matrix(move, 130, 130, 0.01, 0.01);
  const M b = test::moving_matrix(move, 130, 130, 0.02, 0.0);
  CHECK(test::same_matrix(M(a * b), test::times(a, b)));
  CHECK(test::same_matrix(M(a * b.col(0)), test::times(a, b.col(0))));
  CHECK(test::same_matrix(test::times(a, a.partialPivLu().solve(b.col(0))), b.col(0)));
  CHECK(test::same_matrix(
      test::times(M(a.triangularView<Eigen::Lower>()), M(a.triangularView<Eigen::Lower>().solve(b))), b));
}

TEST_CASE("small solves, which eliminate on the duals") {
  test::Mover<X> move({X::variable(0, 0), X::variable(0, 1)});
  const auto check = [&]<class Square>(const Square& a) {
    const Square exchanged = a.colwise().reverse();
    const M b = test::moving_matrix(move, a.rows(), 2, 0.0);
    CHECK(test::same_matrix(test::times(exchanged, exchanged.partialPivLu().solve(b)), b));
    CHECK(test::same_matrix(test::times(a, a.llt().solve(b)), b));
    CHECK(test::same_matrix(test::times(-a, (-a).ldlt().solve(b)), b));
    CHECK((a.llt().info() == Eigen::Success && (-a).llt().info() == Eigen::NumericalIssue && a.ldlt().isPositive()));
    CHECK(test::same_matrix(test::times(exchanged.transpose(), exchanged.partialPivLu().transpose().solve(b)), b));
  };
  check(Eigen::Matrix3<X>(test::symmetric(test::moving_matrix(move, 3, 3, 0.0))));
  for (const Eigen::Index n : {1, 2, 10, 11}) check(test::symmetric(test::moving_matrix(move, n, n, 0.7)));
}

TEST_CASE("the signs of a QR's factors do not depend on what moves") {
  const M still = Eigen::MatrixXf::Identity(2, 2).cast<X>();
  const M moved = still + X::variable(0, 0) * M::Ones(2, 2);
  CHECK(still.householderQr().matrixQR() == moved.householderQr().matrixQR());
}

TEST_CASE("a zero tangent survives an infinite entry in a product, and a singular matrix in a solve") {
  for (const Eigen::Index n : {3, 130}) {
    M a = M::Ones(n, n);
    const Eigen::VectorX<X> b = Eigen::VectorX<X>::Unit(n, 0) * X::variable(1, 0);
    CHECK(a.partialPivLu().solve(b)(0).tangent(1) == 0);
    a(0, 0) = test::inf;
    CHECK(fluxion::is_constant(M(a * a)(0, 0)));
    CHECK(M(a * (X::variable(1, 0) * M::Ones(n, n)))(0, 0).tangent(1) == 0);
  }
}

TEST_CASE("the determinant of a singular complex matrix") {
  using Z = std::complex<X>;
  const Z t(X::variable(0, 0));
  const Eigen::MatrixX<Z> a{{t, Z(0, 1)}, {t * X(3), Z(2, 0)}};  // Its determinant is (2 - 3i) t.
  CHECK((a.determinant().real().tangent(0) == 2 && a.determinant().imag().tangent(0) == -3));
  const Eigen::MatrixX<Z> b = a + Eigen::MatrixX<Z>::Identity(2, 2);
  CHECK(test::same(Eigen::MatrixX<Z>(b * b.inverse())(1, 1).real(), X(1)));
}

TEST_CASE("full pivoting gives an inverse, a kernel and an image") {
  const X t = X::variable(2, 0);
  const M flat{{t, 2 * t}, {X(1), X(2)}};
  const Eigen::FullPivLU<M> lu(flat);
  const auto image = lu.image(flat);
  CHECK((lu.rank() == 1 && test::same_matrix(M(image), flat.col(1))));
  CHECK(test::same_matrix(test::times(flat, M(lu.kernel())), M::Zero(2, 1)));
  const M full = flat + M::Identity(2, 2);
  CHECK(test::same_matrix(test::times(full, M(full.fullPivLu().inverse())), M::Identity(2, 2)));
}

TEST_CASE("a decomposition in place leaves its factors in the matrix") {
  test::Mover<X> move({X::variable(0, 0), X::variable(0, 1)});
  const M given = test::symmetric(test::moving_matrix(move, 3, 3, 0.7));
  M a = given;
  Eigen::LLT<Eigen::Ref<M>> cholesky(a);
  const auto product = [&] {
    return test::times(M(a.triangularView<Eigen::Lower>()), M(a.transpose().triangularView<Eigen::Upper>()));
  };
  CHECK((test::same_matrix(product(), given) && test::same(a(0, 2), given(0, 2))));
  cholesky.compute(2 * given);
  CHECK(test::same_matrix(product(), 2 * given));
  cholesky.rankUpdate(given.col(0));
  CHECK(test::same_matrix(product(), 2 * given + test::times(given.col(0), given.row(0))));

  a = given;
  const Eigen::FullPivLU<Eigen::Ref<M>> lu(a);
  CHECK(test::same(a.diagonal().prod(), given.determinant()));
  a = given;
  const Eigen::HouseholderQR<Eigen::Ref<M>> qr(a);
  CHECK(test::same_matrix(test::times(M(qr.householderQ()), M(a.triangularView<Eigen::Upper>())), given));
}

TEST_CASE("isZero and its kin see primals, while pruning keeps a zero that moves") {
  const M zero = M::Constant(2, 2, X::variable(0, 0));
  const M one = zero + M::Identity(2, 2);
  CHECK((zero.isZero(0) && zero.isDiagonal() && one.isIdentity(0) && one.isDiagonal(0) && !one.isZero(0)));
  CHECK(Eigen::Array2<X>(zero(0), zero(1)).isZero(0));
  Eigen::SparseMatrix<X> sparse = zero.sparseView(1, 0);
  sparse.prune(X(1), X(0));
  CHECK(sparse.nonZeros() == 4);
}

TEST_CASE("Eigen vectors go into the drivers, and Eigen matrices come out") {
  const Eigen::Matrix<double, 2, 3> a{{1, 2, 3}, {4, 5, 6}};
  const auto linear = [&](const auto& x) { return (a * x).eval(); };
  const auto fixed = fluxion::jacobian(linear, Eigen::Vector3d(1, 0, 0));
  static_assert(std::is_same_v<decltype(fixed.jacobian), Eigen::Matrix<double, 2, 3>>);
  CHECK((fixed.jacobian == a && fixed.value == a.col(0)));

  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(11, 1, 2);
  const auto squares = [](const auto& p) { return p.array().square(); };
  CHECK((fluxion::jacobian(squares, x).jacobian == Eigen::MatrixXd(2 * x.asDiagonal())));
  CHECK((fluxion::jvp(squares, x.head(2), x.tail(2)).derivative == 2 * x.head(2).cwiseProduct(x.tail(2))));
  CHECK((fluxion::gradient([](const auto& p) { return p.squaredNorm(); }, 3 * x).gradient == 2 * (3 * x)));
  CHECK((fluxion::gradient([](const Eigen::Vector2<X>& p) { return p.prod(); }, Eigen::Vector2f(2, 3)).gradient ==
         Eigen::Vector2f(3, 2)));
}
