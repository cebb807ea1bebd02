#pragma once

#include <ceres/jet.h>

namespace bench {

struct Ceres {
  static constexpr const char* name = "Ceres Jet";
  template <int N, class T = double> using Number = ceres::Jet<T, N>;

  template <int N, class T = double> static Number<N, T> variable(T x, int direction) {
    return Number<N, T>(x, direction);
  }
  static double value(const auto& y) { return y.a; }
  static double derivative(const auto& y, int direction) { return y.v[direction]; }
};

}  // namespace bench
