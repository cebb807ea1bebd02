#include "jacobian.hpp"

#include <fluxion/fluxion.hpp>

namespace {

const bench::Entries jacobians([] {
  bench::each_jacobian([]<class Kernel>(const bench::Table& table, Kernel) {
    const auto compute = [](const auto& x) { return fluxion::jacobian(Kernel{}, x); };
    bench::enter({table, Kernel::name, "fluxion",
                  [=] { return bench::point_by_point<Kernel::inputs>(compute, bench::list_jacobian); }});
  });
});

}  // namespace
