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

  const bench::Table modes{"Replay or driver, on the Gaussian mixture, ns", 10};
  const bench::Mixture f;
  for (const std::size_t size : {8U, 32U, 64U, 128U, 512U, 2048U}) {
    const std::string row = std::to_string(size) + " inputs";
    const auto by_driver = [=](const Values& x, Values& gradient) { gradient = fluxion::gradient(f, x).gradient; };
    const auto afresh = [=](const Values& x, Values& gradient) {
      gradient = fluxion::record(f, x).gradient(x).gradient;
    };
    const auto replay = [=] {
      bench::Work work = replayed(f, size, true);
      work.items = 1;
      return work;
    };
    bench::enter({modes, row, "fluxion replay", replay});
    bench::enter({modes, row, "gradient", [=] { return bench::gradient_work(size, 1, by_driver); }});
    bench::enter({modes, row, "(with record)", [=] { return bench::gradient_work(size, 1, afresh); }});
  }
}

void enter_recordings() {
  bench::each_recording([](auto f, std::size_t size, const std::string& row) {
    const auto run = [=, x = bench::random_numbers(size)] { benchmark::DoNotOptimize(fluxion::record(f, x).inputs()); };
    bench::enter(
        {bench::recording, row, "fluxion", [=] { return bench::Work{run, nullptr, static_cast<double>(size)}; }});
  });
}

void enter_pictures() {
  using Node = fluxion::Node<double>;
  const auto add = [](const std::string& name, auto print) {
    for (const std::size_t size : {100U, 10'000U}) {
      const auto prepare = [=](bool printed) {
        const auto graph = std::make_shared<fluxion::Graph<double>>();
        const auto build = [size](fluxion::Graph<double>& in) {
          std::vector<Node> x;
          for (const double value : bench::random_numbers(size))
            x.push_back(in.variable(value, "x" + std::to_string(x.size())));
          return bench::Ackley{}(x);
        };
        const auto run = [=, y = build(*graph), owner = graph] {
          fluxion::Graph<double> another;
          printed ? benchmark::DoNotOptimize(print(y)) : benchmark::DoNotOptimize(build(another).value());
        };
        return bench::Work{run, nullptr, static_cast<double>(size)};
      };
      const bench::Table table{"Printing the graph of Ackley's function, ns per input", 3};
      const std::string row = name + ", " + std::to_string(size);
      bench::enter({table, row, "fluxion", [=] { return prepare(true); }});
      bench::enter({table, row, "building it", [=] { return prepare(false); }});
    }
  };
  add("dot", [](const Node& y) { return dot(y); });
  add("formula", [](const Node& y) { return formula(y); });
  add("tree", [](const Node& y) { return tree(y); });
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
const bench::Entries recordings(enter_recordings);
const bench::Entries pictures(enter_pictures);
const bench::Entries emitted(enter_emitted);

}  // namespace
