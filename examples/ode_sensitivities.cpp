// How the end of an epidemic depends on its rates, through Odeint's adaptive stepper.
#include <array>
#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/stepper/generation.hpp>
#include <fluxion/odeint.hpp>
#include <iostream>

namespace ode = boost::numeric::odeint;

int main() {
  const auto never_infected = []<class T>(const std::vector<T>& rates) {
    using State = std::array<T, 2>;  // The susceptible and the infected.
    const auto epidemic = [&](const State& y, State& change, double /*day*/) {
      change = {-rates[0] * y[0] * y[1], (rates[0] * y[0] - rates[1]) * y[1]};
    };
    State y{0.99, 0.01};
    ode::integrate_adaptive(ode::make_controlled<ode::runge_kutta_dopri5<State>>(1e-11, 1e-11), epidemic, y, 0.0, 400.0,
                            1.0);
    return y[0];
  };

  const double infection = 0.3;
  const double recovery = 0.1;
  const auto [s, slopes] = fluxion::gradient(never_infected, std::vector{infection, recovery});
  std::cout << s << " are never infected. Per unit of infection rate: " << slopes[0]
            << ", of recovery rate: " << slopes[1] << '\n';

  // From the final-size equation, ln(s / 0.99) = (infection / recovery) (s - 1).
  const double by_hand = (s - 1) / (recovery / s - infection);
  return std::abs(slopes[0] - by_hand) < 1e-8 ? 0 : 1;
}
