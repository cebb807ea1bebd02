// Built with -ffast-math, which lets the compiler drop tests for infinities and NaN. Results are compared by their
// bits.
#include <bit>
#include <fluxion/fluxion.hpp>

#include "../support/check.hpp"

namespace {

bool is(double got, double want) {
  return test::opaque(std::bit_cast<std::uint64_t>(got)) << 1U == std::bit_cast<std::uint64_t>(want) << 1U;
}

}  // namespace

TEST_CASE("a zero tangent still survives an infinite factor or slope") {
  const auto f = []<class P>(const P& x) {
    const typename P::value_type zero = test::opaque(0.0);
    return x[1] + exp(-x[0] * (1 / zero)) + sqrt(x[2]);
  };
  CHECK(is(fluxion::gradient(f, std::array{1.0, 1.0, test::opaque(0.0)}).gradient[1], 1));
  CHECK(is(fluxion::hessian(f, std::array{1.0, 1.0, test::opaque(0.0)}).hessian(1, 1), 0));
  for (const std::size_t size : {3U, 20U, 100U}) {
    std::vector x(size, 1.0);
    x[2] = test::opaque(0.0);
    CHECK(is(fluxion::gradient(f, x).gradient[1], 1));
  }
}
