#include <fluxion/graph.hpp>
#include <numbers>
#include <thread>

#include "emitted.hpp"
#include "support/emitted_cases.hpp"

using doctest::Contains;
using fluxion::record;
using test::near;

TEST_CASE("forward mode, reverse mode, replay and finite differences agree") {
  test::Random random(14);
  for (std::size_t size = 1; size < 20; ++size) {
    const test::Expression f(random, size, 40);
    const auto all = [&](const auto& x) { return f.all(x); };
    const auto program = record(f, f.point(random));
    const auto vector_program = record(all, f.point(random));
    const auto x = f.point(random);
    const auto v = f.point(random);
    CHECK(fluxion::check_gradient(f, x));

    const auto want = fluxion::hvp(f, x, v);
    const auto [value, gradient] = program.gradient(x);
    const auto second = program.hvp(x, v);
    const auto summed = vector_program.vjp(x, std::vector(size + 40, 1.0));
    const auto linear = vector_program.jacobian(x);
    const auto dense = fluxion::jacobian(all, x);
    CHECK(value == near(want.value));
    CHECK(vector_program.value(x) == dense.value);
    for (std::size_t j = 0; j < size; ++j) {
      for (const double got : {gradient[j], second.gradient[j], summed.derivative[j]})
        CHECK(got == near(want.gradient[j], 1e-12, 1));
      CHECK(second.product[j] == near(want.product[j], 1e-11, 1));
      CHECK(linear.jacobian(size + 39, j) == near(dense.jacobian(size + 39, j), 1e-12, 1));
    }
  }
}

TEST_CASE("a replay of a branching function is right or refused") {
  test::Random random(15);
  int replayed = 0;
  int refused = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const test::Expression f(random, 2, 6, test::Expression::Flow::branching);
    const auto program = record(f, f.point(random));
    const auto x = f.point(random);
    try {
      const double slope = program.jacobian(x).jacobian(0, 1);
      CHECK(slope == near(fluxion::gradient(f, x).gradient[1], 1e-12, 1));
      ++replayed;
    } catch (const fluxion::BranchChanged&) {
      ++refused;
    }
  }
  CHECK((replayed > 50 && refused > 20));
}

TEST_CASE("casts and reads of a primal are conditions") {
  const auto cell = record([](const auto& x) { return x[0] * static_cast<int>(x[0]); }, std::array{2.5});
  CHECK(cell.gradient(std::array{2.9}).gradient[0] == 2);
  CHECK_THROWS_WITH(static_cast<void>(cell.gradient(std::array{3.5})), Contains("trunc(3.5) is 3, and was 2"));
  CHECK_THROWS_WITH(static_cast<void>(cell.gradient(std::array{2.5, 1.0})),
                    "fluxion: the program has 1 inputs but the point has 2");

  const auto cube_root = [](const auto& p) {
    return fluxion::implicit([](auto y, auto q) { return y * y * y - q; }, std::cbrt(fluxion::primal(p[0])), p[0]);
  };
  const auto root = record(cube_root, std::array{8.0});
  CHECK(root.hvp(std::array{8.0}, std::array{1.0}).product[0] == near(-1.0 / 144));
  CHECK_THROWS_AS(static_cast<void>(root.value(std::array{27.0})), fluxion::BranchChanged);
}

TEST_CASE("a driver inside a recorded function") {
  const auto slope = [](const auto& x) {
    return fluxion::derivative([](auto t) { return t * sin(t); }, x[0]).derivative;
  };
  CHECK(record(slope, std::array{1.0}).gradient(std::array{2.0}).gradient[0] ==
        near(2 * std::cos(2) - 2 * std::sin(2)));
}

TEST_CASE("ten million operations in a chain, replayed on two threads") {
  const auto chain = [](const auto& x) {
    auto y = x[0];
    for (int i = 0; i < 10'000'000; ++i) y += x[1];
    return y;
  };
  const auto program = record(chain, std::array{0.0, 0.0});
  double other = 0;
  std::thread thread([&] { other = program.gradient(std::array{1.0, 1.0}).value; });
  CHECK(program.gradient(std::array{0.0, 2.0}).gradient == std::array{1.0, 1e7});
  thread.join();
  CHECK(other == 1e7 + 1);
}

