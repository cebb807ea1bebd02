// Special points, and the functions that are not in the rule table.
#include <algorithm>
#include <fluxion/fluxion.hpp>

#include "support/check.hpp"

using fluxion::Dual;
using test::inf;
using test::near;
using test::opaque;

namespace {

using D = Dual<double>;
using D2 = Dual<double, 2>;
using DD = Dual<D>;

D variable(double x) { return D::variable(opaque(x)); }
DD twice(double x) { return DD::variable(variable(x)); }
std::array<double, 3> orders(const DD& y) { return {y.primal().primal(), y.tangent().primal(), y.tangent().tangent()}; }

}  // namespace

TEST_CASE("known values") {
  const D x = variable(3);
  CHECK((pow(cos(2 * pow(cos(x), 2)), 4) + pow(cos(x), 2)).primal() == near(1.0008508838138923, 3e-16));
  CHECK(atanh(2 * variable(0.1)).tangent() == near(25.0 / 12, 3e-16));
}

TEST_CASE("powers at 0") {
  const DD x = twice(0);
  for (const DD& y : {pow(x, 0), pow(x, 0.0), pow(x, DD(0))}) CHECK(orders(y) == std::array{1.0, 0.0, 0.0});
  for (const DD& y : {pow(x, 1), pow(x, 1.0), pow(x, DD(1))}) CHECK(orders(y) == std::array{0.0, 1.0, 0.0});
  for (const DD& y : {pow(x, 2), pow(x, 2.0), pow(x, DD(2)), pow(x, D(2))})
    CHECK(orders(y) == std::array{0.0, 0.0, 2.0});
  for (const DD& y : {pow(x, 3), pow(x, 7), pow(x, 2.5), pow(0, x + 2)}) CHECK(orders(y) == std::array{0.0, 0.0, 0.0});
  CHECK(pow(D2::variable(0, 0), 0.5).tangents() == std::array{inf, 0.0});
  CHECK(pow(D2::variable(0, 0), D2::variable(2, 1)).tangents() == std::array{0.0, 0.0});
}

TEST_CASE("a negative base spoils only the exponent's direction") {
  const D2 y = pow(D2::variable(-2, 0), D2::variable(3, 1));
  CHECK(y.tangent(0) == 12);
  CHECK(std::isnan(y.tangent(1)));
}

