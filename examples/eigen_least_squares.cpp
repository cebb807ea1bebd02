// Fits a circle to points, with Jacobians as Eigen matrices and Eigen's QR for each Gauss-Newton step.
#include <fluxion/eigen.hpp>
#include <iostream>

int main() {
  const Eigen::ArrayXd angles = Eigen::ArrayXd::LinSpaced(30, 0, 4);
  const Eigen::ArrayXd x = 1 + 3 * angles.cos() + 0.01 * (50 * angles).sin();
  const Eigen::ArrayXd y = -2 + 3 * angles.sin();

  const auto distances = [&](const auto& circle) {
    return ((x - circle[0]).square() + (y - circle[1]).square()).sqrt() - circle[2];
  };

  Eigen::Vector3d circle(0, 0, 1);
  for (int step = 0; step < 10; ++step) {
    const auto [residuals, jacobian] = fluxion::jacobian(distances, circle);
    circle -= jacobian.householderQr().solve(residuals);
  }

  std::cout << "centre (" << circle[0] << ", " << circle[1] << ") and radius " << circle[2]
            << ", made with (1, -2) and 3\n";
  return (circle - Eigen::Vector3d(1, -2, 3)).norm() < 0.01 ? 0 : 1;
}
