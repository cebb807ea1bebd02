// A gradient in one pass: with variables of one's own, and with the driver.
#include <array>
#include <fluxion/fluxion.hpp>
#include <iostream>

int main() {
  const auto f = [](const auto& x, const auto& y, const auto& z) { return x * pow(y - z, 2); };

  const auto [x, y, z] = fluxion::variables(2.0, 5.0, 3.0);
  std::cout << "variables: " << with_tangents(f(x, y, z)) << '\n';

  const auto [value, gradient] = fluxion::gradient(f, 2.0, 5.0, 3.0);
  std::cout << "driver:    " << value << " with gradient " << gradient[0] << ", " << gradient[1] << ", " << gradient[2]
            << '\n';

  return gradient == std::array{4.0, 8.0, -8.0} ? 0 : 1;
}
