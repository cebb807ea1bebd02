#include <fluxion/special.hpp>
#include <numbers>

#include "support/oracle.hpp"

using fluxion::Dual;
using test::near;
using test::Overloads;

namespace {

struct Special {
  template <class X, Overloads Which = Overloads::widest> static std::vector<test::Overload<X>> overloads() {
    std::vector<test::Overload<X>> table;
    FLUXION_SPECIAL_FUNCTIONS(TEST_ENTRY)
    FLUXION_SPECIAL_SYNONYMS(TEST_ENTRY)
    return table;
  }
};

using D = Dual<double>;

template <class F> void check(F f, double x, double slope, double curvature, double tolerance = 1e-14) {
  INFO("at ", x);
  const auto y = f(Dual<D>(D(x, 1), 1));
  CHECK(y.tangent().primal() == near(slope, tolerance));
  CHECK(y.tangent().tangent() == near(curvature, tolerance));
}

}  // namespace

TEST_CASE("slopes in double") {
  test::check_first_order<Special, double, Overloads::all>({.points = 8, .tolerance = 4e-15, .allowance = 0.1, .decades = 1.2});
}

TEST_CASE("slopes in float") { test::check_first_order<Special, float>({.points = 2, .tolerance = 2e-6, .allowance = 0.1}); }

TEST_CASE("slopes to 98 digits") {
  test::check_first_order<Special, boost::multiprecision::mpfr_float_100>({.points = 2, .tolerance = 1e-98, .allowance = 0.1});
}

TEST_CASE("second derivatives") {
  test::check_second_order<Special, Overloads::all>({.points = 4, .tolerance = 1e-13, .allowance = 0.1});
}

TEST_CASE("zero tangents stay zero at awkward points") { test::check_zero_tangents_stay_zero<Special>(); }

TEST_CASE("values are those of the function that the name promises") {
  const double x = 0.3;
  CHECK(tgamma(D(x)) == std::tgamma(x));
  CHECK(lgamma(D(x)) == std::lgamma(x));
  CHECK(cyl_bessel_j(2, D(x)).primal() == near(std::cyl_bessel_j(2, x)));
  CHECK(cyl_neumann(2, D(x)).primal() == near(std::cyl_neumann(2, x)));
  CHECK(cyl_bessel_i(2, D(x)).primal() == near(std::cyl_bessel_i(2, x)));
  CHECK(cyl_bessel_k(2, D(x)).primal() == near(std::cyl_bessel_k(2, x)));
  CHECK(sph_bessel(2, D(x)).primal() == near(std::sph_bessel(2, x)));
  CHECK(sph_neumann(2, D(x)).primal() == near(std::sph_neumann(2, x)));
  CHECK(comp_ellint_1(D(x)).primal() == near(std::comp_ellint_1(x)));
  CHECK(comp_ellint_2(D(x)).primal() == near(std::comp_ellint_2(x)));
  CHECK(legendre(3, D(x)).primal() == near(std::legendre(3, x)));
  CHECK(assoc_laguerre(3, 2, D(x)).primal() == near(std::assoc_laguerre(3, 2, x)));
  CHECK(fluxion::sinc(x) == near(std::sin(x) / x));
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
  const test::Exact v = boost::math::erfc_inv(test::Exact(1e-200));
  CHECK(erfc_inv(D(1e-200, 1)).tangent() == near(static_cast<double>(-sqrt(acos(test::Exact(-1))) / 2 * exp(v * v))));
}

TEST_CASE("a pole has no finite slope") {
  CHECK_FALSE(std::isfinite(tgamma(D(0, 1)).tangent()));
  CHECK_FALSE(std::isfinite(gamma_p(0.5, D(0, 1)).tangent()));
  CHECK_FALSE(std::isfinite(cyl_bessel_j(0.5, D(0, 1)).tangent()));
  CHECK_FALSE(std::isfinite(cyl_bessel_i(0.5, D(0, 1)).tangent()));
  CHECK_FALSE(std::isfinite(ellint_2(D(1, 1)).tangent()));
  CHECK_FALSE(std::isfinite(erf_inv(D(1, 1)).tangent()));
}

TEST_CASE("a degree must be whole") {
  CHECK_THROWS_AS(hermite(2.5, D(1)), std::domain_error);
  CHECK_THROWS_AS(sph_bessel(-1, D(1)), std::domain_error);
}
