#include <boost/math/differentiation/autodiff.hpp>
#include <boost/multiprecision/cpp_bin_float.hpp>
#include <fluxion/multiprecision.hpp>

#include "contest.hpp"

namespace {

template <unsigned Digits, class F> void enter(const std::string& name, F f) {
  namespace mp = boost::multiprecision;
  using T = mp::number<mp::cpp_bin_float<Digits>, mp::et_off>;
  const auto add = [&](const char* contestant, auto slope) {
    const auto work = [=] {
      const T x = T(5) / 7;
      bench::Work timed{[=] { benchmark::DoNotOptimize(slope(x)); }, nullptr};
      if (*contestant != '(') timed.numbers = [=] { return std::vector{static_cast<double>(slope(x))}; };
      return timed;
    };
    bench::enter({{"One derivative in many digits, ns", 15}, name + ", " + std::to_string(Digits), contestant, work});
  };
  add("fluxion", [=](const T& x) { return fluxion::derivative(f, x).derivative; });
  add("(value alone)", f);
  add("Boost autodiff",
      [=](const T& x) { return T(f(boost::math::differentiation::make_fvar<T, 1>(x)).derivative(1)); });
}

template <class F> void enter_sizes(const std::string& name, F f) {
  enter<50>(name, f);
  enter<1000>(name, f);
}

const bench::Entries entries([] {
  enter_sizes("damped wave", [](const auto& x) { return exp(-x / 3) * sin(2 * x) / sqrt(1 + x * x); });
  enter_sizes("rational", [](const auto& x) { return (1 + x * (2 + x * x)) / (3 + x * x * (1 + x)); });
});

}  // namespace
