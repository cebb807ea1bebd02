#include <boost/multiprecision/mpfr.hpp>
#include <fluxion/multiprecision.hpp>
#include <numbers>

#include "support/special_table.hpp"

using fluxion::Dual;
using test::near;
using test::Overloads;

namespace {

// A slope passes through zero where its function does not, so the function's size counts towards the tolerance.
template <class T> void check_close(const T& got, const T& want, const T& value, double tolerance) {
  using std::abs;
  CHECK_MESSAGE(abs(got - want) <= tolerance * (abs(want) + abs(value) / 8) + 1e-110, "got ", got, ", want ", want);
}

template <class T, Overloads Which = Overloads::widest> void check_slopes(int rows, double tolerance) {
  using X = Dual<T, 3>;
  test::each_special<T, X, Which>(rows, [&](const auto& overload, const auto& row) {
    test::Arguments<X> x;
    for (std::size_t i = 0; i < 3; ++i) x[i] = row.point[i] - 0.75 * X::variable(0, i);
    const X y = overload.call(x);
    check_close<T>(y.primal(), row.value, row.gradient[overload.arity - 1], 100 * tolerance);
    for (std::size_t i = 0; i < 3; ++i) {
      check_close<T>(y.tangent(i) / -0.75F, overload.varies(i) ? row.gradient[i] : T(0), row.value, tolerance);
    }
  });
}

using D = Dual<double>;

template <class F> void check(F f, double x, double slope, double curvature, double tolerance = 1e-14) {
  INFO("at ", x);
  const auto y = f(Dual<D>(D(x, 1), 1));
  CHECK(y.tangent().primal() == near(slope, tolerance));
  CHECK(y.tangent().tangent() == near(curvature, tolerance));
}

}  // namespace

TEST_CASE("slopes in double") { check_slopes<double, Overloads::all>(8, 4e-15); }
TEST_CASE("slopes in float") { check_slopes<float>(8, 2e-6); }
TEST_CASE("slopes to 98 digits") { check_slopes<boost::multiprecision::mpfr_float_100>(1, 1e-98); }

TEST_CASE("second derivatives") {
  using X = Dual<Dual<double, 3>, 3>;
  test::each_special<double, X, Overloads::all>(8, [](const auto& overload, const auto& row) {
    test::Arguments<X> x;
    for (std::size_t i = 0; i < 3; ++i) x[i] = row.point[i] + 0.5 * X::variable(X::Primal::variable(0, i), i);
    const X y = overload.call(x);
    for (std::size_t k = 0; k < 9; ++k) {
      const double want = overload.varies(k / 3) && overload.varies(k % 3) ? row.hessian[k / 3][k % 3] : 0;
      check_close(4 * y.tangent(k / 3).tangent(k % 3), want, row.value, 1e-13);
    }
  });
}

TEST_CASE("zero tangents stay zero at awkward points") { test::check_zero_tangents_stay_zero<test::Special>(); }

TEST_CASE("the gamma functions have the bits of the standard ones") {
  for (const double x : {-2.5, 0.3, 7.0, 150.25}) {
    CHECK(tgamma(D(x)) == std::tgamma(x));
    CHECK(lgamma(D(x)) == std::lgamma(x));
  }
}

TEST_CASE("the first terms of each series at its special point") {
  using std::numbers::pi;
  check([](auto x) { return cyl_bessel_j(0, x); }, 0, 0, -0.5);
  check([](auto x) { return cyl_bessel_j(1, x); }, 0, 0.5, 0);
  check([](auto x) { return cyl_bessel_i(2, x); }, 0, 0, 0.25);
  check([](auto x) { return sph_bessel(1, x); }, 0, 1.0 / 3, 0);
  check([](auto x) { return sph_bessel(2, x); }, 0, 0, 2.0 / 15);
  check([](auto x) { return sinc(x); }, 0, 0, -1.0 / 3);
  check([](auto x) { return sinc(x); }, -1e-9, 1e-9 / 3, -1.0 / 3);
  check([](auto x) { return ellint_1(x); }, 0, 0, pi / 4);
  check([](auto x) { return ellint_2(x); }, 1e-9, -pi / 4e9, -pi / 4);
  check([](auto x) { return lambert_w0(x); }, 0, 1, -2);
  check([](auto x) { return erf_inv(x); }, 0, std::sqrt(pi) / 2, 0);
  check([](auto x) { return legendre_p(4, x); }, 1, 10, 45);
  check([](auto x) { return hermite(0, x); }, 1, 0, 0);
  check([](auto x) { return laguerre(2, x); }, 0, -2, 1);
  check([](auto x) { return gamma_p(1, x); }, 0, 1, -1);
  check([](auto x) { return gamma_p(2, x); }, 0, 0, 1);
  check([](auto x) { return ibeta(2, 1, x); }, 0, 0, 2);
  check([](auto x) { return ibeta(1, 2, x); }, 1, 0, -2);
  check([](auto x) { return lgamma(x); }, 1, -std::numbers::egamma, pi * pi / 6);
  check([](auto x) { return beta(x, 1); }, 1e10, -1e-20, 2e-30);  // B(a, 1) = 1/a
}

TEST_CASE("the inverse error function is accurate in its tail") {
  using Exact = boost::multiprecision::mpfr_float_100;
  const Exact v = boost::math::erfc_inv(Exact(1e-200));
  CHECK(erfc_inv(D(1e-200, 1)).tangent() == near(static_cast<double>(-sqrt(acos(Exact(-1))) / 2 * exp(v * v))));
}

TEST_CASE("a pole has no finite slope") {
  CHECK_FALSE(std::isfinite(tgamma(D(0, 1)).tangent()));
  CHECK_FALSE(std::isfinite(gamma_p(0.5, D(0, 1)).tangent()));
  CHECK(cyl_bessel_j(0.5, D(0, 1)).tangent() == test::inf);
  CHECK(cyl_bessel_i(0.5, D(0, 1)).tangent() == test::inf);
  CHECK(cyl_bessel_i(-0.5, D(0, 1)).tangent() == -test::inf);
  CHECK_FALSE(std::isfinite(ellint_2(D(1, 1)).tangent()));
  CHECK_FALSE(std::isfinite(erf_inv(D(1, 1)).tangent()));
}

TEST_CASE("a degree must be whole") {
  CHECK_THROWS_AS(hermite(2.5, D(1)), std::domain_error);
  CHECK_THROWS_AS(sph_bessel(-1, D(1)), std::domain_error);
}
