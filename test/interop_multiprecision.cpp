#include <boost/multiprecision/mpfr.hpp>
#include <fluxion/multiprecision.hpp>
#include <fluxion/odeint.hpp>
#include <fluxion/sparse.hpp>
#include <fluxion/special.hpp>
// The distributions must come after it.
#include <boost/math/distributions/normal.hpp>
#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/stepper/generation.hpp>
#include <fluxion/graph.hpp>

#include "support/moving.hpp"

namespace mp = boost::multiprecision;
namespace ode = boost::numeric::odeint;
using T = mp::number<mp::mpfr_float_backend<50>, mp::et_off>;
using test::same;

TEST_CASE("Boost, std::complex and implicit in 50 digits") {
  test::in_a_driver<T>([]<class X>(test::Mover<X> move) {
    const X zero = move(0);
    CHECK(same(cdf(boost::math::normal_distribution<X>(), zero), 0.5 + zero / sqrt(2 * acos(T(-1)))));

    const std::complex<X> z(zero, move(2));
    CHECK(same((std::sqrt(z) * std::sqrt(z)).real(), zero));
    CHECK(same(fluxion::implicit([](const auto& x, const auto& p) { return x * x * x - p; }, T(2), 8 + zero),
               cbrt(8 + zero)));

    using State = std::vector<X>;
    State y{X(1)};
    const auto relax = [&](const State& x, State& rate, const T& /*t*/) { rate[0] = 1 + zero - x[0]; };
    ode::integrate_adaptive(ode::make_controlled<ode::runge_kutta_dopri5<State, T>>(T(1e-20), T(1e-20)), relax, y, T(0),
                            T(1), T(0.5));
    CHECK(test::largest_part(X(y[0] - (1 + zero - zero * exp(T(-1))))) < 1e-18);
  });
}

TEST_CASE("Hessians, sparse Jacobians and programs in 50 digits") {
  const auto f = [](const auto& x) { return x[0] * log(x[1]); };
  const std::vector x{T(2), T(3)};
  CHECK(same(fluxion::hessian(f, x).hessian(1, 1), T(-2) / 9));
  CHECK(same(fluxion::sparse_jacobian(f, x).jacobian(0, 1), T(2) / 3));
  CHECK(same(fluxion::record(f, std::vector{T(1), T(1)}).gradient(x).gradient[0], log(T(3))));
}
