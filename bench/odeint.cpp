#include <boost/numeric/odeint/stepper/runge_kutta4.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>
#include <fluxion/odeint.hpp>

#include "contest.hpp"
#include "ours.hpp"
#include "peers/ceres.hpp"

namespace {

namespace ode = boost::numeric::odeint;

// A ring of species, each of which eats the one before it. The steps are fixed, since a Jet has no error control.
template <class Stepper, class State, class X> [[gnu::flatten]] X population(State y, const std::array<X, 3>& rates) {
  const auto system = [&](const State& now, State& change, double /*time*/) {
    const std::size_t n = now.size();
    for (std::size_t i = 0; i < n; ++i)
      change[i] = now[i] *
                  (rates[0] * now[i == 0 ? n - 1 : i - 1] - rates[1] * now[i + 1 == n ? 0 : i + 1] - rates[2] * now[i]);
  };
  for (std::size_t i = 0; i < y.size(); ++i) y[i] = X(1.0 / static_cast<double>(1 + i));
  Stepper stepper;
  for (int step = 0; step < 20; ++step) stepper.do_step(system, y, 0.05 * step, 0.05);
  return y[0];
}

template <class Library, class Stepper, class State> void enter(const char* row, const State& shape) {
  const auto compute = [=](const std::array<double, 3>& x) {
    return population<Stepper>(
        shape, std::array{Library::template variable<3>(x[0], 0), Library::template variable<3>(x[1], 1),
                          Library::template variable<3>(x[2], 2)});
  };
  const auto list = [](const auto& y, std::vector<double>& all) { all.push_back(Library::derivative(y, 1)); };
  bench::enter({{"Inside Odeint, 20 steps with 3 directions, ns", 8}, row, Library::name, [=] {
                  return bench::point_by_point<3>(compute, list);
                }});
}

template <class Library> void enter_all() {
  using Few = std::array<typename Library::template Number<3>, 3>;
  using Many = std::vector<typename Library::template Number<3>>;
  enter<Library, ode::runge_kutta4<Few>>("Runge-Kutta 4, 3 states", Few());
  enter<Library, ode::runge_kutta4<Many>>("Runge-Kutta 4, 100 states", Many(100));
  enter<Library, ode::runge_kutta_dopri5<Few>>("Dormand-Prince, 3 states", Few());
  enter<Library, ode::runge_kutta_dopri5<Many>>("Dormand-Prince, 100 states", Many(100));
}

const bench::Entries ours(enter_all<bench::Ours>);
const bench::Entries ceres(enter_all<bench::Ceres>);

}  // namespace
