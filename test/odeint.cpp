#include <boost/numeric/odeint.hpp>
#include <boost/numeric/odeint/external/eigen/eigen.hpp>
#include <boost/numeric/odeint/iterator/times_time_iterator.hpp>
#include <fluxion/eigen.hpp>
#include <fluxion/odeint.hpp>
#include <functional>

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

TEST_CASE("a step that lands on a time keeps the derivatives in that time") {
  test::in_nested_drivers<double>([]<class X>(test::Mover<X> move) {
    using State = std::array<X, 1>;
    using Dopri = ode::runge_kutta_dopri5<State, X>;
    const auto system = [](const State& y, State& rate, const X& t) { rate[0] = t - y[0]; };
    const X start = move(0);
    State y;
    std::vector<X> seen;
    const std::function<void(const State&, const X&)> observe = [&](const State& state, const X& t) {
      CHECK(test::same(state[0], t - 1 + (3 - start) * exp(start - t), 1e6));
      seen.push_back(t);
    };
    const auto anew = [&]() -> State& {
      seen.clear();
      return y = {X(2)};
    };

    const auto to_the_end = [&](const auto& stepper) {
      for (const int steps : {0, 1, 10, 32, -10}) {
        const double dt = steps == 32 ? 1.0 / 64 : std::copysign(0.01, steps);
        const X end = move(std::abs(steps) * dt);
        CHECK(ode::integrate_adaptive(stepper(dt), system, anew(), start, end, X(dt), observe) == std::abs(steps));
        CHECK((std::ssize(seen) == std::abs(steps) + 1 && test::same(seen.back(), end)));
        observe(y, end);
      }
    };
    const auto fixed = [](double /*dt*/) { return ode::runge_kutta4<State, X>(); };
    const auto controlled = [](double dt) { return ode::make_controlled(X(1e-7), X(1e-7), X(dt), Dopri()); };
    const auto dense = [](double dt) { return ode::make_dense_output(X(1e-7), X(1e-7), X(dt), Dopri()); };
    to_the_end(fixed);
    to_the_end(controlled);
    to_the_end(dense);

    const X dt = 1.0 / 64;
    const std::vector<X> times{start, move(0), move(0.25), move(0.25), move(0.3), move(0.5)};
    ode::integrate_times(fixed(0), system, anew(), times, dt, observe);
    CHECK(seen.size() == 6);
    ode::integrate_times(controlled(1.0 / 64), system, anew(), times, dt, observe, ode::max_step_checker());
    CHECK(seen.size() == 6);

    for (const auto& [state, t] : boost::make_iterator_range(
             ode::make_times_time_range(fixed(0), system, anew(), times.begin(), times.end(), dt)))
      observe(state, t);
    CHECK((seen.size() == 6 && test::same(seen.back(), times.back())));
    for (const auto& [state, t] : boost::make_iterator_range(
             ode::make_adaptive_time_range(dense(1.0 / 64), system, anew(), start, times[2], dt)))
      observe(state, t);
    CHECK((seen.size() == 17 && test::same(seen.back(), times[2])));

    const X between = move(1.0 / 32);
    ode::integrate_const(controlled(1.0 / 64), system, anew(), start, X(0.1), between, observe);
    CHECK(seen.size() == 4);
    ode::integrate_n_steps(dense(1.0 / 64), system, anew(), start, between, 3, observe);
    CHECK(seen.size() == 4);
  });
}
