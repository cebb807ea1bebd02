#include "support/expressions.hpp"
#include "support/moving.hpp"

using fluxion::SecondOrder;
using test::inf;
using test::near;
using test::opaque;

namespace {

template <class F, class Point> auto nested_hessian(const F& f, const Point& x) {
  return fluxion::jacobian<1>([&](const auto& p) { return fluxion::gradient<1>(f, p).gradient; }, x);
}

template <class Result, class Nested> void check_against(const Result& got, const Nested& want) {
  for (std::size_t i = 0; i < want.value.size(); ++i) {
    CHECK(got.gradient[i] == near(want.value[i], 1e-12, 1));
    for (std::size_t j = 0; j <= i; ++j) {
      CHECK(got.hessian(i, j) == near(want.jacobian(i, j), 1e-12, 1));
      CHECK(got.hessian(i, j) == got.hessian(j, i));
    }
  }
}

}  // namespace

TEST_CASE("Hessians of random expressions agree with nested duals, whole and in blocks") {
  test::Random random(6);
  for (std::size_t size = 1; size < 22; ++size) {
    const test::Expression f(random, size, 60);
    const auto x = f.point(random);
    const auto want = nested_hessian(f, x);
    check_against(fluxion::hessian(f, x), want);

    const auto v = f.point(random);
    const auto [value, gradient, product] = fluxion::hvp(f, x, v);
    CHECK(value == near(f(x)));
    for (std::size_t i = 0; i < size; ++i) {
      double row = 0;
      for (std::size_t j = 0; j < size; ++j) row += want.jacobian(i, j) * v[j];
      CHECK(gradient[i] == near(want.value[i], 1e-12, 1));
      CHECK(product[i] == near(row, 1e-12, 1));
    }
  }
}

TEST_CASE("a Hessian of a size known at compile time") {
  const auto f = [](const auto& x) {
    return x[0] * x[4] / x[2] + exp(x[1] - x[3]) * (2 - x[4]) + 1 / hypot(x[0], x[3]);
  };
  check_against(fluxion::hessian(f, std::array{1.0, 2.0, 3.0, 4.0, 5.0}),
                nested_hessian(f, std::vector{1.0, 2.0, 3.0, 4.0, 5.0}));
  CHECK(fluxion::hessian([](auto x, auto y) { return x * x * y; }, 2.0F, 3.0F).hessian(0, 1) == 4);
  CHECK(fluxion::hessian([](const auto&) { return 1; }, std::vector<double>{}).hessian.rows() == 0);

  auto result = fluxion::hessian(f, std::vector(9, 1.0));
  const std::vector x{5.0, 4.0, 3.0, 2.0, 1.0};
  check_against(fluxion::hessian(f, x, result), nested_hessian(f, x));
}

TEST_CASE("Hessians at special points") {
  using X = SecondOrder<double, 2>;
  const auto check = [](X (*f)(X, X), double x, double y, const std::array<double, 3>& want) {
    const auto h = fluxion::hessian(f, opaque(x), opaque(y)).hessian;
    CHECK(std::array{h(0, 0), h(0, 1), h(1, 1)} == want);
  };
  check([](X x, X y) { return pow(x, 2) + pow(y, 3.0); }, 0, 0, {2, 0, 0});
  check([](X x, X y) { return pow(x, y); }, 0, 2, {2, 0, 0});
  check([](X x, X y) { return atan2(y, x); }, 0, 2, {0, 0.25, 0});
  check([](X x, X y) { return tanh(x) * y; }, 800, 1, {0, 0, 0});
  check([](X x, X y) { return sqrt(x) + y * y; }, 0, 1, {-inf, 0, 2});
  check([](X x, X y) { return abs(x) * abs(x) + y * acos(X(1)); }, 0, 1, {2, 0, 0});

  const auto h =
      fluxion::hessian([](auto x, auto y, auto z) { return x * log(y) + z * z; }, opaque(1.0), opaque(0.0), 1.0)
          .hessian;
  CHECK(std::array{h(0, 0), h(0, 1), h(1, 1), h(1, 2), h(2, 2)} == std::array{0.0, inf, -inf, 0.0, 2.0});
}

TEST_CASE("a Hessian nests in a driver") {
  const auto curvature = [](const auto& t) {
    return fluxion::hessian([&](const auto& p) { return t * pow(p[0], 3) * p[1]; }, std::vector{t, t}).hessian(0, 0);
  };
  CHECK(fluxion::jacobian([&](const auto& t) { return curvature(t[0]); }, std::vector{2.0}).jacobian(0, 0) ==
        72);  // 6 t^3
}

TEST_CASE("the curvature of a quotient does not underflow in its tail") {
  // log(1 / (1 + e^-x)) has the slope 1 and no curvature there.
  const auto check = [](const auto& f, auto x, double tolerance) {
    const auto result = fluxion::hessian(f, opaque(x));
    CHECK((result.gradient[0] == near(1, tolerance) && std::abs(result.hessian(0, 0)) < tolerance));
  };
  const auto quotient = [](auto x) { return log(1 / (1 + exp(-x))); };
  check(quotient, -400.0, 1e-12);
  check(quotient, -55.0F, 1e-5);
  // NOLINTNEXTLINE(*-redundant-expression): the quotient is what is tested.
  check([](auto x) { return log((x / x) / (1 + exp(-x))); }, -400.0, 1e-12);
  check([](auto x) { return log(pow(1 + exp(-x), -1)); }, -400.0, 1e-12);
}
