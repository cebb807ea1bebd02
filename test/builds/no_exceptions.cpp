// Built with -fno-exceptions, after macros that other headers define.
#include <complex.h>  // NOLINT(*-deprecated-headers): it defines I.

#include <csignal>
#include <cstdlib>

#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) < (b) ? (b) : (a))

#include <fluxion/fluxion.hpp>

#if !defined(min) || !defined(max)
#error "the macros must still be there"
#endif

int main() {
  const auto f = [](const auto& x) { return max(x[0], x[1]) * x[2]; };
  if (fluxion::gradient(f, std::vector(100, 3.0)).gradient[0] != 3 || !fluxion::check_gradient(f, std::array{1, 2, 3}))
    return 1;
  std::signal(SIGABRT, [](int /*signal*/) { std::_Exit(0); });
  static_cast<void>(fluxion::Dual<double>().tangent(1));
  return 2;
}
