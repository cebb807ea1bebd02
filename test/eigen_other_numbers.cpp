// Eigen's solvers under the number types other than Dual.
#include <fluxion/batch.hpp>
#include <fluxion/eigen.hpp>
#include <fluxion/sparse.hpp>

#include "support/check.hpp"

using test::near;

namespace {

// The first entry of the solution of [[a, 1], [1, 2]] x = (b, 0), which is 2b / (2a - 1).
template <class X> X solved(const X& a, const X& b) {
  const Eigen::Matrix2<X> matrix{{a, X(1)}, {X(1), X(2)}};
  return matrix.llt().solve(Eigen::Vector2<X>(b, X(0)))(0);
}

const auto first_pair = [](const auto& p) { return solved(p[0], p[1]); };

}  // namespace

TEST_CASE("a solve at a right-hand side of 0") {
  const std::vector x{1.0, 0.0};
  CHECK(fluxion::hessian<2>(first_pair, x).hessian(0, 1) == near(-4));
  std::vector many = x;
  many.resize(50);
  CHECK(fluxion::hessian(first_pair, many).hessian(0, 1) == near(-4));
  CHECK(fluxion::derivatives<3>(first_pair, x, std::vector{1.0, 1.0})[3] == near(48));

  const auto pairs = [](const auto& p) { return std::array{solved(p[0], p[1]), solved(p[2], p[3])}; };
  const auto sparse = fluxion::sparse_jacobian(pairs, std::vector{1.0, 0.0, 2.0, 0.0}).jacobian;
  CHECK((sparse.nonzeros() == 4 && sparse(1, 3) == near(2.0 / 3)));

  std::vector<std::vector<double>> points(100, {x.begin(), x.end()});
  points[2] = {2, 0};
  points[7] = {3, 0};
  const auto batch = fluxion::gradient_batch(first_pair, points);
  CHECK(
      (batch.gradient(0, 1) == near(2) && batch.gradient(2, 1) == near(2.0 / 3) && batch.gradient(7, 1) == near(0.4)));
}

TEST_CASE("a fixed-size least-squares solve among many inputs") {
  const auto mean = []<class X>(const std::vector<X>& x) {
    const Eigen::Vector<X, 100> ones = Eigen::Vector<X, 100>::Constant(x[0]);
    return ones.householderQr().solve(Eigen::Map<const Eigen::Vector<X, 100>>(&x[1]))(0);
  };
  const auto gradient = fluxion::gradient(mean, std::vector(101, 2.0)).gradient;
  CHECK((gradient[0] == near(-0.5) && gradient[100] == near(0.005)));
}

TEST_CASE("a Hessian at a fixed-size vector") {
  CHECK(fluxion::hessian([](const auto& x) { return x.prod(); }, Eigen::Vector4d(1, 2, 3, 4)).hessian(0, 1) == 12);
}

TEST_CASE("a driver finds the derivatives of Eigen's geometry at the identity") {
  const auto limit = [](double expected) { return near(expected, 1e-7, 1); };

  // To first order, the rotation by w takes z to z + w x z.
  const auto turned = []<class X>(const Eigen::Vector3<X>& w) -> Eigen::Vector3<X> {
    return Eigen::AngleAxis<X>(w.norm(), w.normalized()) * Eigen::Vector3<X>::UnitZ();
  };
  const Eigen::Matrix3d jacobian = fluxion::jacobian(turned, Eigen::Vector3d(0, 0, 0)).jacobian;
  CHECK((jacobian - Eigen::Matrix3d{{0, 1, 0}, {-1, 0, 0}, {0, 0, 0}}).norm() < 1e-7);

  const auto rotation_vector = []<class X>(const X& t) -> X {
    const Eigen::AngleAxis<X> turn(Eigen::Quaternion<X>(X(1), X(0), t, X(0)).normalized());
    return turn.angle() * turn.axis()(1);
  };
  CHECK(fluxion::derivative(rotation_vector, 0.0).derivative == limit(2));

  // Through a reference to the base, this is Eigen's own member. Beside the axis it gives v1 / (v0 + |v|).
  const auto essential = []<class V>(const Eigen::MatrixBase<V>& v) {
    Eigen::Vector<typename V::Scalar, 1> part;
    typename V::Scalar tau;
    typename V::Scalar beta;
    v.makeHouseholder(part, tau, beta);
    return part(0);
  };
  CHECK(fluxion::gradient(essential, Eigen::Vector2d(2, 0)).gradient(1) == limit(0.25));
}

TEST_CASE("the stiffness of tetrahedra at rest, where only rounding parts the singular values") {
  test::Random random(4);
  for (int round = 0; round < 5; ++round) {
    Eigen::Matrix<double, 3, 4> corners =
        Eigen::Matrix<double, 3, 4>::NullaryExpr([&] { return random.between(0, 0.3); });
    corners.rightCols<3>() += Eigen::Matrix3d::Identity();
    const Eigen::Matrix3d shape = (corners.rightCols<3>().colwise() - corners.col(0)).inverse();
    const auto deformation = [&]<class X>(const Eigen::Vector<X, 12>& x) -> Eigen::Matrix3<X> {
      const Eigen::Matrix<X, 3, 4> moved = x.reshaped(3, 4);
      return (moved.template rightCols<3>().colwise() - moved.col(0)) * shape;
    };
    const auto energy = [&]<class X>(const Eigen::Vector<X, 12>& x) -> X {
      const Eigen::Matrix3<X> f = deformation(x);
      const Eigen::JacobiSVD<Eigen::Matrix3<X>> svd(f, Eigen::ComputeFullU | Eigen::ComputeFullV);
      return (f - svd.matrixU() * svd.matrixV().transpose()).squaredNorm();
    };
    const Eigen::Vector<double, 12> translated = corners.reshaped().array() + 10;
    const Eigen::MatrixXd got = fluxion::hessian(energy, translated).hessian;

    // At rest, the energy is that of linear elasticity: the squared norm of the symmetric part of the change in F.
    Eigen::Matrix<double, 9, 12> strains;
    for (int j = 0; j < 12; ++j) {
      const Eigen::Matrix3d change = deformation(Eigen::Vector<double, 12>(Eigen::Vector<double, 12>::Unit(j)));
      strains.col(j) = (change + change.transpose()).reshaped() / 2;
    }
    const Eigen::MatrixXd want = 2 * strains.transpose() * strains;
    const Eigen::ArrayXXd error = (got - want).array().abs() / (1 + want.array().abs());
    INFO(round);
    CHECK((error < 1e-7).all());
  }
}
