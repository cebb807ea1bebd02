// Forward mode on guarded duals defines every answer. This holds each other interface to it, at ordinary points, poles,
// ties, infinities and in the tails. Where a dual by hand misses a derivative that exists, they are held to that.
#include <fluxion/assemble.hpp>
#include <fluxion/graph.hpp>
#include <fluxion/sparse.hpp>
#include <numbers>

#include "support/instruction_sets.hpp"
#include "support/table.hpp"

namespace {

// Every rule, then the operators and some compositions that have gone wrong before.
template <class X> std::vector<test::Overload<X>> functions() {
  auto all = test::Elementary::overloads<X>();
#define ADD(...)                                                               \
  all.push_back({#__VA_ARGS__, 2, 3, 3, [](const test::Arguments<X>& p) -> X { \
                   [[maybe_unused]] const auto& [x, y, z] = p;                 \
                   return __VA_ARGS__;                                         \
                 }})
  ADD(x * y);
  ADD(x / y);
  ADD(pow(x, 3) - pow(y, -1));
  ADD(max(x, y) * min(y, z));
  ADD(x < y ? x * y : x - y);
  ADD(cos(sqrt(x + 3)) + y);
  ADD(sqrt(x * 0) + x);
  ADD(sqrt(x * x + y * y));
  ADD(sqrt(max(x, 0)) * (y + 3));
  ADD(max(sqrt(x), y));
  ADD(log(1 / (1 + exp(-x))));
  ADD(1 / (y + exp(-x)));
  ADD(exp(x) / (exp(x) + exp(y)));
  ADD(is_zero(max(x, 0)) ? y : 2 * y);
  ADD(floor(log10(x + 8)) * y);
  ADD(log10(x + 8) < 1 ? y : -y);
  return all;
}

template <class T> struct Table {
  std::size_t index;

  template <class Point> auto operator()(const Point& x) const {
    using X = std::remove_cvref_t<decltype(x[0])>;
    static const auto all = functions<X>();
    return all[index].call({x[0], x[1], x[2]});
  }
};

// Derivatives must agree where the value is finite. `scale` is the size of the terms that cancel in them.
template <class T> bool agree(T got, T want, T scale) {
  if (!std::isfinite(want)) return !std::isfinite(got);
  const T rounding = 64 * std::numeric_limits<T>::epsilon();
  return std::abs(got - want) <= rounding * (std::abs(want) + scale) + std::numeric_limits<T>::min() / rounding;
}

// A smooth function whose code is special at the point, with its slope and curvature in x.
template <class X> struct Special {
  const char* name;
  X (*call)(const X& x, const X& y);
  std::array<double, 2> point;
  double slope, curvature;
};

template <class X> std::vector<Special<X>> specials() {
  const double ln3 = std::log(3);
  const double density = std::exp(-0.125) / std::sqrt(std::numbers::pi) / std::numbers::sqrt2;  // At 0.5.
  const double infinity = std::numeric_limits<double>::infinity();
#define CODE(...) #__VA_ARGS__, [](const X& x, [[maybe_unused]] const X& y) -> X { return __VA_ARGS__; }
  return {
      {CODE(x != 0 ? y + 3 * x * exp(x) : y), {0, 1}, 3, 6},
      {CODE(x == 0 ? log(y) : (pow(y, x) - 1) / x), {0, 3}, ln3 * ln3 / 2, ln3 * ln3 * ln3 / 3},
      {CODE(x == y ? x : (x - y) / log(x / y)), {2, 2}, 0.5, -1.0 / 12},
      {CODE(x * x + y * y > 0 ? x * sin(hypot(x, y)) / hypot(x, y) : X(0)), {0, 0}, 1, 0},
      {CODE(max(x, 0) - max(-x, 0) + x * x), {0, 0}, 1, 2},
      {CODE(cbrt(x * x * x)), {0, 0}, 1, 0},
      {CODE(cos(sqrt(x)) + y), {0, 1}, -0.5, 1.0 / 12},
      {CODE(sqrt(x * x * x * x) + y), {0, 1}, 0, 2},
      {CODE(1 / (1 + y / x)), {0, 2}, 0.5, -0.5},
      {CODE(x + 1 / (1 + exp(400 * x))), {2, 0}, 1, 0},
      {CODE(x * x + exp(-x * y)), {2, infinity}, 4, 2},
      {CODE((erfc((1 - y) / x) - erfc(1 / x / std::sqrt(2.0))) / 2), {2, infinity}, -density / 4, density * 7 / 32},
  };
}

}  // namespace

