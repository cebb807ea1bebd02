#include "jacobian.hpp"

#include <fluxion/fluxion.hpp>

namespace {

const auto list_result = [](const auto& result, std::vector<double>& all) {
  for (std::size_t i = 0; i < result.jacobian.rows(); ++i) {
    all.push_back(result.value[i]);
    for (std::size_t j = 0; j < result.jacobian.cols(); ++j) all.push_back(result.jacobian(i, j));
  }
};

const bench::Entries jacobians([] {
  kernels::each([]<class Kernel>(Kernel) {
    const auto compute = [](const auto& x) { return fluxion::jacobian(Kernel{}, x); };
    bench::enter({bench::one_jacobian, Kernel::name, "fluxion",
                  [=] { return bench::point_by_point<Kernel::inputs>(compute, list_result); }});
  });
});

}  // namespace
