#include <fluxion/special.hpp>
// The distributions must come after it.
#include <boost/math/distributions/beta.hpp>
#include <boost/math/distributions/gamma.hpp>
#include <boost/math/distributions/lognormal.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/interpolators/cardinal_cubic_b_spline.hpp>
#include <boost/math/interpolators/cubic_hermite.hpp>
#include <boost/math/quadrature/exp_sinh.hpp>
#include <boost/math/quadrature/gauss_kronrod.hpp>
#include <boost/math/quadrature/tanh_sinh.hpp>
#include <boost/math/quadrature/trapezoidal.hpp>
#include <boost/math/tools/roots.hpp>
#include <boost/math/tools/toms748_solve.hpp>
#include <numbers>

#include "support/moving.hpp"

namespace math = boost::math;
using test::same;

namespace {

template <int Arity, class X, class Theirs, class Ours> void check_spelling(X x, Theirs theirs, Ours ours) {
  if constexpr (Arity == 1) {
    if (isnan(ours(x))) x = -x;
    CHECK(same(theirs(x), ours(x)));
  } else if constexpr (Arity == 2) {
    CHECK((same(theirs(2, x), ours(2, x)) && same(theirs(2U, x), ours(2, x))));
  } else {
    CHECK(same(theirs(2U, 3, x), ours(2, 3, x)));
  }
}

const auto spellings = []<class X>(test::Mover<X> move) {
  const X zero = move(0);
  const X one = move(1);
  CHECK(same(math::erf(zero), fluxion::erf(zero)));
  CHECK(same(math::tgamma(4 * one, math::policies::policy<>()), fluxion::tgamma(4 * one)));
  CHECK(same(math::cyl_bessel_j(1, zero), fluxion::cyl_bessel_j(1, zero)));
  CHECK(same(math::hermite(2U, one), 4 * one * one - 2));
  CHECK(same(math::beta(one, 1), 1 / one));
  CHECK(same(math::hypot(one, zero), sqrt(one * one + zero * zero)));
  CHECK(same(math::gamma_p(X(1), zero), -math::expm1(-zero)));
#define SAME_AS_OURS(function, Rule, arity) \
  check_spelling<arity>(                    \
      one / 4, [](auto... x) { return math::function(x...); }, [](auto... x) { return fluxion::function(x...); });
  FLUXION_SPECIAL_FUNCTIONS(SAME_AS_OURS)
  using math::log1p;
  CHECK(same(log1p(zero), log(1 + zero)));

  CHECK_THROWS_WITH_AS(math::gamma_p(one, one), doctest::Contains("no derivative in argument 1"), std::domain_error);
  CHECK_THROWS_AS(math::erf_inv(2 * one), std::domain_error);
};

const auto distributions = []<class X>(test::Mover<X> move) {
  const auto root_two_pi = std::sqrt(2 * std::numbers::pi);
  const X zero = move(0);
  const X one = move(1);
  const X scale = move(2);

  CHECK(same(cdf(math::normal_distribution<X>(0, scale), zero), 0.5 + zero / scale / root_two_pi));
  CHECK(same(pdf(math::normal_distribution<X>(), zero), (1 - zero * zero / 2) / root_two_pi));
  CHECK(same(quantile(math::normal_distribution<X>(), 0.5 + zero), zero * root_two_pi));
  CHECK(same(cdf(math::lognormal_distribution<X>(), one), 0.5 + log(one) / root_two_pi));

  const math::students_t_distribution<X> cauchy(1);
  const math::gamma_distribution<X> gamma(2, scale);
  const math::beta_distribution<X> beta(2, 1);
  for (const X& x : {zero, move(0.3), one}) {
    CHECK(same(cdf(cauchy, x), 0.5 + atan(x) / std::numbers::pi));
    CHECK(same(cdf(complement(cauchy, x)), 0.5 - atan(x) / std::numbers::pi));
    CHECK(same(pdf(cauchy, x), 1 / (std::numbers::pi * (1 + x * x))));
    CHECK(same(pdf(gamma, x), x * exp(-x / scale) / (scale * scale)));
    CHECK(same(cdf(gamma, x), 1 - (1 + x / scale) * exp(-x / scale)));
    CHECK(same(pdf(beta, x), 2 * x));
    CHECK(same(cdf(beta, x), x * x));
    CHECK(same(cdf(complement(beta, x)), 1 - x * x));
  }
};

}  // namespace

TEST_CASE("Boost's spellings and distributions, at their special values") {
  test::in_nested_drivers<double>(spellings);
  test::in_nested_drivers<double>(distributions);
  test::in_a_driver<float>(distributions);
}

TEST_CASE("quadrature, root finders and splines") {
  test::in_a_driver<double>([]<class X>(test::Mover<X> move) {
    const X p = move(1);
    const X end = move(2);
    const auto decay = [&](const X& x) { return exp(-p * x); };
    const X area = (1 - exp(-p * end)) / p;
    CHECK(same(math::quadrature::gauss<X, 15>::integrate(decay, X(0), end), area));
    CHECK(same(math::quadrature::gauss_kronrod<X, 15>::integrate(decay, X(0), end), area));
    CHECK(same(math::quadrature::tanh_sinh<X>().integrate(decay, X(0), end), area));
    CHECK(same(math::quadrature::exp_sinh<X>().integrate(decay), 1 / p, 1e3));
    CHECK(same(math::quadrature::trapezoidal(decay, X(0), end), area, 1e7));

    const auto residual = [&](const X& x) { return x * x * x - 8 * p; };
    const auto with_slope = [&](const X& x) { return std::pair{residual(x), 3 * x * x}; };
    CHECK(same(math::tools::newton_raphson_iterate(with_slope, X(3), X(0.5), X(5), 50), 2 * cbrt(p)));
    std::uintmax_t budget = 100;
    const auto bracket = math::tools::toms748_solve(residual, X(0.5), X(4.9), math::tools::eps_tolerance<X>(), budget);
    CHECK(same((bracket.first + bracket.second) / 2, 2 * cbrt(p), 1e4));

    const std::vector<X> line{0, p, 2 * p, 3 * p, 4 * p, 5 * p};
    const math::interpolators::cardinal_cubic_b_spline<X> spline(line.data(), line.size(), 0, 1);
    const math::interpolators::cubic_hermite<std::vector<X>> hermite({0, 1, 2, 3, 4, 5}, std::vector(line),
                                                                     std::vector(6, p));
    CHECK(same(spline(end), p * end));
    CHECK(same(hermite(end), p * end));
  });
}
