#include <fluxion/sparse.hpp>
#include <thread>

#include "support/expressions.hpp"

using fluxion::sparse_jacobian;
using test::near;

namespace {

template <class Sparse, class F> void check_against_dense(const Sparse& got, const F& f, const std::vector<double>& x) {
  const auto want = fluxion::jacobian<8>(f, x);  // Forward, so that it rounds in the same way.
  REQUIRE((got.jacobian.rows() == want.jacobian.rows() && got.jacobian.cols() == x.size()));
  CHECK(got.value == want.value);
  std::size_t wrong = 0;
  for (std::size_t k = 0; k < want.value.size() * x.size(); ++k)
    wrong += got.jacobian(k / x.size(), k % x.size()) != want.jacobian(k / x.size(), k % x.size()) ? 1U : 0U;
  CHECK(wrong == 0);
}

struct Stencil {
  std::size_t side;

  template <class X> std::vector<X> operator()(const std::vector<X>& u) const {
    std::vector<X> r(u.size());
    for (std::size_t k = 0; k < u.size(); ++k) {
      r[k] = 4 * u[k] + u[k] * u[k];
      if (k % side > 0) r[k] -= u[k - 1];
      if (k % side + 1 < side) r[k] -= u[k + 1];
      if (k >= side) r[k] -= u[k - side];
      if (k + side < u.size()) r[k] -= u[k + side];
    }
    return r;
  }
};

}  // namespace

TEST_CASE("random functions whose pattern changes from point to point") {
  test::Random random(8);
  for (std::size_t size = 1; size < 70; size += 4) {
    const test::Expression expression(random, size, 4 * size, test::Expression::Flow::branching);
    const auto f = [&](const auto& x) { return expression.all(x); };
    auto result = sparse_jacobian(f, expression.point(random));
    for (int repeat = 0; repeat < 4; ++repeat) {
      const auto x = expression.point(random);
      check_against_dense(sparse_jacobian(f, x, result), f, x);
    }
  }
}

TEST_CASE("a pattern is structural, and reused") {
  int calls = 0;
  const auto f = [&](const auto& x) {
    ++calls;
    return std::array{x[0] * x[1], floor(x[0]) + x[2]};
  };
  auto result = sparse_jacobian(f, std::vector{0.0, 0.0, 0.0});
  CHECK((result.jacobian.nonzeros() == 3 && result.jacobian.contains(0, 1) && !result.jacobian.contains(1, 0)));
  calls = 0;
  CHECK(sparse_jacobian(f, std::vector{2.0, 3.0, 4.0}, result).jacobian(0, 1) == 2);
  CHECK(calls == 1);
  CHECK_THROWS_AS(result.jacobian(2, 0), std::out_of_range);
}

TEST_CASE("a changed pattern is repaired, however small the new entry") {
  std::size_t partner = 1;
  double strength = 1;
  const auto f = [&]<class X>(const std::vector<X>& x) {
    std::vector<X> y(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) y[i] = x[i] * x[i];
    y[0] += strength * x[partner];
    return y;
  };
  const std::vector x{1.0, 2.0, 3.0, 4.0};
  auto result = sparse_jacobian(f, x);
  for (const double size : {1.0, 1e-300, 1e11}) {
    strength = size;
    partner = partner % 3 + 1;
    check_against_dense(sparse_jacobian(f, x, std::as_const(result)), f, x);
    check_against_dense(sparse_jacobian(f, x, result), f, x);
  }
  const std::vector longer(6, 2.0);
  check_against_dense(sparse_jacobian(f, longer, result), f, longer);
}

TEST_CASE("a supplied pattern is kept if it is enough") {
  const std::vector x{1.0, 2.0, 3.0, 4.0};
  const auto squares = []<class X>(const std::vector<X>& p) { return std::vector{p[0] * p[0], p[3] * p[3]}; };
  CHECK(
      sparse_jacobian(squares, x, fluxion::SparsePattern(2, 4, {{1, 3}, {0, 0}, {0, 2}, {0, 0}})).jacobian.nonzeros() ==
      3);
  check_against_dense(sparse_jacobian(squares, x, fluxion::SparsePattern(2, 4, {{0, 0}})), squares, x);
  CHECK_THROWS_AS(fluxion::SparsePattern(2, 4, {{2, 0}}), std::out_of_range);
  CHECK_THROWS_WITH(static_cast<void>(sparse_jacobian(squares, x, fluxion::SparsePattern(2, 3, {}))),
                    "fluxion: the pattern has 3 columns for 4 inputs");
}

TEST_CASE("dense rows and columns, and long chains") {
  const auto f = []<class X>(const std::vector<X>& x) {
    X shared = 0;
    for (std::size_t step = 0; step < 5000; ++step) shared = shared / 2 + x[step % 40];
    X sum = 0;
    std::vector<X> y;
    for (const X& entry : x) {
      sum += entry * entry;
      y.push_back(shared * entry);
    }
    y.push_back(sum);
    return y;
  };
  const std::vector x(200, 0.5);
  auto result = sparse_jacobian(f, x);
  CHECK(result.jacobian.nonzeros() == 200 * 40 + 160 + 200);
  check_against_dense(result, f, x);
  check_against_dense(sparse_jacobian(f, x, result), f, x);
}

