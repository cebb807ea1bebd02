// Trains a network of two layers to tell the inside of a circle from the outside. Each product is one entry of the
// tape.
#include <fluxion/eigen.hpp>
#include <iostream>

int main() {
  constexpr Eigen::Index hidden = 32;
  const Eigen::MatrixXd points = Eigen::MatrixXd::Random(2, 200);
  const Eigen::ArrayXd labels =
      (points.colwise().norm().array() < 0.8).select(1, -Eigen::RowVectorXd::Ones(200)).transpose();

  const auto scores = [&]<class T>(const Eigen::VectorX<T>& w) -> Eigen::ArrayX<T> {
    const Eigen::MatrixX<T> sums = w.head(2 * hidden).reshaped(hidden, 2) * points;
    const Eigen::MatrixX<T> units = (sums.colwise() + w.segment(2 * hidden, hidden)).array().tanh();
    return (units.transpose() * w.segment(3 * hidden, hidden)).array() + w[4 * hidden];
  };
  const auto loss = [&](const auto& w) {
    return (-labels * scores(w)).unaryExpr([](const auto& margin) { return fluxion::log1pexp(margin); }).mean();
  };

  Eigen::VectorXd weights = Eigen::VectorXd::Random(4 * hidden + 1);
  Eigen::VectorXd momentum = 0 * weights;
  for (int step = 0; step <= 600; ++step) {
    const auto [value, gradient] = fluxion::gradient(loss, weights);
    if (step % 200 == 0) std::cout << "step " << step << ": loss " << value << '\n';
    momentum = 0.9 * momentum - 0.2 * gradient;
    weights += momentum;
  }
  const auto right = (labels * scores(weights) > 0).count();
  std::cout << right << " of " << labels.size() << " points are on the right side\n";
  return right >= 196 ? 0 : 1;
}
