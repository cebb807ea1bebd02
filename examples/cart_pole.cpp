// Swings a pole on a cart up with the least effort, by trapezoidal collocation and Ipopt.
#include <IpIpoptApplication.hpp>
#include <fluxion/ipopt.hpp>
#include <iostream>
#include <numbers>
#include <sstream>

namespace {

// Each knot has the cart's position, the pole's angle from hanging, their rates, and the force on the cart.
constexpr std::size_t knots = 21;
constexpr double step = 2.0 / (knots - 1);

template <class T> std::array<T, 4> rates(const T* knot) {
  const T s = sin(knot[1]);
  const T c = cos(knot[1]);
  const T push = (knot[4] + 0.3 * s * (0.5 * knot[3] * knot[3] + 9.81 * c)) / (1 + 0.3 * s * s);
  return {knot[2], knot[3], push, -2 * (push * c + 9.81 * s)};
}

}  // namespace

int main() {
  const auto effort = []<class T>(const std::vector<T>& x) {
    T sum = 0;
    for (std::size_t k = 0; k < knots; ++k) sum += step * x[5 * k + 4] * x[5 * k + 4];
    return sum;
  };
  const auto defects = []<class T>(const std::vector<T>& x) {
    std::vector<T> all;
    for (std::size_t k = 0; k + 1 < knots; ++k) {
      const auto before = rates(&x[5 * k]);
      const auto after = rates(&x[5 * k + 5]);
      for (std::size_t i = 0; i < 4; ++i)
        all.push_back(x[5 * k + 5 + i] - x[5 * k + i] - step / 2 * (before[i] + after[i]));
    }
    return all;
  };

  const std::array<double, 4> upright{1, std::numbers::pi, 0, 0};
  std::vector<double> start(5 * knots);
  std::vector<fluxion::Bounds> bounds(start.size());
  for (std::size_t i = 0; i < 4; ++i) {
    bounds[i] = {0, 0};
    bounds[5 * (knots - 1) + i] = {upright[i], upright[i]};
    for (std::size_t k = 0; k < knots; ++k) start[5 * k + i] = upright[i] * static_cast<double>(k) / (knots - 1);
  }
  for (std::size_t k = 0; k < knots; ++k) bounds[5 * k + 4] = {-20, 20};

  const Ipopt::SmartPtr<fluxion::IpoptProblem> problem =
      new fluxion::IpoptProblem(effort, defects, start, bounds, std::vector(4 * (knots - 1), fluxion::Bounds{0, 0}));
  const Ipopt::SmartPtr<Ipopt::IpoptApplication> solver = IpoptApplicationFactory();
  std::ostringstream log;
  auto* const journal = new Ipopt::StreamJournal("log", Ipopt::J_WARNING);
  journal->SetOutputStream(&log);
  solver->Jnlst()->AddJournal(journal);
  solver->Options()->SetIntegerValue("print_level", 0);
  solver->Options()->SetStringValue("sb", "yes");
  solver->Options()->SetStringValue("derivative_test", "second-order");
  solver->Options()->SetNumericValue("point_perturbation_radius", 1);
  solver->Initialize();
  const bool solved = solver->OptimizeTNLP(Ipopt::GetRawPtr(problem)) == Ipopt::Solve_Succeeded;
  const bool checked = log.str().contains("No errors detected by derivative checker");

  std::cout << "Ipopt's check of the derivatives " << (checked ? "passed" : "failed") << '\n';
  std::cout << "The least effort is " << problem->solution().objective << '\n';
  return solved && checked ? 0 : 1;
}
