// Solves y' = 1 + y^2 from y(0) = 0 with Taylor steps of order 20. The solution is tan t.
#include <cmath>
#include <fluxion/fluxion.hpp>
#include <iomanip>
#include <iostream>

int main() {
  constexpr std::size_t order = 20;
  const auto rate = [](const auto& y) { return 1 + y * y; };

  double y = 0;
  const double step = 0.1;
  for (int i = 0; i < 10; ++i) {
    // Each term of the rate's series gives the next term of the solution's.
    fluxion::Taylor<double, order> series = y;
    for (std::size_t k = 0; k < order; ++k)
      series.set_coefficient(k + 1, rate(series).coefficient(k) / static_cast<double>(k + 1));

    y = 0;
    for (std::size_t k = order + 1; k-- > 0;) y = y * step + series.coefficient(k);
  }

  std::cout << std::setprecision(16) << "ten steps: " << y << "\ntan(1):    " << std::tan(1.0) << '\n';
  return std::abs(y - std::tan(1.0)) < 1e-14 ? 0 : 1;
}
