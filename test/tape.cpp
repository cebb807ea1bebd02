// The drivers at sizes where they use the tape, held to forward mode.
#include <cstring>
#include <thread>

#include "support/expressions.hpp"

using fluxion::Fallback;
using fluxion::last_fallback;
using test::near;
using test::opaque;

namespace {

bool agree(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)) || a == near(b, 1e-12, 1); }

// Holds the gradient at 100 inputs, of which f takes the first two, to forward mode. Returns why it fell back.
template <class T = double, class F> Fallback checked(const F& f, double first, double second = 1) {
  std::vector<T> x(100, 1);
  x[0] = static_cast<T>(opaque(first));
  x[1] = static_cast<T>(opaque(second));
  const auto whole = [&](const auto& p) { return f(p[0], p[1]) + p[99] * p[98]; };
  const auto want = fluxion::gradient<2>(whole, x);
  const auto got = fluxion::gradient(whole, x);
  CHECK(agree(got.value, want.value));
  CHECK(std::ranges::equal(got.gradient, want.gradient, [](T a, T b) {
    return agree(a, b) || std::abs(a - b) < 8 * std::numeric_limits<T>::epsilon();
  }));
  return last_fallback();
}

}  // namespace

TEST_CASE("gradients and Jacobians of random expressions agree with forward chunks, after one call") {
  test::Random random(11);
  for (const std::size_t size : {49U, 64U, 65U, 257U}) {
    const test::Expression f(random, size, 3 * size, test::Expression::Flow::branching);
    int calls = 0;
    const auto last = [&](const auto& x) {
      ++calls;
      auto all = f.all(x);
      all.erase(all.begin(), all.end() - 20);
      all.push_back(f(x));
      all.push_back(x[3]);
      all.emplace_back(7);
      return all;
    };
    const auto x = f.point(random);
    const auto got = fluxion::jacobian(last, x);
    CHECK(calls == 1);
    const auto want = fluxion::jacobian<4>(last, x);
    CHECK(std::ranges::equal(got.value, want.value, agree));
    CHECK(std::equal(got.jacobian.data(), got.jacobian.data() + 23 * size, want.jacobian.data(), agree));
    CHECK(std::ranges::equal(fluxion::gradient(f, x).gradient, std::span(&want.jacobian(20, 0), size), agree));
  }
}

TEST_CASE("a Jacobian with many dense rows") {
  // Output i is (i + 1) times the sum of squares.
  const auto f = []<class X>(const std::vector<X>& x) {
    X sum = 0;
    for (int repeat = 0; repeat < 32; ++repeat) {
      for (const X& entry : x) sum += entry * entry / 32;
    }
    std::vector<X> y;
    for (int i = 1; i <= 501; ++i) y.push_back(i * sum);
    return y;
  };
  const auto jacobian = fluxion::jacobian(f, std::vector(51, 3.0F)).jacobian;
  std::size_t wrong = 0;
  for (std::size_t k = 0; k < std::size_t{501} * 51; ++k) {
    const std::size_t row = k / 51;
    wrong += jacobian.data()[k] == static_cast<float>(row * 6 + 6) ? 0U : 1U;
  }
  CHECK(wrong == 0);
}

