#include <boost/multiprecision/cpp_bin_float.hpp>
#include <boost/multiprecision/cpp_dec_float.hpp>
#include <boost/multiprecision/cpp_int.hpp>

#include "support/oracle.hpp"

namespace mp = boost::multiprecision;
using fluxion::Dual;

// Clang rejects the decimal type of Boost 1.74.
#if defined(__clang__) && BOOST_VERSION == 107400
using HundredDigits = std::tuple<mp::cpp_bin_float_100>;
#else
using HundredDigits = std::tuple<mp::cpp_bin_float_100, mp::cpp_dec_float_100>;
#endif

TEST_CASE_TEMPLATE_DEFINE("slopes to 98 digits", T, hundred_digits) {
  test::check_first_order<T>({.points = 6, .tolerance = 1e-98});
}
TEST_CASE_TEMPLATE_APPLY(hundred_digits, HundredDigits);

TEST_CASE("constants follow a precision that changes at run time") {
  for (const unsigned digits : {30U, 100U, 50U}) {
    mp::mpfr_float::default_precision(digits);
    test::check_first_order<mp::mpfr_float>({.points = 3, .tolerance = std::pow(10.0, 2.0 - digits)});
  }
}

TEST_CASE("constants follow a number that is more precise than the default") {
  mp::mpfr_float::default_precision(20);
  const Dual<mp::mpfr_float> x(mp::mpfr_float(2, 100), 1);
  test::check_close(test::exact(log10(x).tangent()), 1 / (2 * log(test::Exact(10))), 0, 1e-98);
}

TEST_CASE("a literal does not lower the precision of a derivative") {
  using T = mp::mpfr_float;
  T::default_precision(20);
  const T one(1, 100);
  Dual<T, 4> x(one);
  x.set_tangent(0, one);
  test::check_close(test::exact((x * 2 / 3).tangent(0)), test::Exact(2) / 3, 0, 1e-98);
  const auto series = fluxion::Taylor<T, 2>::variable(one, one) / 3;
  test::check_close(test::exact(series.coefficient(1)), test::Exact(1) / 3, 0, 1e-98);
}

TEST_CASE("expression templates serve as constants, points and branches, and never dangle") {
  using T = mp::mpfr_float_100;
  const T third = T(1) / 3;
  Dual<T> x(third * 3, third + third);
  const auto y = (third * third) * x / (third + 1);
  x = 10;
  CHECK(abs(y.tangent() - T(1) / 18) < 1e-99);
  CHECK(abs(fluxion::derivative([](const auto& t) { return t * t; }, third * 2).derivative - 4 * third) < 1e-99);
  CHECK(Dual<T>("0.1").primal() == T("0.1"));
  CHECK(static_cast<T>(y) == y.primal());
  CHECK(static_cast<double>(y) == test::near(1.0 / 12));
}

TEST_CASE("the functions outside the table work in multiprecision") {
  using X = Dual<mp::cpp_bin_float_100>;
  const X x(12.5, 3);
  int exponent = 0;
  X whole;
  CHECK(frexp(x, &exponent).tangent() == 3.0 / 16);
  CHECK(modf(x, &whole).tangent() == 3);
  CHECK(remquo(x, 4, &exponent).tangent() == 3);
  CHECK(scalbn(x, 2).tangent() == 12);
  CHECK(lround(x) == 13);
  CHECK(ilogb(x) == 3);
  CHECK(fmax(x, 1).tangent() == 3);
  CHECK((isfinite(x) && !signbit(x) && fpclassify(x) == FP_NORMAL));
  CHECK(std::numeric_limits<X>::epsilon() == std::numeric_limits<X::Primal>::epsilon());
  CHECK(sqrt(X(0)).tangent() == 0);
}

TEST_CASE("second derivatives through nested drivers") {
  using T = mp::mpfr_float_100;
  const auto slope = [](const auto& x) {
    return fluxion::derivative([](const auto& t) { return pow(t, t) + erf(t) + hypot(t, 1); }, x).derivative;
  };
  const T by_hand = 2 - 4 / (exp(T(1)) * sqrt(acos(T(-1)))) + 1 / sqrt(T(8));
  CHECK(abs(fluxion::derivative(slope, T(1)).derivative - by_hand) < 1e-98);
}

TEST_CASE("a quotient in several directions") {
  using T = mp::cpp_bin_float_100;
  const auto [x, y, z] = fluxion::variables(T(2), T(3), T(0));
  CHECK((abs((x / y).tangent(1) + T(2) / 9) < 1e-99 && (x / y).tangent(2) == 0 && (x / z).tangent(1) == 0));
}

TEST_CASE("rational arithmetic is exact") {
  using Q = mp::cpp_rational;
  const auto f = [](const auto& x, const auto& y) { return pow(x, 7) / y + abs(y - 1) - pow(x, -3) + max(x, 0); };
  const auto [value, gradient] = fluxion::gradient(f, Q(2, 3), Q(1, 5));
  CHECK(value == Q(640, 2187) + Q(4, 5) - Q(27, 8) + Q(2, 3));
  CHECK(gradient[0] == Q(35 * 64, 729) + Q(243, 16) + 1);
  CHECK(gradient[1] == -Q(25 * 128, 2187) - 1);
}
