#include <cstring>
#include <numeric>

#include "support/oracle.hpp"

using fluxion::Dual;
using test::Elementary;
using test::Exact;
using test::Overloads;

namespace {
template <class T> constexpr double epsilon = std::numeric_limits<T>::epsilon();
}

TEST_CASE("every overload has the right slopes in double") {
  test::check_first_order<double, Overloads::all>({.points = 40, .tolerance = 4 * epsilon<double>, .decades = 1.5});
}

TEST_CASE("slopes keep their accuracy over forty decades") {
  test::check_first_order<double, Overloads::all>({.points = 40, .tolerance = 4 * epsilon<double>, .decades = 20});
}

TEST_CASE_TEMPLATE("slopes are as accurate as the type", T, float, long double) {
  test::check_first_order<T>({.points = 20, .tolerance = 8 * epsilon<T>});
}

TEST_CASE("every overload has the right second derivatives") {
  test::check_second_order<Overloads::all>({.points = 20, .tolerance = 1e-13});
}

TEST_CASE("zero tangents stay zero at awkward points") { test::check_zero_tangents_stay_zero<Elementary>(); }

TEST_CASE_TEMPLATE("the primal has the bits of the standard function", T, float, double) {
  test::Random random(1);
  const auto compare = [&]<std::size_t... I>(std::index_sequence<I...>, auto ours, auto standard) {
    for (int trial = 0; trial < 50; ++trial) {
      const std::array x{(static_cast<void>(I), static_cast<T>(random.between(-3, 3)))...};
      const T got = ours(Dual<T>(x[I], 1)...).primal();
      const T want = standard(x[I]...);
      CHECK((got == want || (std::isnan(got) && std::isnan(want))));
    }
  };
#define COMPARE(function, Rule, arity)                                             \
  compare(                                                                         \
      std::make_index_sequence<arity>{}, [](auto... x) { return function(x...); }, \
      [](auto... x) { return std::function(x...); });
  FLUXION_STANDARD_FUNCTIONS(COMPARE)
}

TEST_CASE("slopes and curvatures are right far out in the tails") {
  using D = Dual<double>;
  const auto check = [](auto f, double x, const Exact& slope, const Exact& curvature) {
    INFO("at ", x);
    const auto y = f(Dual<D>(D(x, 1), 1));
    CHECK(y.tangent().primal() == test::near(static_cast<double>(slope), 1e-15));
    CHECK(y.tangent().tangent() == test::near(static_cast<double>(curvature), 1e-14));
  };
  for (const double x : {1e-200, 1e-8, 0.74, 0.76, 20.0, 300.1, 800.0}) {
    const Exact sech2 = pow(cosh(Exact(x)), -2);
    check([](auto t) { return tanh(t); }, x, sech2, -2 * tanh(Exact(x)) * sech2);
    check([](auto t) { return logistic(2 * t); }, x, sech2 / 2, -tanh(Exact(x)) * sech2);
    check([](auto t) { return expm1(t); }, -x, exp(-Exact(x)), exp(-Exact(x)));
  }
  for (const double x : {1.99, 2.01, 5.3, 17.77, 26.1, 1e200}) {
    const Exact bell = 2 * exp(-Exact(x) * x) / sqrt(acos(Exact(-1)));
    check([](auto t) { return erf(t); }, x, bell, -2 * Exact(x) * bell);
  }
  for (const double x : {1e-300, 1e-9, 1 - 1e-15}) {
    const Exact rest = 1 - Exact(x) * x;
    check([](auto t) { return asin(t); }, x, 1 / sqrt(rest), x / rest / sqrt(rest));
    check([](auto t) { return atanh(t); }, x, 1 / rest, 2 * x / rest / rest);
  }
  for (const double x : {1e-9, 1e100, 1e200, 1.7e308}) {
    const Exact sum = 1 + Exact(x) * x;
    check([](auto t) { return asinh(t); }, x, 1 / sqrt(sum), -x / sum / sqrt(sum));
    check([](auto t) { return atan(t); }, x, 1 / sum, -2 * Exact(x) / sum / sum);
    check([](auto t) { return hypot(t, 1); }, x, x / sqrt(sum), 1 / sum / sqrt(sum));
    check([](auto t) { return atan2(t, 1); }, x, 1 / sum, -2 * Exact(x) / sum / sum);
  }
  for (const auto& [x, y] : {std::pair{1e-200, 2.5}, {1e-160, 2.0}, {3.0, 1.0001}, {1e300, 1e-5}, {-1.5, 7.0}}) {
    const Exact power = y * pow(Exact(x), Exact(y) - 2);
    check([exponent = y](auto t) { return pow(t, decltype(t)(exponent)); }, x, power * x, power * (Exact(y) - 1));
  }
}
