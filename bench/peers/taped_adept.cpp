// Adept at its fastest: one stack that is used again, with no test for its thread or for its size.
#define ADEPT_STACK_THREAD_UNSAFE 1
#define ADEPT_MANUAL_MEMORY_ALLOCATION 1
#include <adept.h>

#include "../optimisation.hpp"

namespace {

struct Recorder {
  adept::Stack stack;
  std::vector<adept::adouble> inputs;

  explicit Recorder(std::size_t size) : inputs(size) {
    const std::size_t statements = (size > 10'000 ? 40 : 400) * size;
    stack.preallocate_statements(static_cast<adept::uIndex>(statements));
    stack.preallocate_operations(static_cast<adept::uIndex>(2 * statements));
  }

  template <class F>
  [[gnu::flatten]] void gradient(const F& f, const std::vector<double>& x, std::vector<double>& slopes) {
    for (std::size_t i = 0; i < x.size(); ++i) inputs[i].set_value(x[i]);
    stack.new_recording();
    const adept::adouble y = f(inputs);
    y.set_gradient(1.0);
    stack.compute_adjoint();
    for (std::size_t i = 0; i < x.size(); ++i) slopes[i] = inputs[i].get_gradient();
  }
};

void enter(const bench::Table& table, auto f, std::size_t size, const std::string& row) {
  const auto prepare = [=] {
    const auto recorder = std::make_shared<Recorder>(size);
    return bench::gradient_work(size, size > 10'000 ? static_cast<double>(size) : 1,
                                [=](const auto& x, auto& slopes) { recorder->gradient(f, x, slopes); });
  };
  bench::enter({table, row, "Adept", prepare});
}

const bench::Entries entries([] {
  bench::each_large_gradient([](auto... problem) { enter(bench::many_inputs, problem...); });
  bench::each_large_gradient([](auto... problem) { enter(bench::program_gradient, problem...); });
  bench::each_million_inputs([](auto... problem) { enter(bench::million_inputs, problem...); });
  bench::each_small_gradient([](auto... problem) { enter(bench::few_inputs, problem...); });
});

}  // namespace
