// Kernels that were written after the machine-code back end was tuned, for inputs in [0.5, 1.5].
#pragma once

#include "everyday.hpp"

namespace kernels {

// The rates of change of two concentrations and the temperature in a stirred reactor with Arrhenius kinetics.
struct Reactor {
  static constexpr const char* name = "reactor";
  static constexpr int inputs = 7, outputs = 3;
  template <class T> std::array<T, 3> operator()(const std::array<T, 7>& x) const {
    const T first = x[3] * exp(-x[4] / x[2]) * x[0];
    const T second = x[5] * exp(-x[6] / x[2]) * x[1] * x[1];
    return {0.2 * (1.0 - x[0]) - first, first - second - 0.2 * x[1], 1.5 * first + 0.7 * second - 0.3 * (x[2] - 1.0)};
  }
};

// The bending energy of a hinge between two triangles, from the angle between their normals.
struct Hinge {
  static constexpr const char* name = "hinge";
  static constexpr int inputs = 9, outputs = 1;
  template <class T> std::array<T, 1> operator()(const std::array<T, 9>& x) const {
    const auto normal = [&](std::size_t k) -> std::array<T, 3> {
      return {x[1] * x[k + 2] - x[2] * x[k + 1], x[2] * x[k] - x[0] * x[k + 2], x[0] * x[k + 1] - x[1] * x[k]};
    };
    const auto a = normal(3);
    const auto b = normal(6);
    const T aa = a[0] * a[0] + a[1] * a[1] + a[2] * a[2] + 0.01;
    const T bb = b[0] * b[0] + b[1] * b[1] + b[2] * b[2] + 0.01;
    const T cosine = (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) / sqrt(aa * bb);
    return {(1.0 - cosine) * (x[0] * x[0] + x[1] * x[1] + x[2] * x[2]) / (sqrt(aa) + sqrt(bb))};
  }
};

// Four Euler steps of a bicycle model, from its state and controls.
struct Bicycle {
  static constexpr const char* name = "bicycle";
  static constexpr int inputs = 6, outputs = 4;
  template <class T> std::array<T, 4> operator()(const std::array<T, 6>& x) const {
    std::array<T, 4> s{x[0], x[1], x[2], x[3]};
    const T turn = sin(0.3 * x[4]) / cos(0.3 * x[4]);
    for (int step = 0; step < 4; ++step) {
      s[0] += 0.1 * s[3] * cos(s[2]);
      s[1] += 0.1 * s[3] * sin(s[2]);
      s[2] += 0.04 * s[3] * turn;
      s[3] += 0.1 * (x[5] - 0.05 * s[3] * s[3]);
    }
    return s;
  }
};

// Every kernel that has one path.
template <class Visit> void each_straight(const Visit& visit) {
  each(visit);
  each_everyday(visit);
  visit(Reactor{});
  visit(Hinge{});
  visit(Bicycle{});
}

}  // namespace kernels
