#include "hessian.hpp"

#include <fluxion/batch.hpp>

#include "back_ends.hpp"

namespace {

template <class Kernel> bench::Work batched(bool is_first_call) {
  const auto points = bench::random_points<Kernel::inputs>(1024);
  const auto result = std::make_shared<fluxion::HessianBatch<double>>();
  const auto run = [=] {
    if (is_first_call) bench::forget_kernels(), *result = {};
    fluxion::hessian_batch(bench::Objective<Kernel>{}, points, *result);
  };
  const auto numbers = [=] {
    std::vector<double> all;
    for (std::size_t p = 0; p < bench::compared_points; ++p) {
      for (std::size_t i = 0; i < Kernel::inputs; ++i) {
        all.push_back(result->gradient(p, i));
        for (std::size_t j = 0; j < Kernel::inputs; ++j) all.push_back(result->hessian(p, i, j));
      }
    }
    return all;
  };
  return {run, numbers, 1024};
}

const bench::Entries hessians([] {
  kernels::each_straight([]<class Kernel>(Kernel) {
    const auto compute = [](const auto& x) { return fluxion::hessian(bench::Objective<Kernel>{}, x); };
    bench::enter({bench::one_hessian, Kernel::name, "fluxion",
                  [=] { return bench::point_by_point<Kernel::inputs>(compute, bench::list_hessian); }});
  });
  kernels::each_with_branching([]<class Kernel>(Kernel) {
    bench::enter({bench::many_hessians, Kernel::name, "fluxion", [] { return batched<Kernel>(false); }});
    bench::enter({bench::many_hessians, Kernel::name, "(first call)", [] { return batched<Kernel>(true); }});
  });
});

}  // namespace
