// Recovers cameras and points from their images with Ceres. Only the name of the cost function is fluxion's.
#include <ceres/ceres.h>
#include <ceres/rotation.h>

#include <fluxion/ceres.hpp>
#include <iostream>

namespace {

// A camera is a rotation vector and a translation.
struct Reprojection {
  std::array<double, 2> seen;

  template <class T> bool operator()(const T* camera, const T* point, T* residuals) const {
    std::array<T, 3> p;
    ceres::AngleAxisRotatePoint(camera, point, p.data());
    const T depth = p[2] + camera[5];
    for (std::size_t i = 0; i < 2; ++i) residuals[i] = (p[i] + camera[3 + i]) / depth - seen[i];
    return depth > 0.0;
  }
};

}  // namespace

int main() {
  std::vector<std::array<double, 6>> cameras{{0, 0, 0, 0, 0, 6}, {0, 0.3, 0, 1, 0, 6}, {0.2, -0.3, 0.1, -1, 0.5, 7}};
  std::vector<std::array<double, 3>> points(20);
  for (double k = 0; auto& point : points) point = {std::sin(k), std::cos(2 * k), std::sin(3 * k)}, k += 1;
  const auto truth = cameras[2];

  ceres::Problem problem;
  for (auto& camera : cameras) {
    for (auto& point : points) {
      std::array<double, 2> seen{};
      Reprojection{}(camera.data(), point.data(), seen.data());
      auto* const cost = new fluxion::CostFunction<Reprojection, 2, 6, 3>(new Reprojection{seen});
      problem.AddResidualBlock(cost, nullptr, camera.data(), point.data());
    }
  }
  problem.SetParameterBlockConstant(cameras[0].data());
  problem.SetParameterBlockConstant(cameras[1].data());
  cameras[2] = {0, 0, 0, 0, 0, 6};
  for (auto& point : points) point[0] += 0.2;

  ceres::Solver::Summary summary;
  ceres::Solve({}, &problem, &summary);
  std::cout << summary.BriefReport() << "\nThe third camera is " << cameras[2][5] << " away\n";
  return std::abs(cameras[2][5] - truth[5]) < 1e-6 ? 0 : 1;
}
