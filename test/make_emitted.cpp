#include <fluxion/graph.hpp>
#include <fluxion/special.hpp>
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

  const auto ties = [](const auto& p) {
    return std::array{max(p[0], 0), max(p[0], 0) - max(-p[0], 0), p[1] == 0 ? 0 * p[1] : sin(p[1])};
  };
  std::cout << emit(fluxion::record(ties, std::array{1.0, 1.0}), {.name = "ties"});
  std::cout << emit(fluxion::record(ties, std::array{1.0, 0.0}), {.name = "shortcut"});

  const auto special = [](const auto& p) {
    using namespace fluxion;
    const auto& x = p[0];
    return std::array{cyl_bessel_j(0, x), cyl_neumann(1.5, x), cyl_bessel_i(1, x), cyl_bessel_k(2, x), sph_bessel(0, x),
                      sph_neumann(1, x),  legendre(3, x),      hermite(3, x),      laguerre(2, x),     expint(x)};
  };
  std::cout << emit(fluxion::record(special, std::array{0.5}), {.name = "special", .hessian = true});
  // The same from Boost's functions, by way of the rules.
  std::cout << std::hexfloat << "inline constexpr std::array special_at_half{";
  for (std::size_t i = 0; i < 10; ++i) {
    const auto want = fluxion::hessian([&](const auto& p) { return special(p)[i]; }, std::array{0.5});
    std::cout << "std::array{" << want.value << ", " << want.gradient[0] << ", " << want.hessian(0, 0) << "}, ";
  }
  std::cout << "};\n";

  fluxion::Graph graph;
  const auto x = graph.variable(1, "*/ int; \"\n#error");
  std::cout << emit(fluxion::Program<double>({x}, {x < 2 ? x * (0.1 + 0.2) : x}), {.name = "for"});
}
