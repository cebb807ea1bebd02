// Fits a exp(-k t) to measurements by Gauss-Newton steps.
#include <array>
#include <cmath>
#include <fluxion/fluxion.hpp>
#include <iostream>
#include <vector>

int main() {
  struct Sample {
    double time, amount;
  };
  std::vector<Sample> samples;
  for (int i = 0; i < 40; ++i) {
    const double noise = 0.01 * std::sin(i * i);
    samples.push_back({0.1 * i, 2.5 * std::exp(-1.3 * 0.1 * i) + noise});
  }

  const auto residuals = [&]<class T>(const std::array<T, 2>& p) {
    std::vector<T> all;
    all.reserve(samples.size());
    for (const auto [time, amount] : samples) all.push_back(p[0] * exp(-p[1] * time) - amount);
    return all;
  };

  std::array p{1.0, 1.0};
  for (int step = 0; step < 10; ++step) {
    const auto [r, j] = fluxion::jacobian(residuals, p);
    std::array<std::array<double, 3>, 2> normal{};  // J'J beside J'r
    for (std::size_t i = 0; i < r.size(); ++i) {
      for (std::size_t k = 0; k < 2; ++k) {
        normal[k] = {normal[k][0] + j(i, k) * j(i, 0), normal[k][1] + j(i, k) * j(i, 1), normal[k][2] + j(i, k) * r[i]};
      }
    }
    const auto [u, v] = normal;
    const double determinant = u[0] * v[1] - u[1] * v[0];
    p[0] -= (u[2] * v[1] - u[1] * v[2]) / determinant;
    p[1] -= (u[0] * v[2] - u[2] * v[0]) / determinant;
  }

  std::cout << "a = " << p[0] << " (made with 2.5), k = " << p[1] << " (made with 1.3)\n";
  return std::abs(p[0] - 2.5) < 0.02 && std::abs(p[1] - 1.3) < 0.02 ? 0 : 1;
}