TEST_CASE_TEMPLATE("every interface gives the answer of guarded duals", T, float, double) {
  using Dual = fluxion::Dual<T, 3>;
  using Second = fluxion::SecondOrder<T, 3>;
  const T tail = sizeof(T) == 4 ? 55 : 400;
  const std::array<T, 9> coordinates{0, 1, -1, 2, T(0.3), T(-0.7), tail, -tail, std::numeric_limits<T>::infinity()};
  const auto names = functions<Dual>();
  for (std::size_t index = 0; index < names.size(); ++index) {
    const Table<T> f{index};
    const std::size_t n = coordinates.size();
    std::vector<std::array<T, 3>> points(names[index].arity == 1 ? n : n * n);
    for (std::size_t k = 0; k < points.size(); ++k)
      points[k] = {coordinates[k % n], coordinates[(1 + k / n) % n], T(0.5)};
    std::vector<std::array<T, 3>> repeated(600);
    for (std::size_t k = 0; k < repeated.size(); ++k) repeated[k] = points[k % points.size()];
    std::vector<fluxion::GradientBatch<T>> batches;
    std::vector<fluxion::HessianBatch<T>> second_batches;
    test::on_each_back_end([&] {
      batches.push_back(fluxion::gradient_batch(f, repeated));
      second_batches.push_back(fluxion::hessian_batch(f, repeated));
    });

    for (std::size_t p = 0; p < points.size(); ++p) {
      const auto& x = points[p];
      const Dual want = f(fluxion::variables(x[0], x[1], x[2]));
      if (!std::isfinite(want.primal())) continue;
      const Second second =
          f(std::array{Second::variable(x[0], 0), Second::variable(x[1], 1), Second::variable(x[2], 2)});
      INFO(names[index].name, " at ", x[0], ", ", x[1]);
      const T slopes = std::abs(want.tangent(0)) + std::abs(want.tangent(1));
      const T scale = std::isfinite(slopes) ? slopes : 0;

      const auto check_slopes = [&](const std::string& way, T value, const auto& slope) {
        INFO(way, ": ", value, "; ", slope(0), ", ", slope(1), " for ", with_tangents(want));
        CHECK((agree<T>(value, want.primal(), 0) && agree<T>(slope(0), want.tangent(0), scale) &&
               agree<T>(slope(1), want.tangent(1), scale)));
      };
      const auto check_gradient = [&](const std::string& way, const auto& result) {
        check_slopes(way, result.value, [&](std::size_t j) { return result.gradient[j]; });
      };
      const auto check_curvatures = [&](const std::string& way, const auto& curvature, T growth = 0) {
        for (const auto& [i, j] : {std::pair{0U, 0U}, {0, 1}, {1, 1}}) {
          INFO(way, " (", i, ", ", j, "): ", curvature(i, j), " for ", second.curvature(i, j));
          const T exact = second.curvature(i, j);
          CHECK(agree<T>(curvature(i, j), exact, scale + std::abs(want.primal()) + growth * std::abs(exact)));
        }
      };
      const auto check_hessian = [&](const std::string& way, const auto& result) {
        check_gradient(way, result);
        check_curvatures(way, result.hessian);
      };

      std::vector<T> many(30, 1);
      std::ranges::copy(x, many.begin());
      const auto sparse = fluxion::sparse_jacobian(f, x);
      check_gradient("gradient", fluxion::gradient(f, x));
      check_gradient("gradient on the tape", fluxion::gradient(f, many));
      check_slopes("sparse", sparse.value[0], [&](std::size_t j) { return sparse.jacobian(0, j); });
      for (const auto& batch : batches)
        check_slopes("batch", batch.value(p), [&](std::size_t j) { return batch.gradient(p, j); });
      // A curvature has up to three powers of a vector function's error, where a slope has two.
      for (const auto& batch : second_batches)
        check_curvatures("batch", [&](std::size_t i, std::size_t j) { return batch.hessian(p, i, j); }, T(0.5));
      check_hessian("hessian", fluxion::hessian(f, x));
      check_hessian("assembled", fluxion::assemble_hessian(f, x, std::vector<std::array<int, 3>>{{0, 1, 2}}));
      check_hessian("hessian on the tape", fluxion::hessian(f, many));
      test::on_each_back_end([&] {
        const auto program = fluxion::record(f, x).eager();
        check_gradient("program", program.gradient(x));
        check_hessian("program's hessian", program.hessian(x));
        check_hessian("program's sparse hessian", program.sparse_hessian(x));
      });
    }
  }
}

