#include <algorithm>
#include <boost/math/differentiation/autodiff.hpp>
#include <boost/multiprecision/cpp_bin_float.hpp>
#include <fluxion/multiprecision.hpp>

#include "contest.hpp"
#include "curves.hpp"

namespace {

const bench::Table first{"One derivative in many digits, ns", 5};
const bench::Table eighth{"Eight derivatives in many digits, ns", 3};

template <unsigned Digits, class F> void enter(const std::string& name, F f) {
  namespace mp = boost::multiprecision;
  using boost::math::differentiation::make_fvar;
  using T = mp::number<mp::cpp_bin_float<Digits>, mp::et_off>;
  const auto add = [&](const bench::Table& table, const char* contestant, auto slope) {
    const auto numbers = [=, points = std::array{T(3) / 7, T(5) / 7, T(13) / 7}] {
      std::vector<double> all(points.size());
      std::ranges::transform(points, all.begin(), [&](const T& x) { return static_cast<double>(slope(x)); });
      return all;
    };
    bench::Work work{[=] { benchmark::DoNotOptimize(numbers()); }, numbers, 3};
    if (*contestant == '(') work.numbers = nullptr;
    bench::enter({table, name + ", " + std::to_string(Digits), contestant, [=] { return work; }});
  };
  add(first, "fluxion", [=](const T& x) { return fluxion::derivative(f, x).derivative; });
  add(first, "(value alone)", f);
  add(first, "Boost autodiff", [=](const T& x) { return T(f(make_fvar<T, 1>(x)).derivative(1)); });
  add(eighth, "fluxion", [=](const T& x) { return fluxion::derivatives<8>(f, x)[8]; });
  add(eighth, "Boost autodiff", [=](const T& x) { return T(f(make_fvar<T, 8>(x)).derivative(8)); });
}

const bench::Entries entries([] {
  bench::each_curve([](const std::string& name, auto f) {
    enter<50>(name, f);
    enter<1000>(name, f);
  });
});

}  // namespace
