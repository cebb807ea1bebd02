#include <fluxion/graph.hpp>
#include <iostream>

#include "support/emitted_cases.hpp"

int main() {
  std::string list;
  for (std::size_t k = 0; k < test::emitted_cases; ++k) {
    const test::EmittedCase f(k);
    const std::string name = "case" + std::to_string(k);
    std::cout << emit(fluxion::record(f, f.x),
                      {name, k % 2 == 0 ? fluxion::Mode::forward : fluxion::Mode::reverse, true});
    list += name + "<double>, ";
  }
  std::cout << "inline constexpr std::array emitted{" << list << "};\n";

  const auto tails = [](const auto& p) {
    return std::array{exp(p[0]) / (exp(p[0]) + exp(p[1])), sqrt(max(-p[0], 0)) * p[1]};
  };
  std::cout << emit(fluxion::record(tails, std::array{-1.0, 1.0}), {"size_t", fluxion::Mode::forward, true});
  std::cout << emit(fluxion::record(tails, std::array{-1.0, 1.0}), {"tails_in_reverse", fluxion::Mode::reverse, true});

  fluxion::Graph graph;
  const auto x = graph.variable(1, "*/ int; \"\n#error");
  std::cout << emit(fluxion::Program<double>({x}, {x < 2 ? x * (0.1 + 0.2) : x}), {.name = "for"});
}
