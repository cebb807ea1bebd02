#include <fluxion/graph.hpp>

#include "emitted_kernels.hpp"
#include "jacobian.hpp"
#include "large.hpp"

namespace {

using Values = std::vector<double>;

template <class F> bench::Work replayed(F f, std::size_t size, bool with_gradient) {
  const auto program = std::make_shared<fluxion::Program<double>>(fluxion::record(f, bench::random_numbers(size)));
  bench::Work work = bench::gradient_work(size, static_cast<double>(size), [=](const Values& x, Values& gradient) {
    if (!with_gradient) return benchmark::DoNotOptimize(program->value(x));
    fluxion::GradientResult<double> result{0, std::move(gradient)};
    gradient = std::move(program->gradient(x, result).gradient);
  });
  if (!with_gradient) work.numbers = nullptr;
  return work;
}

void enter_replays() {
  bench::each_reverse_problem([](auto f, std::size_t size, const std::string& row) {
    bench::enter({bench::reverse, row, "fluxion", [=] { return replayed(f, size, true); }});
    bench::enter({bench::reverse, row, "(value alone)", [=] { return replayed(f, size, false); }});
  });

  const bench::Table modes{"Forward or reverse, on the Gaussian mixture, ns", 10};
  const bench::Mixture f;
  for (const std::size_t size : {8U, 32U, 64U, 128U, 512U, 2048U}) {
    const std::string row = std::to_string(size) + " inputs";
    const auto forward = [=](const Values& x, Values& gradient) { gradient = fluxion::gradient(f, x).gradient; };
    const auto afresh = [=](const Values& x, Values& gradient) {
      gradient = fluxion::record(f, x).gradient(x).gradient;
    };
    const auto replay = [=] {
      bench::Work work = replayed(f, size, true);
      work.items = 1;
      return work;
    };
    bench::enter({modes, row, "fluxion replay", replay});
    bench::enter({modes, row, "forward", [=] { return bench::gradient_work(size, 1, forward); }});
    bench::enter({modes, row, "(with record)", [=] { return bench::gradient_work(size, 1, afresh); }});
  }
}

void enter_emitted() {
  const bench::Table table{"Emitted code, ns"};
  std::size_t index = 0;
  kernels::each([&]<class Kernel>(Kernel) {
    const auto emitted = [function = emitted_kernels[index++]](const auto& x) {
      decltype(fluxion::jacobian(Kernel{}, x)) result;
      function(x.data(), result.value.data(), result.jacobian.data());
      return result;
    };
    const auto driver = [](const auto& x) { return fluxion::jacobian(Kernel{}, x); };
    bench::enter({table, Kernel::name, "fluxion emit",
                  [=] { return bench::point_by_point<Kernel::inputs>(emitted, bench::list_jacobian); }});
    bench::enter({table, Kernel::name, "jacobian",
                  [=] { return bench::point_by_point<Kernel::inputs>(driver, bench::list_jacobian); }});
  });
}

const bench::Entries replays(enter_replays);
const bench::Entries emitted(enter_emitted);

}  // namespace
