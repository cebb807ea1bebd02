// Relaxes a crumpled sheet of triangles by projected Newton steps.
#include <Eigen/SparseCholesky>
#include <fluxion/assemble.hpp>
#include <fluxion/eigen.hpp>
#include <iostream>

int main() {
  // The symmetric Dirichlet energy of a triangle whose rest shape has two unit sides at a right angle. It is 0 at rest.
  const auto distortion = []<class T>(const std::array<T, 6>& corners) {
    const Eigen::Matrix2<T> stretch{{corners[2] - corners[0], corners[4] - corners[0]},
                                    {corners[3] - corners[1], corners[5] - corners[1]}};
    if (stretch.determinant() <= 0) return T(std::numeric_limits<double>::infinity());
    return stretch.squaredNorm() + stretch.inverse().squaredNorm() - 4;
  };

  const int side = 30;
  Eigen::VectorXd x(2 * side * side);
  std::vector<std::array<int, 6>> triangles;
  const auto add = [&](int a, int b, int c) {
    triangles.push_back({2 * a, 2 * a + 1, 2 * b, 2 * b + 1, 2 * c, 2 * c + 1});
  };
  for (int row = 0, k = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column, ++k) {
      x.segment<2>(Eigen::Index{2} * k) << 3 * column + std::sin(7 * k), 0.4 * row;
      if (row + 1 == side || column + 1 == side) continue;
      add(k, k + 1, k + side);
      add(k + side + 1, k + side, k + 1);
    }
  }

  const fluxion::Projected projected{1e-9};
  auto now = fluxion::assemble_hessian(distortion, x, triangles, projected);
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> solver;
  solver.analyzePattern(as_eigen(now.hessian));
  for (int iteration = 0; iteration < 50 && now.value > 1e-9; ++iteration) {
    std::cout << "energy " << now.value << '\n';
    solver.factorize(as_eigen(now.hessian));
    Eigen::VectorXd step = solver.solve(now.gradient);
    while (fluxion::assemble_gradient(distortion, Eigen::VectorXd(x - step), triangles).value > now.value) step /= 2;
    x -= step;
    fluxion::assemble_hessian(distortion, x, triangles, projected, now);
  }
  return now.value <= 1e-9 ? 0 : 1;
}
