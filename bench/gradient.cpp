#include <fluxion/fluxion.hpp>

#include "large.hpp"
#include "peers/ceres.hpp"

namespace {

using Values = std::vector<double>;

template <int Width, class F> [[gnu::flatten]] void jet_gradient(const F& f, const Values& x, Values& gradient) {
  bench::in_jet_chunks<Width>(f, x, [&](const auto& y, std::size_t first, int count) {
    for (int k = 0; k < count; ++k) (&gradient[first])[k] = y.v[k];
  });
}

template <class F> void enter(const bench::Table& table, F f, std::size_t size) {
  const std::string row = F::name + (", " + std::to_string(size));
  const auto add = [&](const std::string& name, auto compute) {
    bench::enter({table, row, name, [=] { return bench::gradient_work(size, 1, compute); }});
  };
  add("fluxion", [=](const Values& x, Values& gradient) {
    fluxion::GradientResult<double> result{0, std::move(gradient)};
    gradient = std::move(fluxion::gradient(f, x, result).gradient);
  });
  [&]<int... Width>(std::integer_sequence<int, Width...> /*widths*/) {
    (add("Jet, " + std::to_string(Width) + " wide",
         [=](const Values& x, Values& gradient) { jet_gradient<Width>(f, x, gradient); }),
     ...);
  }(std::integer_sequence<int, 4, 8, 16, 32, 64>{});
}

const bench::Entries entries([] {
  const bench::Table thousand{"Forward gradient of 1,000 inputs, ns", 10};
  enter(thousand, bench::Rosenbrock{}, 1000);
  enter(thousand, bench::Ackley{}, 1000);
  enter(thousand, bench::Mixture{}, 1000);

  const bench::Table others{"Forward gradient of other sizes known at run time, ns", 5};
  for (const std::size_t size : {2U, 20U, 100U, 10'000U}) enter(others, bench::Rosenbrock{}, size);
  for (const std::size_t size : {20U, 100U, 1000U}) enter(others, bench::Recurrence{}, size);
});

}  // namespace
