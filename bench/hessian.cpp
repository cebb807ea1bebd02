#include "hessian.hpp"

#include <fluxion/fluxion.hpp>

namespace {

const auto list_result = [](const auto& result, std::vector<double>& all) {
  for (std::size_t i = 0; i < result.gradient.size(); ++i) {
    all.push_back(result.gradient[i]);
    for (std::size_t j = 0; j < result.gradient.size(); ++j) all.push_back(result.hessian(i, j));
  }
};

const bench::Entries hessians([] {
  kernels::each([]<class Kernel>(Kernel) {
    const auto compute = [](const auto& x) { return fluxion::hessian(bench::Objective<Kernel>{}, x); };
    bench::enter({bench::one_hessian, Kernel::name, "fluxion",
                  [=] { return bench::point_by_point<Kernel::inputs>(compute, list_result); }});
  });
});

}  // namespace
