// Small kernels in the styles that the first seven lack, for inputs in [0.5, 1.5].
#pragma once

#include "kernels.hpp"

namespace kernels {

using std::atan2;

struct PolarPoint {
  static constexpr const char* name = "two inputs";
  static constexpr int inputs = 2, outputs = 2;
  template <class T> std::array<T, 2> operator()(const std::array<T, 2>& x) const {
    return {sqrt(x[0] * x[0] + x[1] * x[1]), atan2(x[1], x[0])};
  }
};

// The pressure of a van der Waals gas from its volume, temperature and amount.
struct RealGas {
  static constexpr const char* name = "three inputs";
  static constexpr int inputs = 3, outputs = 1;
  template <class T> std::array<T, 1> operator()(const std::array<T, 3>& x) const {
    return {8.314 * x[2] * x[1] / (x[0] - 0.04 * x[2]) - 0.36 * x[2] * x[2] / (x[0] * x[0])};
  }
};

// The squared error of an inhibited enzyme's rate, over 40 concentrations.
struct EnzymeFit {
  static constexpr const char* name = "loop over data";
  static constexpr int inputs = 4, outputs = 1;
  template <class T> std::array<T, 1> operator()(const std::array<T, 4>& x) const {
    T sum(0.0);
    for (int k = 1; k <= 40; ++k) {
      const double s = 0.1 * k;
      const T miss = x[0] * s / (x[1] + s + x[2] * (s * s)) + x[3] - 0.02 * k;
      sum += miss * miss;
    }
    return {sum};
  }
};

// The Lennard-Jones energy of three atoms in a plane.
struct ThreeAtoms {
  static constexpr const char* name = "not inlined";
  static constexpr int inputs = 6, outputs = 1;
  template <class T> [[gnu::noinline]] static T pair(const T& dx, const T& dy) {
    const T closeness = 1.0 / (0.5 + dx * dx + dy * dy);
    const T sixth = closeness * closeness * closeness;
    return 4.0 * sixth * (sixth - 1.0);
  }
  template <class T> std::array<T, 1> operator()(const std::array<T, 6>& x) const {
    return {pair<T>(x[0] - x[2], x[1] - x[3]) + pair<T>(x[0] - x[4], x[1] - x[5]) + pair<T>(x[2] - x[4], x[3] - x[5])};
  }
};

template <class Visit> void each_everyday(const Visit& visit) {
  visit(PolarPoint{});
  visit(RealGas{});
  visit(EnzymeFit{});
  visit(ThreeAtoms{});
}

}  // namespace kernels
