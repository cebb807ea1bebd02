#include "batch.hpp"

#include <fluxion/batch.hpp>

#include "back_ends.hpp"

namespace {

template <class Kernel, class... Threads> bench::Work batched(std::size_t count, Threads... threads) {
  const auto points =
      std::make_shared<std::vector<std::array<double, Kernel::inputs>>>(bench::random_points<Kernel::inputs>(count));
  const auto result = std::make_shared<fluxion::JacobianBatch<double>>();
  const auto numbers = [=] {
    std::vector<double> all;
    for (std::size_t p = 0; p < bench::compared_points; ++p) {
      for (int i = 0; i < Kernel::outputs; ++i) {
        all.push_back(result->value(p, i));
        for (int j = 0; j < Kernel::inputs; ++j) all.push_back(result->jacobian(p, i, j));
      }
    }
    return all;
  };
  return {[=] { fluxion::jacobian_batch(Kernel{}, *points, *result, threads...); }, numbers,
          static_cast<double>(count)};
}

// It makes its code and allocates its result.
template <class Kernel> bench::Work first_call(std::size_t count) {
  const auto points = bench::random_points<Kernel::inputs>(count);
  bench::Work work = batched<Kernel>(count);
  work.run();
  work.run = [=] {
    bench::forget_kernels();
    benchmark::DoNotOptimize(fluxion::jacobian_batch(Kernel{}, points));
  };
  return work;
}

const bench::Entries entries([] {
  bench::each_batch([]<class Kernel>(const bench::Table& table, const std::string& row, Kernel, std::size_t count) {
    bench::enter({table, row, "fluxion", [=] { return batched<Kernel>(count); }});
    bench::enter({table, row, "(first call)", [=] { return first_call<Kernel>(count); }});
    bench::enter({table, row, "(2 threads)", [=] { return batched<Kernel>(count, fluxion::Threads{2}); }});
    using enum fluxion::InstructionSet;
    if (table.title != bench::many_points.title) return;
    if (fluxion::machine_code() == avx512)
      bench::enter({table, row, "(AVX2)", [=] { return bench::on_instructions(avx2, batched<Kernel>(count)); }});
    bench::enter({table, row, "(interpreted)", [=] { return bench::on_instructions(none, batched<Kernel>(count)); }});
  });

  using kernels::Scattered;
  const bench::Table worst_case{"Jacobians at 4,096 points that do not share paths, ns per point", 25};
  const auto alone = [](const auto& x) { return fluxion::jacobian(Scattered{}, x); };
  bench::enter({worst_case, Scattered::name, "fluxion", [] { return batched<Scattered>(4096); }});
  bench::enter({worst_case, Scattered::name, "a plain loop",
                [=] { return bench::looped<Scattered>(4096, alone, bench::list_jacobian); }});
});

}  // namespace
