#include <ceres/autodiff_cost_function.h>

#include <IpIpoptApplication.hpp>
#include <fluxion/ceres.hpp>
#include <fluxion/ipopt.hpp>

// After fluxion's header, where the example has it before.
#include <ceres/rotation.h>

// Ceres's logging library has macros of these names.
#undef CHECK
#undef CHECK_EQ
#undef CHECK_NE
#undef CHECK_LE
#undef CHECK_LT
#undef CHECK_GE
#undef CHECK_GT
#include "support/check.hpp"

using fluxion::Bounds;
using fluxion::IpoptProblem;
using test::near;

namespace {

struct Turned {
  explicit Turned(double by = 1) : scale(by) {}

  template <class T> bool operator()(const T* rotation, const T* point, T* residuals) const {
    ceres::AngleAxisRotatePoint(rotation, point, residuals);
    residuals[0] += scale * ceres::sqrt(point[0]) * ceres::pow(ceres::abs(point[1]), 1.5) + ceres::fmax(point[2], T(0));
    return ceres::isfinite(residuals[0]);
  }
  double scale;
};

struct Evaluation {
  bool succeeded;
  std::array<double, 21> numbers{};  // The residuals and two blocks of the Jacobian.

  Evaluation(const ceres::CostFunction& cost, std::array<double, 6> x, bool first_is_constant = false) {
    const std::array<const double*, 2> blocks{x.data(), &x[3]};
    std::array<double*, 2> jacobians{first_is_constant ? nullptr : &numbers[3], &numbers[12]};
    succeeded = cost.Evaluate(blocks.data(), numbers.data(), jacobians.data());
  }
};

Ipopt::ApplicationReturnStatus solve(const Ipopt::SmartPtr<IpoptProblem>& problem) {
  const Ipopt::SmartPtr<Ipopt::IpoptApplication> solver = IpoptApplicationFactory();
  solver->Options()->SetIntegerValue("print_level", 0);
  solver->Options()->SetStringValue("sb", "yes");
  solver->Initialize();
  return solver->OptimizeTNLP(Ipopt::GetRawPtr(problem));
}

}  // namespace

TEST_CASE("a cost function gives what Ceres's own does") {
  const ceres::AutoDiffCostFunction<Turned, 3, 3, 3> theirs(new Turned(2));
  Turned borrowed(2);
  const fluxion::CostFunction<Turned, 3, 3, 3> fixed(2.0);
  const fluxion::CostFunction<Turned, ceres::DYNAMIC, 3, 3> dynamic(&borrowed, 3, ceres::DO_NOT_TAKE_OWNERSHIP);
  for (const ceres::CostFunction* ours : std::array<const ceres::CostFunction*, 2>{&fixed, &dynamic}) {
    for (const std::array<double, 6>& x : {std::array{0.1, 0.2, -0.3, 1.0, -2.0, 3.0}, {0, 0, 0, 1, 2, 3}}) {
      for (const bool first_is_constant : {false, true}) {
        const Evaluation got(*ours, x, first_is_constant);
        const Evaluation want(theirs, x, first_is_constant);
        CHECK(got.succeeded);
        for (std::size_t k = 0; k < got.numbers.size(); ++k) CHECK(got.numbers[k] == near(want.numbers[k], 1e-13, 1));
      }
    }
    CHECK(!Evaluation(*ours, {0, 0, 0, -1, 2, 3}).succeeded);
  }
}

TEST_CASE("Ipopt's problem is recorded again where a branch changes") {
  // On the line x + y = 2 the least of (x - 3)^2 + y^2 is at (2.5, -0.5).
  const auto objective = [](const auto& x) {
    return (x[0] > 1 ? 0 : pow(x[0] - 1, 4)) + pow(x[0] - 3, 2) + x[1] * x[1];
  };
  const auto line = [](const auto& x) { return std::array{x[0] + x[1]}; };
  const Ipopt::SmartPtr<IpoptProblem> problem = new IpoptProblem(objective, line, {0, 0}, {{}, {}}, {Bounds{2, 2}});
  REQUIRE(solve(problem) == Ipopt::Solve_Succeeded);
  CHECK((problem->solution().x[0] == near(2.5, 1e-7) && problem->solution().multipliers[0] == near(1, 1e-7)));
  CHECK_THROWS_WITH(IpoptProblem(objective, line, {0, 0}, {{}, {}}, {}),
                    "fluxion: there are 1 constraints but bounds for 0");
}

TEST_CASE("a branch that needs another entry stops Ipopt, and is named") {
  const auto objective = [](const auto& x) {
    return (x[0] > 1 ? pow(x[0] - 1, 3) * x[1] : 0) + pow(x[0] - 3, 2) + x[1] * x[1];
  };
  const auto none = []<class X>(const std::vector<X>& /*x*/) { return std::vector<X>(); };
  const Ipopt::SmartPtr<IpoptProblem> problem = new IpoptProblem(objective, none, {0, 0}, {{}, {}}, {});
  CHECK(solve(problem) == Ipopt::Unrecoverable_Exception);
  CHECK(problem->error().contains("the Hessian now needs the entry (1, 0)"));
}
