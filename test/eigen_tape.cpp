// Eigen's matrix operations as single entries of the tape, held to forward mode.
#include <fluxion/eigen.hpp>

#include "support/check.hpp"

namespace {

constexpr Eigen::Index n = 18;

// A positive matrix, an unsymmetric one and a vector that move with every input, linearly and otherwise.
template <class X> struct Problem {
  Eigen::MatrixX<X> positive, general;
  Eigen::VectorX<X> b;

  explicit Problem(const Eigen::VectorX<X>& x) : positive(n, n), general(n, n), b(x.tail(n).array().sin()) {
    for (Eigen::Index k = 0; k < n * n; ++k) general(k) = x[k % x.size()] * x[k / n] / 4 + (k % (n + 1) == 0 ? 2 : 0);
    positive = general + general.transpose();
  }
};

// One output for each kind of operation.
const auto operations = []<class X>(const Eigen::VectorX<X>& x) {
  using S = fluxion::Scalar<X>;
  const auto [positive, general, b] = Problem<X>(x);
  const Eigen::MatrixX<S> plain = Eigen::VectorX<S>::LinSpaced(3 * n, -1, 1).reshaped(n, 3);
  const Eigen::LLT<Eigen::MatrixX<X>> cholesky(positive);
  const Eigen::PartialPivLU<Eigen::MatrixX<X>> lu(general);
  Eigen::VectorX<X> y(8);
  y << (general * positive * b).squaredNorm() / 100, (plain.transpose() * general.transpose()).squaredNorm(),
      general.template triangularView<Eigen::Upper>().solve(b).squaredNorm(), lu.solve(positive).squaredNorm(),
      log(lu.determinant()), b.dot(cholesky.solve(b)), Eigen::MatrixX<X>(cholesky.matrixL()).array().cube().sum(),
      general.leftCols(5).householderQr().solve(b).squaredNorm();
  return y;
};

template <class T> Eigen::VectorX<T> point(Eigen::Index size) {
  test::Random random(3);
  return Eigen::VectorX<T>::NullaryExpr(size, [&] { return static_cast<T>(random.between(-0.5, 0.5)); });
}

}  // namespace

TEST_CASE("products, solves, factors and determinants to first and second order") {
  const Eigen::VectorXd x = point<double>(50);
  const Eigen::MatrixXd jacobian = fluxion::jacobian(operations, x).jacobian;
  CHECK(fluxion::last_fallback() == fluxion::Fallback::none);

  // Central differences of the plain function, and of the gradient.
  const Eigen::VectorXd v = x.reverse();
  const double h = 1e-5;
  const Eigen::VectorXd above = x + h * v;
  const Eigen::VectorXd below = x - h * v;
  const Eigen::VectorXd slopes = (operations(above) - operations(below)) / (2 * h);
  const Eigen::MatrixXd changes =
      (fluxion::jacobian(operations, above).jacobian - fluxion::jacobian(operations, below).jacobian) / (2 * h);
  for (Eigen::Index i = 0; i < slopes.size(); ++i) {
    INFO("output ", i);
    CHECK(jacobian.row(i).dot(v) == test::near(slopes[i], 1e-7));
    const auto one = [i](const auto& p) { return operations(p)[i]; };
    const auto second = fluxion::hessian(one, x);
    CHECK(fluxion::last_fallback() == fluxion::Fallback::none);
    CHECK(second.gradient.isApprox(jacobian.row(i).transpose(), 1e-12));
    CHECK((second.hessian * v).isApprox(changes.row(i).transpose(), 1e-7));
  }
}

TEST_CASE("a product is one entry, however many scalar products it holds") {
  std::size_t entries = 0;
  const auto f = [&]<class X>(const Eigen::VectorX<X>& x) {
    const Eigen::MatrixX<X> square = x.reshaped(40, 40) * x.reshaped(40, 40);
    if constexpr (fluxion::detail::is_taped<X>) entries = fluxion::detail::TangentTape<1>::places();
    return square.trace();
  };
  const Eigen::VectorXf x = point<float>(1600);
  CHECK(fluxion::gradient(f, x).gradient.isApprox(2 * x.reshaped(40, 40).transpose().reshaped()));
  CHECK(entries == 1 + 2 * 1600);
}
