#pragma once

#include "contest.hpp"
#include "kernels.hpp"

namespace bench {

inline const Table one_hessian{"One Hessian, of a kernel's sum of squares if it has several outputs, ns"};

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
