// Kernels whose path depends on the point, for inputs in [0.5, 1.5].
#pragma once

#include "untuned.hpp"

namespace kernels {

// A Huber loss on a range measurement. About one point in six is an outlier.
struct RobustRange {
  static constexpr const char* name = "robust range";
  static constexpr int inputs = 6, outputs = 1;
  template <class T> std::array<T, 1> operator()(const std::array<T, 6>& x) const {
    const T dx = x[0] - x[3];
    const T dy = x[1] - x[4];
    const T dz = x[2] - x[5];
    const T miss = sqrt(dx * dx + dy * dy + dz * dz) - 0.3;
    if (miss < 0.6) return {0.5 * miss * miss};
    return {0.6 * (miss - 0.3)};
  }
};

// The current of a transistor, which is saturated at about half of the points.
struct Transistor {
  static constexpr const char* name = "transistor";
  static constexpr int inputs = 5, outputs = 1;
  template <class T> std::array<T, 1> operator()(const std::array<T, 5>& x) const {
    const T drive = 0.1 * log(1.0 + exp(10.0 * (x[0] - 0.1 * x[2])));
    const T gain = x[3] * exp(-0.2 * x[4]);
    if (x[1] < drive) return {gain * (drive - 0.5 * x[1]) * x[1]};
    return {0.5 * gain * drive * drive * (1.0 + 0.05 * (x[1] - drive))};
  }
};

// A place on an orbit, by as many Newton steps on Kepler's equation as it takes: three or four.
struct Orbit {
  static constexpr const char* name = "orbit";
  static constexpr int inputs = 3, outputs = 2;
  template <class T> std::array<T, 2> operator()(const std::array<T, 3>& x) const {
    const T eccentricity = 0.4 * x[1];
    T anomaly = x[0];
    for (T step(1.0); step * step > 1e-12;) {
      step = (anomaly - eccentricity * sin(anomaly) - x[0]) / (1.0 - eccentricity * cos(anomaly));
      anomaly -= step;
    }
    return {x[2] * (cos(anomaly) - eccentricity), x[2] * sqrt(1.0 - eccentricity * eccentricity) * sin(anomaly)};
  }
};

// No two points take the same path.
struct Scattered {
  static constexpr const char* name = "every path its own";
  static constexpr int inputs = 4, outputs = 1;
  template <class T> std::array<T, 1> operator()(const std::array<T, 4>& x) const {
    T y = x[0];
    for (int bit = 0; bit < 10; ++bit) y = y < 1.0 ? T(2.0 * y - 0.5) : T(2.0 * y - 1.5);
    return {y * x[1] + sin(x[2]) * x[3]};
  }
};

template <class Visit> void each_with_branching(const Visit& visit) {
  each_straight(visit);
  visit(RobustRange{});
  visit(Transistor{});
  visit(Orbit{});
}

}  // namespace kernels
