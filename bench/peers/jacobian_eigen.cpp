#include <Eigen/Core>
#include <numbers>
#include <unsupported/Eigen/AutoDiff>

#include "../jacobian.hpp"

namespace Eigen {

// AutoDiffScalar has no erfc. This one costs what a built-in one would.
template <class Derivatives> auto erfc(const AutoDiffScalar<Derivatives>& x) {
  using Result = AutoDiffScalar<typename std::remove_cvref_t<Derivatives>::PlainObject>;
  const double slope = -2 * std::numbers::inv_sqrtpi * std::exp(-x.value() * x.value());
  return Result(std::erfc(x.value()), slope * x.derivatives());
}

}  // namespace Eigen

namespace {

struct AutoDiff {
  static constexpr const char* name = "Eigen AutoDiff";
  template <int N> using Number = Eigen::AutoDiffScalar<Eigen::Vector<double, N>>;

  template <int N> static Number<N> variable(double x, int direction) { return Number<N>(x, N, direction); }
  static double value(const auto& y) { return y.value(); }
  static double derivative(const auto& y, int direction) { return y.derivatives()[direction]; }
};

const bench::Entries jacobians(bench::enter_peer_jacobians<AutoDiff>);

}  // namespace
