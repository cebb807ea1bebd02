#pragma once

#include <fluxion/fluxion.hpp>

namespace bench {

// Dual, in the form in which the peers are used.
struct Ours {
  static constexpr const char* name = "fluxion";
  template <int N, class T = double> using Number = fluxion::Dual<T, N>;

  template <int N, class T = double> static Number<N, T> variable(T x, int direction) {
    return Number<N, T>::variable(x, direction);
  }
  static double derivative(const auto& y, int direction) { return y.tangent(direction); }
};

}  // namespace bench
