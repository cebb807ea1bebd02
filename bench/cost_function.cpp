// The same functors through each cost function, as Ceres calls them.
#include <ceres/autodiff_cost_function.h>

#include <fluxion/ceres.hpp>

#include "contest.hpp"
#include "untuned.hpp"

namespace {

// The kernel's inputs are two parameter blocks.
template <class Kernel> struct Functor {
  static constexpr int first = Kernel::inputs * 2 / 3;
  static constexpr int second = Kernel::inputs - first;

  template <class T> bool operator()(const T* a, const T* b, T* residuals) const {
    const auto y = [&]<int... I>(std::integer_sequence<int, I...> /*indices*/) {
      return Kernel{}(std::array<T, Kernel::inputs>{(I < first ? a[I] : b[std::max(I - first, 0)])...});
    }(std::make_integer_sequence<int, Kernel::inputs>{});
    std::ranges::copy(y, residuals);
    return true;
  }
};

template <template <class, int, int...> class Cost, class Kernel> bench::Work evaluations() {
  using F = Functor<Kernel>;
  constexpr std::size_t m = Kernel::outputs;
  const std::shared_ptr<ceres::CostFunction> cost = std::make_shared<Cost<F, m, F::first, F::second>>(new F);
  const auto evaluate = [cost](const auto& x) {
    std::array<double, m * (1 + Kernel::inputs)> numbers;
    const std::array blocks{x.data(), x.data() + F::first};
    std::array jacobians{&numbers[m], &numbers[m * (1 + F::first)]};
    cost->Evaluate(blocks.data(), numbers.data(), jacobians.data());
    return numbers;
  };
  return bench::point_by_point<Kernel::inputs>(evaluate,
                                               [](const auto& numbers, auto& all) { all.append_range(numbers); });
}

template <class... Kernel> void enter() {
  const bench::Table table{"A cost function for Ceres, ns", 20};
  (bench::enter({table, Kernel::name, "fluxion", evaluations<fluxion::CostFunction, Kernel>}), ...);
  (bench::enter({table, Kernel::name, "Ceres Jet", evaluations<ceres::AutoDiffCostFunction, Kernel>}), ...);
}

using namespace kernels;
const bench::Entries entries(enter<Reprojection, RelativePose, RobotArm, TwoPeaks, Reactor, Bicycle>);

}  // namespace
