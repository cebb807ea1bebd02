#include <boost/math/differentiation/autodiff.hpp>
#include <fluxion/fluxion.hpp>

#include "contest.hpp"

namespace {

const bench::Table table{"Every derivative up to an order, ns"};

const auto list = [](const auto& orders, std::vector<double>& all) {
  all.insert(all.end(), orders.begin(), orders.end());
};

template <std::size_t K, class F> [[gnu::flatten]] auto by_boost(F f, double x) {
  const auto y = f(boost::math::differentiation::make_fvar<double, K>(x));
  std::array<double, K + 1> orders{};
  for (std::size_t k = 0; k <= K; ++k) orders[k] = y.derivative(k);
  return orders;
}

template <std::size_t K, class F> void enter(const std::string& name, F f) {
  const std::string row = name + ", order " + std::to_string(K);
  bench::enter({table, row, "fluxion", [=] {
                  return bench::point_by_point<1>([=](auto x) { return fluxion::derivatives<K>(f, x[0]); }, list);
                }});
  bench::enter({table, row, "Boost autodiff",
                [=] { return bench::point_by_point<1>([=](auto x) { return by_boost<K>(f, x[0]); }, list); }});
}

template <class F> void enter_orders(const std::string& name, F f) {
  enter<4>(name, f);
  enter<10>(name, f);
  enter<20>(name, f);
}

const bench::Entries entries([] {
  enter_orders("damped wave", [](const auto& x) { return exp(-x / 3) * sin(2 * x) / sqrt(1 + x * x); });
  enter_orders("rational", [](const auto& x) { return (1 + x * (2 + x * x)) / (3 + x * x * (1 + x)); });
  enter_orders("composition", [](const auto& x) { return log(2 + cos(x * x)) * atan(x) + pow(1 + x, 1.5); });
});

}  // namespace
