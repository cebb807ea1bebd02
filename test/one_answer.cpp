// Forward mode on guarded duals defines every answer. This holds each other interface to it, at ordinary points, poles,
// ties, infinities and in the tails.
#include <fluxion/batch.hpp>
#include <fluxion/graph.hpp>
#include <fluxion/sparse.hpp>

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
  ADD(cos(sqrt(x)) + y);
  ADD(sqrt(x * 0) + x);
  ADD(sqrt(x * x + y * y));
  ADD(sqrt(max(x, 0)) * y);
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
    const auto batch = fluxion::gradient_batch(f, repeated);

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
      const auto check_hessian = [&](const std::string& way, const auto& result) {
        check_gradient(way, result);
        for (const auto& [i, j] : {std::pair{0, 0}, {0, 1}, {1, 1}}) {
          INFO(way, " (", i, ", ", j, "): ", result.hessian(i, j), " for ", second.curvature(i, j));
          CHECK(agree<T>(result.hessian(i, j), second.curvature(i, j), scale + std::abs(want.primal())));
        }
      };

      std::vector<T> many(30, 1);
      std::ranges::copy(x, many.begin());
      const auto program = fluxion::record(f, x);
      const auto sparse = fluxion::sparse_jacobian(f, x);
      check_gradient("gradient", fluxion::gradient(f, x));
      check_gradient("gradient on the tape", fluxion::gradient(f, many));
      check_gradient("replay", program.gradient(x));
      check_slopes("sparse", sparse.value[0], [&](std::size_t j) { return sparse.jacobian(0, j); });
      check_slopes("batch", batch.value(p), [&](std::size_t j) { return batch.gradient(p, j); });
      check_hessian("hessian", fluxion::hessian(f, x));
      check_hessian("hessian on the tape", fluxion::hessian(f, many));
      check_hessian("replayed hessian", program.hessian(x));
    }
  }
}
