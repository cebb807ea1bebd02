// Eigen in an optimised driver, where the compiler folds the zeros of the seeds and products run without their guard.
#include <fluxion/eigen.hpp>

#include "support/check.hpp"

TEST_CASE("a product, a solve and a determinant of twelve inputs") {
  const auto f = []<class X>(const Eigen::Vector<X, 12>& x) {
    const Eigen::Matrix3<X> a = x.template head<9>().reshaped(3, 3);
    Eigen::Vector<X, 7> y;
    y << a * x.template tail<3>(), a.partialPivLu().solve(x.template tail<3>()), a.determinant();
    return y;
  };
  const Eigen::Matrix3d a{{2, 0, 1}, {0, 3, 0}, {0, 1, 4}};
  const Eigen::Vector3d b(test::opaque(0.0), 3, 5);
  Eigen::Vector<double, 12> x;
  x << a.reshaped(), b;

  const Eigen::Matrix3d inverse = a.inverse();
  Eigen::Matrix<double, 7, 12> want = Eigen::Matrix<double, 7, 12>::Zero();
  for (int k = 0; k < 9; ++k) {
    want(k % 3, k) = b(k / 3);
    want.col(k).segment<3>(3) = -inverse.col(k % 3) * (inverse * b)(k / 3);
    want(6, k) = 24 * inverse(k / 3, k % 3);
  }
  want.topRightCorner<6, 3>() << a, inverse;
  CHECK((fluxion::jacobian(f, x).jacobian - want).norm() < 1e-14);
}
