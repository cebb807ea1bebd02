#pragma once

#include <ceres/jet.h>

#include <vector>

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

// Calls use(output, first, count) for each chunk of inputs.
template <int Width, class F, class Use> void in_jet_chunks(const F& f, const std::vector<double>& x, const Use& use) {
  using Jet = ceres::Jet<double, Width>;
  static std::vector<Jet> inputs;
  inputs.resize(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) inputs[i] = Jet(x[i]);
  for (std::size_t first = 0; first < x.size(); first += Width) {
    const auto count = static_cast<int>(std::min<std::size_t>(Width, x.size() - first));
    Jet* const chunk = &inputs[first];
    for (int k = 0; k < count; ++k) chunk[k].v[k] = 1;
    use(f(inputs), first, count);
    for (int k = 0; k < count; ++k) chunk[k].v[k] = 0;
  }
}

}  // namespace bench
