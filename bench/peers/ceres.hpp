#pragma once

#include <ceres/jet.h>

namespace bench {

struct Ceres {
  static constexpr const char* name = "Ceres Jet";
  template <int N> using Number = ceres::Jet<double, N>;

  template <int N> static Number<N> variable(double x, int direction) { return Number<N>(x, direction); }
  static double value(const auto& y) { return y.a; }
  static double derivative(const auto& y, int direction) { return y.v[direction]; }
};

}  // namespace bench
