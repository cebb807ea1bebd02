#pragma once

#include "batch.hpp"

namespace bench {

inline const Table one_hessian{"One Hessian, of a kernel's sum of squares if it has several outputs, ns", 20};
inline const Table program_hessian{"One Hessian from a program, ns", 12};
inline const Table many_hessians{"Hessians at 1,024 points, ns per point", 8};

inline const auto list_hessian = [](const auto& result, std::vector<double>& all) {
  for (std::size_t i = 0; i < result.gradient.size(); ++i) {
    all.push_back(result.gradient[i]);
    for (std::size_t j = 0; j < result.gradient.size(); ++j) all.push_back(result.hessian(i, j));
  }
};

template <class Kernel> struct Objective {
  template <class T> T operator()(const std::array<T, Kernel::inputs>& x) const {
    const auto y = Kernel{}(x);
    if constexpr (Kernel::outputs == 1) return y[0];
    T sum(0.0);
    for (const T& entry : y) sum += entry * entry;
    return sum;
  }
};

}  // namespace bench
