// The Hessian of one finite element's energy, written with Eigen.
#include <fluxion/eigen.hpp>

template <class T> T energy(const Eigen::Vector<T, 12>& corners, const Eigen::Matrix3d& shape) {
  const Eigen::Map<const Eigen::Matrix<T, 3, 4>> points(corners.data());
  const Eigen::Matrix3<T> stretch = (points.template rightCols<3>().colwise() - points.col(0)) * shape;
  return (stretch - stretch.inverse().transpose()).squaredNorm() + pow(log(stretch.determinant()), 2);
}

double stiffness(const Eigen::Vector<double, 12>& x, const Eigen::Matrix3d& shape) {
#ifdef BY_HAND
  using X = fluxion::SecondOrder<double, 12>;
  Eigen::Vector<X, 12> corners;
  for (int i = 0; i < 12; ++i) corners[i] = X::variable(x[i], i);
  return energy(corners, shape).curvature(0, 5);
#else
  return fluxion::hessian([&](const auto& corners) { return energy(corners, shape); }, x).hessian(0, 5);
#endif
}