TEST_CASE("whole powers agree with pow") {
  test::Random random(3);
  for (int trial = 0; trial < 200; ++trial) {
    const double x = random.sign() * random.between(0.1, 9);
    const int n = trial % 17 - 8;
    const D y = pow(variable(x), n);
    CHECK(y.primal() == near(std::pow(x, n), 4.5e-16));
    CHECK(y.tangent() == near(n * std::pow(x, n - 1), 9e-16));
  }
  CHECK(pow(variable(-1), 4'000'000'001ULL).tangent() == 4'000'000'001.0);
}

TEST_CASE("poles") {
  CHECK(acos(D2(opaque(1.0))).tangents() == std::array{0.0, 0.0});
  CHECK(acos(variable(1)).tangent() == -inf);
  CHECK(sqrt(-variable(0)).tangent() == -inf);
  CHECK(log(variable(-0.0)).tangent() == inf);
  CHECK(cbrt(variable(0)).tangent() == inf);
  CHECK(std::isnan(atan2(variable(0), 0).tangent()));
}

TEST_CASE("outside the domain the slope is NaN like the value") {
  const D x = variable(-2);
  for (const D& y :
       {log(x), log2(x), log10(x), log1p(x), sqrt(x), asin(x), acosh(x), atanh(x), pow(x, 0.5), fmod(x, 0)}) {
    CHECK(std::isnan(y.tangent()));
  }
}

TEST_CASE("at infinity a slope takes its limit") {
  const D x = variable(inf);
  for (const D& y :
       {atan(x), tanh(x), erf(x), asinh(x), log(x), cbrt(x), atan2(1, x), logistic(x), exp(-x), pow(x, -2)}) {
    CHECK(y.tangent() == 0);
  }
  CHECK(log1pexp(x).tangent() == 1);
  CHECK(logaddexp(-x, -inf).primal() == -inf);
}

TEST_CASE("kinks and ties") {
  CHECK(abs(variable(0.0)).tangent() == 1);
  CHECK(abs(variable(-0.0)).tangent() == -1);
  CHECK(orders(abs(twice(0)) * abs(twice(0))) == std::array{0.0, 0.0, 2.0});
  CHECK(hypot(variable(0), 0).tangent() == 0);
  CHECK(hypot(0, 0, variable(0)).tangent() == 0);

  const D a(1, 2);
  const D b(1, 3);
  for (const D& y : {min(a, b), max(a, b), fmin(a, b), fmax(a, b), std::max(a, b), clamp(a, b, b), max(a, 1)})
    CHECK(y.tangent() == 2);
  CHECK(fdim(a, b).tangent() == 0);
}

TEST_CASE("selection passes on one argument's tangent") {
  const D a(1, 2);
  const D b(4, inf);
  CHECK(min(b, a).tangent() == 2);
  CHECK(max(0, a).tangent() == 2);
  CHECK(fmin(test::nan, a).tangent() == 2);
  CHECK(fmax(a, test::nan).tangent() == 2);
  CHECK(clamp(9, 0, a).tangent() == 2);
  CHECK(clamp(a, 2.0, 3).tangent() == 0);
  CHECK(fdim(5, a).tangent() == -2);
  CHECK(floor(b).tangent() == 0);
}

TEST_CASE("decomposition") {
  const D x(12.75, 3);
  int n = 0;
  const D fraction = frexp(x, &n);
  CHECK((n == 4 && fraction == 12.75 / 16 && fraction.tangent() == 3.0 / 16));
  CHECK((ldexp(fraction, n).tangent() == 3 && scalbn(x, 1).tangent() == 6 && scalbln(x, -1L).tangent() == 1.5));
  CHECK(ldexp(D(0x1p1000, 0x1p1001), -1500).tangent() == 0x1p-499);
  CHECK(frexp(D(0x1p-1070, 0x1p-1070), &n).tangent() == 0.5);

  D whole(0, 1);
  const D part = modf(x, &whole);
  CHECK((part == 0.75 && part.tangent() == 3 && whole == 12 && whole.tangent() == 0));

  const D rest = remquo(x, D(4, 1), &n);
  CHECK((rest == 0.75 && n == 3 && rest.tangent() == 0));
  CHECK(fmod(1, variable(0.1)).tangent() == -9);

  CHECK((ilogb(x) == 3 && lround(x) == 13 && llround(-x) == -13 && lrint(D(2.5)) == 2 && llrint(x) == 13));
  CHECK((nexttoward(x, 12.75L + 0x1p-60L) == std::nextafter(12.75, 13) && nexttoward(x, 0).tangent() == 3));
}

TEST_CASE("classification") {
  const D x(-2, test::nan);
  CHECK((isfinite(x) && isnormal(x) && signbit(x) && !isnan(x) && !isinf(x) && fpclassify(x) == FP_NORMAL));
  CHECK((isless(x, 0) && islessequal(x, -2) && isgreater(0, x) && isgreaterequal(x, x) && islessgreater(x, 1)));
  CHECK((isunordered(x, test::nan) && !isunordered(x, 1)));
}

TEST_CASE("sincos") {
  const auto [sine, cosine] = sincos(D(0.5, 2));
  CHECK(sine.tangent() == near(2 * std::cos(0.5)));
  CHECK(cosine.tangent() == near(-2 * std::sin(0.5)));
  D x(0.5, 2);
  D other;
  sincos(x, &x, &other);
  CHECK((x == sine && other == cosine));
}

namespace {

// e^(k x), with a parameter that is not differentiated and work shared between value and slope.
struct Growth {
  static constexpr const char* name = "growth";
  double rate;
  int* shared_calls;

  [[nodiscard]] double value(double x) const { return std::exp(rate * x); }
  template <class T> [[nodiscard]] T slope(const T& /*x*/, const T& v) const { return rate * v; }
  [[nodiscard]] fluxion::ValueAndSlope<double> value_and_slope(double x) const {
    ++*shared_calls;
    return {value(x), rate * value(x)};
  }
};

}  // namespace

TEST_CASE("a user's rule has parameters, shares work, and nests") {
  int shared_calls = 0;
  const Growth growth{3, &shared_calls};
  CHECK(fluxion::chain(growth, 0.0) == 1);
  CHECK(orders(fluxion::chain(growth, twice(0))) == std::array{1.0, 3.0, 9.0});
  CHECK(shared_calls == 1);
}
