#include <boost/math/differentiation/autodiff.hpp>
#include <fluxion/fluxion.hpp>

#include "contest.hpp"
#include "curves.hpp"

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

const bench::Entries entries([] {
  bench::each_curve([](const std::string& name, auto f) {
    enter<4>(name, f);
    enter<10>(name, f);
    enter<20>(name, f);
  });
});

}  // namespace
