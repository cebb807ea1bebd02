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

template <int... Width, class F> void enter(const bench::Table& table, F f, std::size_t size, const std::string& row) {
  const auto add = [&](const std::string& name, auto compute) {
    bench::enter({table, row, name, [=] { return bench::gradient_work(size, 1, compute); }});
  };
  add("fluxion", [=](const Values& x, Values& gradient) {
    fluxion::GradientResult<double> result{0, std::move(gradient)};
    gradient = std::move(fluxion::gradient(f, x, result).gradient);
  });
  (add("Jet, " + std::to_string(Width) + " wide",
       [=](const Values& x, Values& gradient) { jet_gradient<Width>(f, x, gradient); }),
   ...);
}

const bench::Entries entries([] {
  bench::each_large_gradient([](auto f, std::size_t size, const std::string& row) {
    // Forward mode is far behind with more inputs, and would take most of the time.
    size <= 1000 ? enter<32>(bench::many_inputs, f, size, row) : enter<>(bench::many_inputs, f, size, row);
  });
  bench::each_small_gradient(
      [](auto f, std::size_t size, const std::string& row) { enter<4, 8, 16, 32>(bench::few_inputs, f, size, row); });
});

}  // namespace
