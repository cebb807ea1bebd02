// The tools for what a dual cannot see through.
#include <sstream>

#include "support/moving.hpp"

using fluxion::Dual;
using test::near;
using test::same;

namespace {

double cube_root_by_bisection(double p) {
  double low = 0;
  double high = p + 1;
  for (int step = 0; step < 100; ++step) {
    const double middle = (low + high) / 2;
    (middle * middle * middle < p ? low : high) = middle;
  }
  return high;
}

const auto cube = [](const auto& x, const auto& p) { return x * x * x - p; };

}  // namespace

TEST_CASE("a root found by bisection has derivatives of any order") {
  const auto root = [](const auto& p) {
    return fluxion::implicit(cube, cube_root_by_bisection(fluxion::primal(p)), p);
  };
  CHECK(fluxion::derivative(root, 8.0).derivative == near(1.0 / 12));
  CHECK(root(8.0) == 2);

  using X = Dual<Dual<Dual<double>>>;
  const X p = X::variable(X::Primal::variable(Dual<double>::variable(8)));
  CHECK(same(root(p), cbrt(p)));
}

TEST_CASE("roots and fixed points of several equations") {
  const auto checks = []<class X>(test::Mover<X> move) {
    const std::array p{move(6), move(3)};
    const auto equations = [](const auto& x, const auto& q) { return std::array{x[1] - q[1], x[0] * x[1] - q[0]}; };
    const std::vector<X> x = fluxion::implicit(equations, std::vector{2.0F, 3.0F}, p);
    CHECK((same(x[0], p[0] / p[1]) && same(x[1], p[1])));
    CHECK(same(fluxion::implicit_fixed_point([](auto y, auto q) { return sqrt(q + y); }, 3.0F, p[0]),
               0.5 + sqrt(0.25 + p[0])));
    CHECK_THROWS_WITH(static_cast<void>(fluxion::implicit(equations, std::vector{2.0F, 3.0F, 4.0F}, p)),
                      "fluxion: there are 2 equations for 3 unknowns");
  };
  test::in_nested_drivers<double>(checks);
  test::in_a_driver<float>(checks);
}

TEST_CASE("a black box enters with its gradient") {
  const auto x = fluxion::variables(2.0, 0.0);
  CHECK(same(fluxion::chain(7.0, std::vector{3.0, 4.0}, x), 1 + 3 * x[0] + 4 * x[1]));
  CHECK(fluxion::chain(7.0, std::array{3.0, test::inf}, x).tangents() == std::array{3.0, test::inf});
  CHECK_THROWS_AS(fluxion::chain(7.0, std::array{3.0}, x), std::invalid_argument);
}

TEST_CASE("finite differences catch a shortcut that looks at a plain number") {
  const auto skips_zeros = []<class X>(const std::vector<X>& weights) {
    X sum = 0;
    for (const X& w : weights) {
      if (w.primal() != 0) sum += 3 * w;
    }
    return sum;
  };
  std::ostringstream out;
  const auto result = fluxion::check_gradient(skips_zeros, std::vector{1.0, 0.0, 1e6}, out);
  REQUIRE(result.disagreements.size() == 1);
  CHECK((!result && result.disagreements[0].input == 1 && result.disagreements[0].derivative == 0));
  CHECK(result.disagreements[0].difference == near(3, 1e-6));
  CHECK(out.str().starts_with("output   input"));
  CHECK_FALSE(fluxion::check_gradient(skips_zeros, std::vector{0.0F, 1.0F}, out));
}

TEST_CASE("finite differences raise no false alarm on badly scaled residuals") {
  test::Random random(5);
  const auto residuals = [](const auto& b) {
    return std::array{b[0] * exp(-pow((b[1] - 450) / 0.4, 2)) - 1e-3, 1e9 + b[0] * (1 - exp(-b[2] * 700)) - 1e9,
                      sin(1000 / b[0]), 1 / (1 - b[2] * 1e5), sqrt(b[2]) * b[1]};
  };
  for (int trial = 0; trial < 200; ++trial) {
    const auto result = fluxion::check_jacobian(
        residuals, std::array{random.between(1, 300), random.between(445, 455), random.between(1e-7, 9e-6)});
    CHECK((result && result.unchecked == 0));
  }
  CHECK(fluxion::check_gradient([](const auto& x) { return sqrt(x[0]); }, std::array{0.0}).unchecked == 1);
}

TEST_CASE("rounding errors beside a large entry are no disagreement, but a lost entry on another scale is") {
  const auto round_trip = [](const auto& p) {
    const auto length = hypot(p[0], p[1]);
    const auto angle = atan2(p[1], p[0]);
    return std::array{length * cos(angle), length * sin(angle)};
  };
  test::Random random(9);
  for (int trial = 0; trial < 50; ++trial)
    CHECK(fluxion::check_jacobian(round_trip, std::array{random.between(1e-6, 1e-5), random.between(-1e-5, 1e-5)}));

  const auto forgetful = [](const auto& p) { return 1e20 * p[0] + fluxion::primal(p[1]); };
  std::ostringstream out;
  CHECK_FALSE(fluxion::check_gradient(forgetful, std::array{1e-20, 1.0}, out));
}
