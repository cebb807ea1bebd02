// A driver may call a function several times, and at any time.
#include <fluxion/graph.hpp>
#include <fluxion/sparse.hpp>
#include <numeric>
#include <thread>

#include "support/check.hpp"

using doctest::Contains;
using test::near;
using test::opaque;

#define CHECK_DISAGREES(...) \
  CHECK_THROWS_WITH_AS(static_cast<void>(__VA_ARGS__), Contains("random generator"), std::logic_error)

TEST_CASE("passes that disagree on a value throw") {
  int calls = 0;
  const auto f = [&](const auto& x) { return (x[0] + x[1]) * ++calls; };
  CHECK_DISAGREES(fluxion::gradient<4>(f, std::vector(20, 1.0)));
  CHECK_DISAGREES(fluxion::jacobian<1>(f, std::array{1.0F, 2.0F}));
  CHECK_DISAGREES(fluxion::hessian<4>(f, std::vector(20, 1.0)));
  CHECK_DISAGREES(fluxion::sparse_jacobian(
      [&](const auto& x) { return std::accumulate(x.begin(), x.end(), x[0]) * ++calls; }, std::vector(20, 1.0)));
  CHECK_DISAGREES(fluxion::derivative([&](fluxion::Dual<double> x) { return x * ++calls; }, 1.0));
}

TEST_CASE("so does a second run with the guard") {
  int calls = 0;
  const auto f = [&]<class X>(const X& x) { return x * ++calls + 1 / (X(opaque(test::inf)) * X(2)); };
  CHECK_DISAGREES(fluxion::derivative(f, 1.0));
}

TEST_CASE("values may differ by rounding, also where they cancel") {
  int calls = 0;
  const auto residual = [&](const auto& x) { return x[0] - x[5] + (++calls % 2) * 1e-15; };
  CHECK(fluxion::gradient<2>(residual, std::vector(6, 3.0)).gradient[5] == -1);
}

TEST_CASE("a step runs on the library's numbers, and must repeat itself") {
  const auto first = [](const auto& s) { return s[0]; };
  const auto drag = [](const auto& s) { return std::array{s[0] - 0.5 * s[0] * abs(s[0])}; };
  const auto [value, gradient] = fluxion::gradient_through_steps(drag, 2, first, std::array{0.5});
  CHECK((value == 0.375 - 0.5 * 0.375 * 0.375 && gradient[0] == near(0.5 * 0.625)));

  double time = 0;
  const auto clocked = [&](const auto& s) { return std::array{s[0] * (1 - (time += 0.001))}; };
  CHECK_DISAGREES(fluxion::gradient_through_steps(clocked, 50, first, std::array{1.0}));
}

TEST_CASE("a refill works in a destructor that runs after the thread has freed its memory") {
  static double slope = 0;
  struct Late {
    Late() = default;
    Late(const Late&) = delete;
    Late& operator=(const Late&) = delete;
    ~Late() { refill(3); }

    static void refill(double x) {
      fluxion::GradientResult<double> result{};
      slope = fluxion::gradient([](const auto& p) { return p[0] * p[1]; }, std::vector(100, x), result).gradient[0];
    }
  };
  std::thread([] {
    thread_local const Late late;
    Late::refill(2);
  }).join();
  CHECK(slope == 3);
}