TEST_CASE("every driver finds the derivative at a shortcut, through a pole and past an infinity") {
  const auto rows = specials<fluxion::Dual<double>>();
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const auto f = [index]<class Point>(const Point& x) {
      static const auto all = specials<std::remove_cvref_t<decltype(x[0])>>();
      return all[index].call(x[0], x[1]);
    };
    const auto& row = rows[index];
    const auto& x = row.point;
    INFO(std::string(row.name));
    const auto slope = test::near(row.slope, 1e-7, 1);
    const auto curvature = test::near(row.curvature, 1e-7, 1);
    for (const std::size_t size : {2U, 20U, 100U}) {
      INFO(size, " inputs");
      std::vector many(size, 1.0);
      std::ranges::copy(x, many.begin());
      std::vector unit(size, 0.0);
      unit[0] = 1;
      CHECK(fluxion::gradient(f, many).gradient[0] == slope);
      CHECK(fluxion::sparse_jacobian(f, many).jacobian(0, 0) == slope);
      CHECK(fluxion::jvp(f, many, unit).derivative == slope);
      CHECK(fluxion::hessian(f, many).hessian(0, 0) == curvature);
      CHECK(fluxion::sparse_hessian(f, many).hessian(0, 0) == curvature);
      CHECK(fluxion::hvp(f, many, unit).product[0] == curvature);
    }
    CHECK(fluxion::jacobian(f, x).jacobian(0, 0) == slope);
    CHECK(fluxion::gradient<1>(f, x).gradient[0] == slope);
    CHECK(fluxion::gradient([&](const std::array<fluxion::Dual<double, 2>, 2>& p) { return f(p); }, x).gradient[0] ==
          slope);
    CHECK(fluxion::hessian(f, x).gradient[0] == slope);
    CHECK(fluxion::hessian(f, x).hessian(0, 0) == curvature);
    CHECK(fluxion::derivatives<2>(f, x, std::array{1, 0})[2] == curvature);
    test::on_each_back_end([&] {
      std::vector points(300, std::array{x[0] + 0.25, x[1]});
      points[200] = x;
      CHECK(fluxion::gradient_batch(f, points).gradient(200, 0) == slope);
      CHECK(fluxion::hessian_batch(f, points).hessian(200, 0, 0) == curvature);
      // A recording of a shortcut lacks the function around it.
      const auto program = fluxion::record(f, x).eager();
      if (std::string_view(row.name).contains('?')) {
        CHECK_THROWS_WITH(static_cast<void>(program.gradient(x)), doctest::Contains("shortcut"));
        return;
      }
      CHECK(program.gradient(x).gradient[0] == slope);
      CHECK(program.vjp(x, std::array{1}).derivative[0] == slope);
      CHECK(program.hessian(x).hessian(0, 0) == curvature);
      CHECK(program.sparse_jacobian(x).jacobian(0, 0) == slope);
      CHECK(program.sparse_hessian(x).hessian(0, 0) == curvature);
      CHECK(program.hvp(x, std::array{1, 0}).product[0] == curvature);
    });
  }
}
