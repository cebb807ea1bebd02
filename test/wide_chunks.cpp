// The drivers at sizes where a pass skips the tangents that are zero.
#include <cstring>
#include <thread>

#include "support/expressions.hpp"

using test::near;

TEST_CASE("Jacobians of random expressions agree with those of narrow chunks") {
  test::Random random(11);
  for (const std::size_t size : {49U, 65U, 256U, 257U, 600U}) {
    const test::Expression f(random, size, 3 * size, test::Expression::Flow::branching);
    const auto last = [&](const auto& x) {
      auto all = f.all(x);
      all.erase(all.begin(), all.end() - 20);
      all.push_back(f(x));
      return all;
    };
    const auto x = f.point(random);
    const auto got = fluxion::jacobian(last, x);
    const auto want = fluxion::jacobian<4>(last, x);
    const auto close = [](double a, double b) { return a == near(b, 1e-13, 1); };
    CHECK(std::ranges::equal(got.value, want.value, close));
    CHECK(std::equal(got.jacobian.data(), got.jacobian.data() + 21 * size, want.jacobian.data(), close));
  }
}

TEST_CASE("a Hessian of many inputs") {
  // The sum of squares of a running sum, plus the sum of cubes.
  const auto f = []<class X>(const std::vector<X>& x) {
    X running = 0;
    X sum = 0;
    for (const X& entry : x) {
      running += entry;
      sum += running * running + pow(entry, 3);
    }
    return sum;
  };
  for (const std::size_t size : {49U, 267U}) {
    std::vector<double> x(size, 1);
    x[5] = 0;
    auto result = fluxion::hessian(f, x);
    CHECK((result.value == f(x) && result.gradient == fluxion::gradient(f, x).gradient));
    x = result.gradient;
    fluxion::hessian(f, result.gradient, result);
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j < size; ++j) {
        const double want = 2 * static_cast<double>(size - std::max(i, j)) + (i == j ? 6 * x[i] : 0);
        wrong += result.hessian(i, j) == want ? 0U : 1U;
      }
    }
    CHECK(wrong == 0);
    CHECK(fluxion::hvp(f, x, std::vector(size, 1.0)).product.back() == 2 * static_cast<double>(size) + 6 * x.back());
  }
}

TEST_CASE("in a Hessian of many inputs, a primal is a constant and a root has its curvature") {
  const auto f = [](const auto& x) {
    const double frozen = x[0].primal();
    const auto root = fluxion::implicit([](const auto& y, const auto& p) { return y * y - p; }, 2.0, x[60]);
    return x[0] * x[0].primal() * frozen + root - 1 / x[1] + hypot(min(-x[2], x[3]), 3);
  };
  const auto result = fluxion::hessian(f, std::vector(70, 4.0));
  CHECK((result.gradient[0] == 16 && result.hessian(0, 0) == 0));
  CHECK((result.hessian(60, 60) == near(-1.0 / 32) && result.hessian(1, 1) == near(-1.0 / 32)));
  CHECK(result.hessian(2, 2) == near(9.0 / 125));
}

TEST_CASE("a number may be added to itself, come from another thread, and be left by an exception") {
  const auto f = []<class X>(const std::vector<X>& x) {
    X y = x.front();
    std::jthread([&] { y *= x.back(); }).join();
    std::vector<X> copies{y};
    std::jthread([&] { copies.clear(); }).join();
    const X& same = y;
    y += same;
    if (x[1] < 0) throw std::domain_error("negative");
    return y;
  };
  std::vector<float> x(300, -3);
  CHECK_THROWS_AS(static_cast<void>(fluxion::gradient(f, x)), std::domain_error);
  x[1] = 1;
  x.back() = 5;
  const auto gradient = fluxion::gradient(f, x).gradient;
  CHECK((gradient.front() == 10 && gradient[1] == 0 && gradient.back() == -6));
}

TEST_CASE("numbers that were copied as bytes give an error, not a wrong derivative") {
  const auto f = []<class X>(const std::vector<X>& x) {
    std::array<X, 2> pair;
    std::memcpy(static_cast<void*>(pair.data()), static_cast<const void*>(&x[x.size() - 2]), sizeof pair);
    return pair[0] * pair[1];
  };
  const std::vector<double> x(100, 3);
  auto result = fluxion::gradient<16>(f, x);
  CHECK(result.gradient.back() == 3);
  CHECK_THROWS_WITH_AS(fluxion::gradient(f, x, result), doctest::Contains("memcpy"), std::logic_error);
  CHECK_THROWS_AS(static_cast<void>(fluxion::hessian(f, x)), std::logic_error);
  CHECK(fluxion::gradient([](const auto& p) { return p[0] * p[99]; }, x).gradient.back() == 3);
}