TEST_CASE("checkpointed steps give the gradient of the whole loop") {
  const auto step = [](const auto& s, std::size_t k) {
    const auto force = s[0] > 0 ? -s[2] * sin(s[0]) : -2 * s[0];
    return std::array{s[0] + 0.01 * s[1], s[1] + 0.01 * force + 1e-5 * static_cast<double>(k % 3), s[2]};
  };
  const auto loss = [](const auto& s) { return s[0] * s[1]; };
  for (const std::size_t steps : {0U, 1U, 15U, 16U, 17U, 1000U}) {
    const auto whole = [&](auto s) {
      for (std::size_t k = 0; k < steps; ++k) s = step(s, k);
      return loss(s);
    };
    const auto want = fluxion::gradient<2>(whole, std::array{1.0, 0.0, 2.0});
    const auto got = fluxion::gradient_through_steps(step, steps, loss, std::array{1.0, 0.0, 2.0});
    CHECK(got.value == near(want.value));
    for (std::size_t j = 0; j < 3; ++j) CHECK(got.gradient[j] == near(want.gradient[j], 1e-12, 1));
  }
}

TEST_CASE("emitted code agrees with the drivers") {
  for (std::size_t k = 0; k < test::emitted_cases; ++k) {
    test::EmittedCase f(k);
    for (int trial = 0; trial < (k % 3 == 2 ? 1 : 10); ++trial, f.x = f.f.point(f.random)) {
      std::array<double, 2> value{};
      std::array<double, 6> jacobian{};
      std::array<double, 18> hessian{};
      emitted[k](f.x.data(), value.data(), jacobian.data(), hessian.data());
      for (std::size_t i = 0; i < 2; ++i) {
        const auto want = fluxion::hessian([&](const auto& p) { return f(p)[i]; }, f.x);
        CHECK(value[i] == near(want.value));
        for (std::size_t j = 0; j < 3; ++j) CHECK(jacobian[3 * i + j] == near(want.gradient[j], 1e-12, 1));
        for (std::size_t j = 0; j < 9; ++j) CHECK(hessian[9 * i + j] == near(want.hessian.data()[j], 1e-11, 1));
      }
    }
  }
}

TEST_CASE("emitted code has exact constants and safe names, and reports a changed branch") {
  double x = 1;
  double value = 0;
  double slope = 0;
  f_for(&x, &value, &slope);
  CHECK(slope == 0.1 + 0.2);
  x = 3;
  CHECK_THROWS_WITH_AS(f_for(&x, &value, &slope), Contains("x0_int_error < "), std::domain_error);
}

TEST_CASE("emitted code holds in the tail of a quotient and on the flat side of a clamp") {
  for (const auto function : {f_size_t<double>, tails_in_reverse<double>}) {
    const std::array x{400.0, 401.0};
    std::array<double, 2> value{};
    std::array<double, 4> jacobian{};
    std::array<double, 8> hessian{};
    function(x.data(), value.data(), jacobian.data(), hessian.data());
    const double s = 1 / (1 + std::numbers::e);
    CHECK((jacobian[0] == near(s * (1 - s)) && hessian[0] == near(s * (1 - s) * (1 - 2 * s), 1e-13)));
    CHECK((jacobian[2] == 0 && hessian[4] == 0 && hessian[5] == 0));
  }
}

TEST_CASE("at a tie, emitted code keeps the convention of a kink, and gives no other finite number that is wrong") {
  std::array<double, 3> value{};
  std::array<double, 6> jacobian{};
  ties(std::array{0.0, 1.0}.data(), value.data(), jacobian.data());
  CHECK((jacobian[0] == 1 && std::isnan(jacobian[2]) && jacobian[5] == std::cos(1)));
  shortcut(std::array{1.0, 0.0}.data(), value.data(), jacobian.data());
  CHECK((value[0] == 1 && std::isnan(jacobian[5])));
}

TEST_CASE("emitted code has the standard library's Bessel functions and polynomials") {
  std::array<std::array<double, 10>, 3> got{};
  special(std::array{0.5}.data(), got[0].data(), got[1].data(), got[2].data());
  for (std::size_t i = 0; i < 10; ++i) {
    for (std::size_t order = 0; order < 3; ++order) CHECK(got[order][i] == near(special_at_half[i][order], 1e-12));
  }
}

TEST_CASE("a shortcut below the least normal number is refused as one at 0 is") {
  const auto f = [](const auto& x) { return x[0] * x[0] < std::numeric_limits<double>::min() ? 0 * x[0] : sin(x[0]); };
  const std::array origin{0.0};
  CHECK_THROWS_WITH(static_cast<void>(record(f, origin).eager().gradient(origin)), Contains("shortcut"));
}

TEST_CASE("checkpointed steps find the derivative at a shortcut") {
  const auto step = [](const auto& s) { return std::array{s[0] == 0 ? 0 * s[0] : 2 * sin(s[0])}; };
  const auto first = [](const auto& s) { return s[0]; };
  CHECK(fluxion::gradient_through_steps(step, 3, first, std::array{0.0}).gradient[0] == near(8, 1e-7));
}

