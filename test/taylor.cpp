#include <boost/multiprecision/mpfr.hpp>
#include <fluxion/multiprecision.hpp>

#include "support/expressions.hpp"
#include "support/moving.hpp"

using fluxion::derivatives;
using fluxion::Taylor;
using test::near;
using test::opaque;

TEST_CASE("derivatives of random expressions agree with nested duals") {
  using D = fluxion::Dual<double>;
  using DDD = fluxion::Dual<fluxion::Dual<D>>;
  test::Random random(7);
  for (int trial = 0; trial < 30; ++trial) {
    const test::Expression f(random, 3, 40, test::Expression::Flow::branching);
    const auto x = f.point(random);
    const auto v = f.point(random);
    std::vector<DDD> line(3);
    for (std::size_t i = 0; i < 3; ++i) line[i] = x[i] + v[i] * DDD::variable(DDD::Primal::variable(D::variable(0)));
    const DDD y = f(line);
    const auto got = derivatives<3>(f, x, v);
    CHECK(got[0] == fluxion::primal(y));
    CHECK(got[1] == near(fluxion::primal(y.tangent()), 1e-12, 1));
    CHECK(got[2] == near(fluxion::primal(y.tangent().tangent()), 1e-12, 1));
    CHECK(got[3] == near(y.tangent().tangent().tangent(), 1e-11, 1));
  }
}

TEST_CASE("identities hold to order 30 in 100 digits") {
  using T = boost::multiprecision::mpfr_float_100;
  using X = Taylor<T, 30>;
  X x = X::variable(T(3) / 10, T(1) / 8);
  x.set_coefficient(2, T(1) / 50);
  for (const X& y : {log(exp(x)), asin(sin(x)), acos(cos(x)), atan(tan(x)), atanh(tanh(x)), asinh(sinh(x)),
                     acosh(cosh(x)), log1p(expm1(x)), log2(exp2(x)), pow(cbrt(x), 3), sqrt(x * x),
                     pow(pow(x, x), 1 / x), hypot(x * cos(x), x * sin(x)), atan2(sin(x), cos(x)),
                     log(logistic(x) / logistic(-x)), x * (erf(x) + erfc(x))}) {
    CHECK(test::largest_part(X(y - x)) < 1e-95);
  }
  CHECK(abs(derivatives<30>([](const auto& t) { return 1 / (1 - t); }, T(0))[30] / tgamma(T(31)) - 1) < 1e-98);
}

TEST_CASE("series at special points") {
  const double zero = opaque(0.0);
  CHECK(derivatives<4>([](auto x) { return pow(x, 3); }, zero) == std::array{0.0, 0.0, 0.0, 6.0, 0.0});
  CHECK(derivatives<6>([](auto x) { return pow(x, decltype(x)(5)); }, zero)[5] == 120);
  CHECK(derivatives<3>([](auto x) { return pow(x, 2.5); }, zero) == std::array{0.0, 0.0, 0.0, test::inf});
  CHECK(derivatives<2>([](auto x) { return abs(x) * abs(x); }, zero)[2] == 2);
  CHECK(derivatives<3>([](auto x) { return tanh(x); }, 800.0) == std::array{1.0, 0.0, 0.0, 0.0});
  CHECK(derivatives<2>([](auto x) { return hypot(x, 1); }, 1e100)[2] == near(1e-300));
  CHECK(derivatives<2>([](auto x) { return hypot(x, 1e-305); }, 1e-298)[2] == near(1e284, 1e-13));
  CHECK(derivatives<1>([](auto x) { return x / 1e-310; }, zero)[1] == test::inf);
  CHECK(derivatives<1>([](auto x) { return 1e-300 * x / (1e-310 + 0 * x); }, 1.0)[1] == near(1e10, 1e-12));
  CHECK(derivatives<1>([](auto x) { return sqrt(x); }, zero)[1] == test::inf);
  CHECK(derivatives<0>([](auto x) { return sin(x) + erf(x); }, zero) == std::array{0.0});
  CHECK(std::isnan(derivatives<2>([](auto x) { return log(x); }, -1.0)[1]));

  const Taylor<double, 3> constant = zero;
  for (const auto& y : {sqrt(constant), log(constant), 1 / constant, constant * log(constant), acos(constant + 1),
                        hypot(constant, 0), pow(constant, -0.5)}) {
    CHECK(fluxion::is_constant(y));
  }
}

TEST_CASE("series nest, for mixed partials") {
  const auto in_y = [](const auto& x) {
    return derivatives<2>([&](const auto& y) { return exp(x * y) + erf(x) * pow(y, 3); }, decltype(x + 0)(0))[2];
  };
  CHECK(derivatives<3>(in_y, 3.0) == std::array{9.0, 6.0, 2.0, 0.0});  // x^2
}

TEST_CASE("several outputs, and bad indices") {
  CHECK(derivatives<2>([](auto t) { return std::array{t * t, -t}; }, 3.0F)[1] == std::array{-3.0F, -1.0F, 0.0F});
  CHECK_THROWS_WITH(static_cast<void>(Taylor<double, 2>().coefficient(3)),
                    "fluxion: a series of order 2 has no coefficient 3");
  CHECK_THROWS_AS(
      static_cast<void>(derivatives<2>([](const auto& x) { return x[0]; }, std::vector{1.0}, std::vector{1.0, 2.0})),
      std::invalid_argument);
}
