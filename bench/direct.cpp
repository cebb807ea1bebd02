// Duals used by hand, with no driver.
#include "contest.hpp"
#include "ours.hpp"
#include "peers/ceres.hpp"

namespace {

// A filter over data, and a function of its state that the compiler may not inline.
template <class T, class X> [[gnu::noinline]] X response(const X& state, const X& gain) {
  return gain * state / (T(1) + state * state);
}

template <class T, class X> [[gnu::flatten]] X filter(const std::array<X, 3>& p, const std::vector<double>& data) {
  X state = p[0];
  X energy(T(0));
  for (const double sample : data) {
    state = p[1] * state * T(0.5) + static_cast<T>(sample) * p[2];
    energy += response<T>(state, p[0]);
  }
  return sqrt(energy);
}

template <class Library, class T, int N> void enter_filter(const bench::Table& table) {
  const auto compute = [data = bench::random_numbers(16)](const std::array<double, 3>& x) {
    const auto variable = [&](std::size_t i, int direction) {
      return Library::template variable<N>(static_cast<T>(x[i]), direction);
    };
    return filter<T>(std::array{variable(0, 0), variable(1, N / 2), variable(2, N - 1)}, data);
  };
  const auto list = [](const auto& y, std::vector<double>& all) { all.push_back(Library::derivative(y, N - 1)); };
  bench::enter({table, (sizeof(T) == 4 ? "float, N = " : "double, N = ") + std::to_string(N), Library::name,
                [=] { return bench::point_by_point<3>(compute, list); }});
}

template <class Library, class F> void enter_function(const char* name, F f) {
  const auto compute = [=](const std::array<double, 2>& x) {
    return f(Library::template variable<3>(x[0] / 2, 0), Library::template variable<3>(x[1], 1));
  };
  const auto list = [](const auto& y, std::vector<double>& all) { all.push_back(Library::derivative(y, 0)); };
  bench::enter({{"Each function, with 3 directions, ns", 15}, name, Library::name, [=] {
                  return bench::point_by_point<2>(compute, list);
                }});
}

#define ENTER(call) enter_function<Library>(#call, [](const auto& x, [[maybe_unused]] const auto& y) { return call; })

template <class Library> void enter_all() {
  const bench::Table table{"Dual by hand, in a loop over data, ns", 15, 1e-4};
  [&]<int... N>(std::integer_sequence<int, N...> /*widths*/) {
    (enter_filter<Library, double, N>(table), ...);
    (enter_filter<Library, float, N>(table), ...);
  }(std::integer_sequence<int, 1, 2, 3, 5, 8, 16, 64>{});

  ENTER(x * y), ENTER(x / y), ENTER(sqrt(x)), ENTER(cbrt(x)), ENTER(pow(x, 2.0)), ENTER(pow(x, 1.7)), ENTER(pow(x, y)),
      ENTER(hypot(x, y));
  ENTER(exp(x)), ENTER(exp2(x)), ENTER(expm1(x)), ENTER(log(x)), ENTER(log2(x)), ENTER(log10(x)), ENTER(log1p(x));
  ENTER(sin(x)), ENTER(cos(x)), ENTER(tan(x)), ENTER(asin(x)), ENTER(acos(x)), ENTER(atan(x)), ENTER(atan2(x, y));
  ENTER(sinh(x)), ENTER(cosh(x)), ENTER(tanh(x)), ENTER(erf(x)), ENTER(erfc(x));
}

const bench::Entries ours(enter_all<bench::Ours>);
const bench::Entries ceres(enter_all<bench::Ceres>);

}  // namespace