TEST_CASE("a five-point stencil") {
  const auto result = sparse_jacobian(Stencil{300}, std::vector(90'000, 1.0));
  CHECK((result.jacobian.colours() <= 8 && result.jacobian.nonzeros() == 5 * 90'000 - 4 * 300));
  CHECK((result.jacobian(4321, 4321) == 6 && result.jacobian(4321, 4021) == -1 && result.jacobian(4321, 0) == 0));
}

TEST_CASE("functions that hide their dependences") {
  const std::vector x{8.0, 0.0, 27.0, 1.0};
  const auto concrete = [](const std::vector<fluxion::Dual<double, 3>>& u) { return Stencil{2}(u); };
  check_against_dense(sparse_jacobian(concrete, x), concrete, x);

  const auto roots = []<class X>(const std::vector<X>& p) {
    const auto root = [](const X& q) {
      return fluxion::implicit([](auto y, auto c) { return y * y * y - c; }, std::cbrt(fluxion::primal(q)), q);
    };
    return std::vector{root(p[0] + p[1]), root(p[2])};
  };
  const auto result = sparse_jacobian(roots, x);
  CHECK((result.jacobian.nonzeros() == 3 && result.jacobian(0, 1) == near(1.0 / 12)));
  CHECK(sparse_jacobian(Stencil{1}, std::vector<float>{}).jacobian.nonzeros() == 0);
}

TEST_CASE("a reused pattern only grows, and says when it does") {
  const auto generic = []<class X>(const std::vector<X>& x) {
    return std::vector<X>{x[0] + (x[2] > 0 ? 5 * x[2] : 3 * x[1]), x[3]};
  };
  const auto concrete = [&](const std::vector<fluxion::Dual<float, 3>>& x) { return generic(x); };
  const auto check = [](const auto& f) {
    fluxion::SparseJacobianResult<float> result = sparse_jacobian(f, std::vector<float>{1, 101325, -1, 0});
    CHECK((result.jacobian.pattern_grew() && result.jacobian.nonzeros() == 3));
    CHECK_FALSE(sparse_jacobian(f, std::vector<float>{1e30F, 0, -2, 0}, result).jacobian.pattern_grew());
    const auto& grown = sparse_jacobian(f, std::vector<float>{1, 101325, 1, 0}, result).jacobian;
    CHECK((grown.pattern_grew() && grown.nonzeros() == 4 && grown(0, 0) == 1 && grown(0, 1) == 0 && grown(0, 2) == 5));
    const auto& same = sparse_jacobian(f, std::vector<float>{1, 101325, -1, 0}, result).jacobian;
    CHECK((!same.pattern_grew() && same.nonzeros() == 4 && same(0, 1) == 3 && same(0, 2) == 0));
  };
  check(generic);
  check(concrete);
}

TEST_CASE("an entry that moves to another column of its colour is noticed") {
  std::size_t partner = 0;
  const auto generic = [&]<class X>(const std::vector<X>& x) { return std::vector<X>{2 * x[partner], x[1] * 0, x[2]}; };
  const auto concrete = [&](const std::vector<fluxion::Dual<double, 2>>& x) { return generic(x); };
  const std::vector x(40, 1.0);
  for (std::size_t next = 1; next < x.size(); ++next) {
    partner = 0;
    auto results = std::pair(sparse_jacobian(generic, x), sparse_jacobian(concrete, x));
    partner = next;
    CHECK(sparse_jacobian(generic, x, results.first).jacobian(0, next) == 2);
    CHECK(sparse_jacobian(concrete, x, results.second).jacobian(0, next) == 2);
  }
}

TEST_CASE("both arguments of min and max are in the pattern") {
  const auto f = [](const auto& x) { return std::array{max(x[0], x[1]), std::min(x[1], x[2])}; };
  const std::vector x{1.0, 2.0, 3.0};
  CHECK(sparse_jacobian(f, x).jacobian.nonzeros() == 4);
  CHECK(sparse_jacobian(f, x, fluxion::SparsePattern(2, 3, {{0, 1}, {1, 1}})).jacobian.nonzeros() == 4);
}

TEST_CASE("a supplied pattern holds through cancellation and on other threads, and a refill may start from its value") {
  const auto f = []<class X>(const std::vector<X>& x) {
    std::vector<X> y(2);
    std::jthread([&] { y = {x[0] / hypot(x[0], x[1]), x[1] * x[1]}; }).join();
    return y;
  };
  auto result = sparse_jacobian(f, std::vector{1.3, 1e-4}, fluxion::SparsePattern(2, 2, {{0, 0}, {0, 1}, {1, 1}}));
  CHECK_FALSE(result.jacobian.pattern_grew());

  const auto swapped = [](const auto& x) { return std::vector{x[0] < 3 ? 4 * x[0] : x[1], x[1] + 1}; };
  auto again = sparse_jacobian(swapped, std::vector{1.0, 1.0});
  CHECK(sparse_jacobian(swapped, again.value, again).value == std::vector{2.0, 3.0});
}
