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
