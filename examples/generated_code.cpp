// Newton's method with the code that generate_source.cpp wrote during the build. It does not need fluxion.
#include <array>
#include <iostream>

#include "rosenbrock.hpp"

int main() {
  std::array x{-1.2, 1.0};
  double value = 0;
  for (int step = 0; step < 8; ++step) {
    std::array<double, 2> g{};
    std::array<double, 4> h{};
    rosenbrock(x.data(), &value, g.data(), h.data());
    const double determinant = h[0] * h[3] - h[1] * h[2];
    x = {x[0] - (h[3] * g[0] - h[1] * g[1]) / determinant, x[1] - (h[0] * g[1] - h[2] * g[0]) / determinant};
  }
  std::cout << "the minimum is " << value << " at (" << x[0] << ", " << x[1] << ")\n";
  return value < 1e-20 ? 0 : 1;
}
