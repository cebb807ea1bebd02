// Prints each kernel as emitted code.
#include <fluxion/graph.hpp>
#include <iostream>

#include "untuned.hpp"

int main() {
  int count = 0;
  std::string list;
  kernels::each_straight([&]<class Kernel>(Kernel kernel) {
    std::array<double, Kernel::inputs> x{};
    x.fill(1);
    const std::string name = "kernel" + std::to_string(count++);
    std::cout << emit(fluxion::record(kernel, x), {.name = name});
    list += name + "<double>, ";
  });
  std::cout << "inline constexpr std::array emitted_kernels{" << list << "};\n";
}
