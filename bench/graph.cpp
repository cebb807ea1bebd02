#include <fluxion/graph.hpp>

#include "optimisation.hpp"

namespace {

using Values = std::vector<double>;

// A program that has been called often enough to take its final form.
template <class F> bench::Work replayed(F f, std::size_t size, double items) {
  const auto program = fluxion::record(f, bench::random_numbers(size)).eager();
  bench::Work work = bench::gradient_work(size, items, [=](const Values& x, Values& gradient) {
    fluxion::GradientResult<double> result{0, std::move(gradient)};
    gradient = std::move(program.gradient(x, result).gradient);
  });
  for (int call = 0; call < 8; ++call) work.run();
  return work;
}

void enter_replays() {
  bench::each_large_gradient([](auto f, std::size_t size, const std::string& row) {
    bench::enter({bench::program_gradient, row, "fluxion", [=] { return replayed(f, size, 1); }});
  });
  bench::each_million_inputs([](auto f, std::size_t size, const std::string& row) {
    bench::enter({bench::million_inputs, row, "fluxion", [=] { return replayed(f, size, static_cast<double>(size)); }});
  });
  bench::each_reverse_problem([](auto f, std::size_t size, const std::string& row) {
    bench::enter({bench::reverse, row, "fluxion", [=] { return replayed(f, size, static_cast<double>(size)); }});
  });
  bench::each_recording([](auto f, std::size_t size, const std::string& row) {
    const auto afresh = [=](const Values& x, Values& gradient) {
      gradient = fluxion::record(f, x).gradient(x).gradient;
    };
    bench::enter({bench::recording, row, "fluxion",
                  [=] { return bench::gradient_work(size, static_cast<double>(size), afresh); }});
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

const bench::Entries replays(enter_replays);
const bench::Entries pictures(enter_pictures);

}  // namespace