TEST_CASE("parameters change between replays, and are not differentiated") {
  const auto f = [](const auto& x, const auto& p) { return p[1] > 0 ? p[0] * x[0] * x[0] * x[1] + p[1] : x[0]; };
  const auto program = record(f, std::array{1.0, 1.0}, std::vector{1.0, 1.0});
  const std::array x{2.0, 3.0};
  CHECK(program.gradient(x).gradient == std::array{12.0, 4.0});
  auto second = program.hessian(x);
  program.with(std::array{5, 7}).hessian(x, second);
  CHECK((second.value == 67 && second.gradient[1] == 20 && second.hessian(0, 0) == 30 && second.hessian(0, 1) == 20));
  CHECK(emit(program.with(std::array{5, 7})).find("0x1.4p+2") != std::string::npos);
  CHECK_THROWS_AS(static_cast<void>(program.with(std::array{5, -7}).value(x)), fluxion::BranchChanged);
  CHECK_THROWS_WITH(static_cast<void>(program.with(std::array{5})), "fluxion: the program has 2 parameters, not 1");
}

TEST_CASE("a replayed Jacobian may be refilled at its own value, and says when it ran forward") {
  const auto program =
      record([](const auto& x) { return std::vector{x[0] * x[1], sqrt(x[1])}; }, std::vector{1.0, 1.0});
  auto result = program.jacobian(std::vector{1.0, 16.0});
  CHECK((program.jacobian(result.value, result).jacobian(1, 1) == 0.25 && result.value[0] == 64));
  CHECK(fluxion::last_fallback() == fluxion::Fallback::none);
  program.jacobian(std::vector{3.0, 0.0}, result);
  CHECK((result.jacobian(0, 1) == 3 && result.jacobian(1, 1) == test::inf));
  CHECK(fluxion::last_fallback() == fluxion::Fallback::not_finite);
}

TEST_CASE("a node from an earlier recording is a constant, and one on another thread is refused") {
  const auto root = []<class X>(const std::array<X, 1>& x) {
    static X guess = 1;
    for (int k = 0; k < 30; ++k) guess = (guess + x[0] / guess) / 2;
    return guess;
  };
  for (const double x : {4.0, 25.0})
    CHECK(record(root, std::array{x}).gradient(std::array{16.0}).gradient[0] == near(0.125));

  const auto threaded = []<class X>(const std::array<X, 1>& x) {
    X square;
    std::thread([&] { square = x[0] * x[0]; }).join();
    return square;
  };
  CHECK_THROWS_WITH_AS(static_cast<void>(record(threaded, std::array{1.0})), Contains("threads"), std::logic_error);
}

TEST_CASE("is_zero holds a replay only to the selections that it rests on") {
  const auto skips = record([](const auto& x) { return is_zero(x[0]) ? x[1] : 3 * x[0] + x[1]; }, std::array{1.0, 1.0});
  CHECK(skips.gradient(std::array{0.0, 1.0}).gradient[0] == 3);
  const auto clamps = record([](const auto& x) { return is_zero(max(x[0], 0)) ? x[1] : -x[1]; }, std::array{-1.0, 1.0});
  CHECK(clamps.value(std::array{-2.0, 5.0})[0] == 5);
  CHECK_THROWS_AS(static_cast<void>(clamps.value(std::array{2.0, 5.0})), fluxion::BranchChanged);
}

TEST_CASE("a root on nodes has six derivatives, and NaN beyond") {
  fluxion::Graph graph;
  const auto p = graph.variable(1.0);
  auto y = fluxion::implicit([](const auto& root, const auto& q) { return root * root - q; }, 1.0, p);
  for (int order = 0; order < 6; ++order) y = differentiate(y, p);
  CHECK(y.value() == near(-945.0 / 64));
  CHECK(std::isnan(differentiate(y, p).value()));
}

namespace {

struct BlackBox {
  static constexpr const char* name = "black_box";
  static double value(double x) { return 3 * x; }
  static double slope(double /*x*/, double /*v*/) { return 3; }
};

}  // namespace

TEST_CASE("a black box replays, and says what it cannot do") {
  const auto program = record([](const auto& x) { return fluxion::chain(BlackBox{}, x[0]); }, std::array{1.0});
  CHECK(program.gradient(std::array{2.0}).gradient[0] == 3);
  CHECK_THROWS_WITH(static_cast<void>(emit(program)), Contains("black_box"));
}