TEST_CASE("second derivatives of random expressions agree with forward mode") {
  test::Random random(12);
  for (const std::size_t size : {9U, 16U, 17U, 40U}) {
    const test::Expression f(random, size, 4 * size, test::Expression::Flow::branching);
    const auto x = f.point(random);
    const auto v = f.point(random);
    const auto got = fluxion::hessian(f, x);
    CHECK(last_fallback() == Fallback::none);
    const auto want = fluxion::hessian<4>(f, x);
    CHECK(std::ranges::equal(got.gradient, want.gradient, agree));
    CHECK(std::equal(got.hessian.data(), got.hessian.data() + size * size, want.hessian.data(), agree));
    CHECK(std::ranges::equal(fluxion::hvp(f, x, v).product, fluxion::hvp<4>(f, x, v).product, agree));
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

TEST_CASE("a pole or an underflow that does not matter stays on the tape") {
  CHECK(checked([](auto x, auto y) { return sqrt(x * 0.0) + y; }, 2) == Fallback::none);
  CHECK(checked([](auto x, auto y) { return sqrt(x * x + y * y); }, 0, 0) == Fallback::none);
  CHECK(checked([](auto x, auto y) { return max(sqrt(x) + y, 2 * y); }, 0) == Fallback::none);
  CHECK(checked([](auto x, auto y) { return log(exp(-x * y) * y + y); }, 720) == Fallback::none);
  CHECK(checked([](auto x, auto y) { return y * log(1 / (1 + exp(-x))); }, -400) == Fallback::none);
  CHECK(checked<float>([](auto x, auto y) { return log(1 / (y + exp(-x))); }, -60) == Fallback::none);
}

TEST_CASE("one that matters gets forward mode's answer") {
  CHECK(checked([](auto x, auto y) { return cos(sqrt(x)) * y; }, 0) == Fallback::not_finite);
  CHECK(checked([](auto x, auto y) { return y * log(x); }, 0) == Fallback::not_finite);
  CHECK(checked([](auto x, auto y) { return sqrt((x + y) - x - y) + x; }, 1) == Fallback::not_finite);
  CHECK(checked([](auto x, auto y) { return log(1 / (y + exp(-x))); }, -400) == Fallback::underflow);
  CHECK(checked([](auto x, auto y) { return log(x * y * 1e-200 * 1e-123); }, 1e9, 1e9) == Fallback::underflow);

  const auto tail = [](const auto& x) { return log(1 / (x[1] + exp(-x[0] - x[2] * x[2]))); };
  std::vector x(20, 0.0);
  x[0] = opaque(-400.0);
  const auto hessian = fluxion::hessian(tail, x).hessian;
  CHECK((last_fallback() == Fallback::underflow && hessian(0, 0) == near(0, 1e-12, 1) && hessian(2, 2) == near(2)));
  CHECK(fluxion::hvp(tail, x, std::vector(20, 1.0)).product[2] == near(2));
}

TEST_CASE("a pole costs passes only for the inputs that reach it") {
  int calls = 0;
  const auto f = [&](const auto& x) { return ++calls, sqrt(x[5000]) + x[0] * x[9999]; };
  std::vector x(10'000, 2.0);
  x[5000] = opaque(0.0);
  auto result = fluxion::gradient(f, x);
  CHECK((calls == 2 && result.gradient[5000] == test::inf && result.gradient[0] == 2));
  result.gradient = x;
  CHECK(fluxion::gradient(f, result.gradient, result).gradient[9999] == 2);
}

TEST_CASE("what the tape cannot see gets forward mode's answer too") {
  const auto looks = []<class X>(const X& x, const X& y) {
    if (x.tangent(0) + y.tangent(0) < 0) throw std::logic_error("not seeded");
    X square = x;
    for (std::size_t k = 0; k < X::directions; ++k) square.set_tangent(k, 2 * x.primal() * x.tangent(k));
    return square * y;
  };
  CHECK(checked(looks, 3) == Fallback::tangent_read);

  const auto threaded = []<class X>(const X& x, const X& y) {
    X product;
    std::jthread([&] { product = x * y; }).join();
    return sin(product) + x;
  };
  CHECK(checked(threaded, 3) == Fallback::other_thread);

  const auto warm_start = []<class X>(const X& x, const X& y) {
    static X root = 1;
    for (int k = 0; k < 30; ++k) root = (root + x * y / root) / 2;
    return root;
  };
  CHECK(checked(warm_start, 4) == Fallback::none);
  CHECK(checked(warm_start, 9) == Fallback::stale_number);
}

TEST_CASE("a number may be copied and cleared as bytes, and read after a move") {
  const auto f = []<class X>(const X& x, const X& y) {
    static_assert(std::is_trivially_copyable_v<X>);
    std::array<X, 3> work{x, y, x};
    std::memcpy(static_cast<void*>(work.data()), &work[1], sizeof(X));
    std::memset(static_cast<void*>(&work[1]), 0, sizeof(X));
    std::shift_left(work.begin(), work.end(), 1);
    return work[0] + work[1] * work[2] * y;
  };
  CHECK(checked(f, 3, 2) == Fallback::none);
}

TEST_CASE("drivers nest on either side of the tape, and an exception leaves none behind") {
  const auto sum_of_cubes = []<class X>(const std::vector<X>& p) {
    X sum = 0;
    for (const X& entry : p) sum += pow(entry, 3);
    return sum;
  };
  const auto nested = [&]<class X>(const X& x, const X& y) {
    const double plain = fluxion::gradient(sum_of_cubes, std::vector(70, 2.0)).gradient[7];
    return plain * x * fluxion::gradient(sum_of_cubes, std::vector(30, x * y)).gradient[29];
  };
  CHECK(checked(nested, 3, 2) == Fallback::none);

  const auto refuses = [](const auto& p) { return p[0] < 0 ? throw std::domain_error("negative") : p[0] * p[1]; };
  CHECK_THROWS_AS(static_cast<void>(fluxion::gradient(refuses, std::vector(100, -1.0))), std::domain_error);
  CHECK(fluxion::gradient(refuses, std::vector(100, 3.0)).gradient[1] == 3);
}

TEST_CASE("a dense result that cannot fit is refused") {
  const std::vector x(1'000'000, 1.0);
  CHECK_THROWS_WITH_AS(static_cast<void>(fluxion::hessian([](const auto& p) { return p[0]; }, x)),
                       "fluxion: a dense Hessian of 1000000 by 1000000 is over the limit of 2^32 entries. Use "
                       "sparse_hessian, or hvp",
                       std::length_error);
  CHECK_THROWS_WITH_AS(static_cast<void>(fluxion::jacobian([](const auto& p) { return p; }, x)),
                       doctest::Contains("sparse_jacobian"), std::length_error);
}
