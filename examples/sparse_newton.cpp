// Newton's method on Bratu's problem, u_xx + u_yy + 5 exp(u) = 0 on the unit square with u = 0 on its edge.
#include <fluxion/eigen.hpp>
#include <fluxion/sparse.hpp>
#include <iostream>

int main() {
  constexpr int side = 63;
  const auto residual = []<class T>(const Eigen::VectorX<T>& u) {
    const auto at = [&](int i, int j) { return i < 0 || j < 0 || i == side || j == side ? T(0) : u[i * side + j]; };
    Eigen::VectorX<T> r(u.size());
    for (int i = 0; i < side; ++i) {
      for (int j = 0; j < side; ++j) {
        r[i * side + j] = 4 * at(i, j) - at(i - 1, j) - at(i + 1, j) - at(i, j - 1) - at(i, j + 1) -
                          5 * exp(at(i, j)) / ((side + 1) * (side + 1));
      }
    }
    return r;
  };

  Eigen::VectorXd u = Eigen::VectorXd::Zero(Eigen::Index{side} * side);
  auto linear = fluxion::sparse_jacobian(residual, u);
  std::cout << u.size() << " unknowns, " << linear.jacobian.nonzeros() << " non-zeros, " << linear.jacobian.colours()
            << " colours\n";

  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> solver;
  for (int step = 1; step <= 5; ++step) {
    if (linear.jacobian.pattern_grew()) solver.analyzePattern(as_eigen(linear.jacobian));
    solver.factorize(as_eigen(linear.jacobian));
    u -= solver.solve(linear.value);
    fluxion::sparse_jacobian(residual, u, linear);
    std::cout << "step " << step << ": residual " << linear.value.norm() << '\n';
  }
  return linear.value.norm() < 1e-12 ? 0 : 1;
}
