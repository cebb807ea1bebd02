#include "jacobian.hpp"

#include <fluxion/fluxion.hpp>

namespace {

const bench::Entries jacobians([] {
  kernels::each_straight([]<class Kernel>(Kernel) {
    const auto compute = [](const auto& x) { return fluxion::jacobian(Kernel{}, x); };
    bench::enter({bench::one_jacobian, Kernel::name, "fluxion",
                  [=] { return bench::point_by_point<Kernel::inputs>(compute, bench::list_jacobian); }});
  });
});

}  // namespace
