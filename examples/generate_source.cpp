// Prints C++ source for a function and its gradient. The build compiles that into generated_code.cpp.
#include <fluxion/graph.hpp>
#include <iostream>

int main() {
  const auto rosenbrock = [](const auto& x) { return pow(1 - x[0], 2) + 100 * pow(x[1] - x[0] * x[0], 2); };
  std::cout << emit(fluxion::record(rosenbrock, std::array{0.0, 0.0}), {.name = "rosenbrock", .hessian = true});
}
