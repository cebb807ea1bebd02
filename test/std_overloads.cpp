#include <fluxion/std_overloads.hpp>
// Either order works.
#include <fluxion/special.hpp>

#include "support/moving.hpp"

TEST_CASE("qualified calls reach our functions") {
  test::in_nested_drivers<double>([]<class X>(test::Mover<X> move) {
    const X x = move(2);
    CHECK(test::same(std::sin(x) + std::pow(x, 2) + std::hypot(1, x, 3.0), sin(x) + x * x + sqrt(10 + x * x)));
    CHECK(test::same(std::max(x, 0.0) + std::abs(-x) + std::ldexp(x, 1), 4 * x));
    CHECK(test::same(std::tgamma(x + 1), x * std::exp(std::lgamma(x))));
    CHECK(test::same(std::hermite(1, x), 2 * x));
    CHECK(std::isfinite(x));
  });
  CHECK(std::max(1, 2) + std::pow(2, 3) + std::tgamma(3) + std::hermite(1, 0.5) == 13);
}
