// One file of a program whose files are built with different flags. PART names its function.
#include <fluxion/fluxion.hpp>

using X = fluxion::Dual<double, 4>;

// 2 x^2 + sin x - x / 2, where the last 2 comes from a driver.
X PART(const X& x) {
  const auto square = [](const auto& p) { return p[0] * p[0]; };
  const double curvature = fluxion::hessian(square, std::array{x.primal(), 0.0, 0.0}).hessian(0, 0);
  return (x + x) * x + sin(x) - x / X(curvature);
}
