#include <boost/numeric/odeint.hpp>
#include <boost/numeric/odeint/external/eigen/eigen.hpp>
#include <fluxion/eigen.hpp>
#include <fluxion/odeint.hpp>

#include "support/moving.hpp"

namespace ode = boost::numeric::odeint;

namespace {

// y' = u - y from its equilibrium, where the primal alone would allow any step.
template <class State, class Time, class Move, class Stepper>
void relax(Move& move, State y, Stepper stepper, double slack) {
  using X = typename Move::Number;
  const X u = move(1);
  X& entry = *fluxion::detail::entries(y);
  entry = 1;
  const auto system = [&](const State& x, State& rate, const Time& /*t*/) {
    *fluxion::detail::entries(rate) = u - *fluxion::detail::entries(x);
  };
  const auto end = static_cast<Time>(move(5.03));
  ode::integrate_adaptive(std::move(stepper), system, y, Time(0), end, Time(0.02));
  CHECK(test::same(entry, u + (1 - u) * exp(-X(end)), slack));
}

template <class State, class Time, class Move>
void relax_adaptively(Move& move, const State& y, double tolerance = 1e-11) {
  const auto stepper = ode::make_controlled(Time(tolerance), Time(tolerance), ode::runge_kutta_dopri5<State, Time>());
  relax<State, Time>(move, y, stepper, 100 * tolerance / test::tolerance<typename Move::Number>());
}

}  // namespace

TEST_CASE("every kind of state, with plain and dual time") {
  test::in_nested_drivers<double>([]<class X>(test::Mover<X> move) {
    using List = std::vector<X>;
    relax_adaptively<List, double>(move, List(1));
    relax_adaptively<std::array<X, 1>, X>(move, {});
    relax_adaptively<Eigen::VectorX<X>, double>(move, Eigen::VectorX<X>(1));
    relax_adaptively<X, double>(move, X());
    relax<List, X>(move, List(1), ode::runge_kutta4<List, X>(), 1e4);
    relax<List, double>(move, List(1), ode::make_dense_output(1e-11, 1e-11, ode::runge_kutta_dopri5<List>()), 1e4);
    relax<List, double>(move, List(1), ode::bulirsch_stoer<List>(1e-11, 1e-11), 1e4);
  });
  test::in_a_driver<float>(
      []<class X>(test::Mover<X> move) { relax_adaptively<std::array<X, 1>, float>(move, {}, 1e-6); });
}
