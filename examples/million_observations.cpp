// Fits a peak on a baseline to a million observations, by Gauss-Newton steps on the normal equations.
#include <chrono>
#include <fluxion/batch.hpp>
#include <fluxion/eigen.hpp>
#include <iostream>
#include <random>

int main() {
  const auto model = [](const auto& p, const auto& t) { return p[0] * exp(-pow((t - p[1]) / p[2], 2)) + p[3]; };
  const auto residual = [&](const auto& p, const auto& observation) {
    return model(p, observation[0]) - observation[1];
  };

  const Eigen::Vector4d truth(3, 0.4, 0.15, 1);
  std::mt19937 engine(1);
  std::normal_distribution<double> noise(0, 0.5);
  std::vector<std::array<double, 2>> observations(1'000'000);
  for (std::size_t i = 0; i < observations.size(); ++i) {
    const double t = static_cast<double>(i) / 1e6;
    observations[i] = {t, model(truth, t) + noise(engine)};
  }

  const auto start = std::chrono::steady_clock::now();
  Eigen::Vector4d p(2, 0.45, 0.2, 0);
  for (int step = 0; step < 8; ++step) {
    const auto [squares, jtr, jtj] = fluxion::normal_equations(residual, p, observations);
    p -= Eigen::Matrix4d(as_eigen(jtj)).ldlt().solve(Eigen::Vector4d(jtr.data()));
  }
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

  std::cout << "fitted " << p.transpose() << "\nmade with " << truth.transpose() << "\n8 steps took " << time.count()
            << " ms\n";
  return (p - truth).norm() < 0.01 ? 0 : 1;
}
