// A batch replays traces. Each point must still get what it would get alone.
#include <cfenv>
#include <future>

#include "support/batches.hpp"
#include "support/expressions.hpp"

using fluxion::jacobian_batch;
using test::differences;
using test::random_points;

namespace {

// Checks a batch of f against `jacobian`, and returns how often the batch called f.
template <class F, class Points> int calls_in_batch(const F& f, const Points& points) {
  int calls = 0;
  const auto counted = [&](const auto& x) {
    ++calls;
    return f(x);
  };
  const auto batch = jacobian_batch(counted, points);
  CHECK(differences(batch, f, points) == 0);
  return calls;
}

struct RootOfPositive {
  static constexpr const char* name = "root_of_positive";
  static double value(double x) { return x > 0 ? std::sqrt(x) : throw std::domain_error("not positive"); }
  static double slope(double /*x*/, double v) { return 0.5 / v; }
};

struct Scaled {
  static constexpr const char* name = "scaled";
  const double* factor;
  [[nodiscard]] double value(double x) const { return *factor * x; }
  [[nodiscard]] double slope(double /*x*/, double /*v*/) const { return *factor; }
};

}  // namespace

TEST_CASE("random functions with branches, loops and casts match `jacobian` point by point") {
  using enum test::Expression::Flow;
  test::Random random(11);
  int mostly_in_lanes = 0;
  for (std::size_t steps = 1; steps < 60; ++steps) {
    const bool branches = steps % 3 != 0;
    const test::Expression expression(random, 3, branches ? 1 + steps / 2 : steps, branches ? branching : straight);
    const auto points = random_points<double, 3>(branches ? 2000 : 100 + steps);
    // With more outputs than inputs the routine sweeps forward, and with one backward.
    const int calls = steps % 2 == 0 ? calls_in_batch([&](const auto& x) { return expression.all(x); }, points)
                                     : calls_in_batch([&](const auto& x) { return std::array{expression(x)}; }, points);
    mostly_in_lanes += branches && calls < 400 ? 1 : 0;
    CHECK((branches || calls <= 2));
  }
  CHECK(mostly_in_lanes >= 10);
}

TEST_CASE("a path's NaN does not reach the points of another") {
  const auto f = [](const auto& x) {
    const auto sum = x[0] * x[1] + x[2] * x[3] + x[4] * x[5];
    const auto y = sum * sum * sum;
    if (y > 0) return std::array{sqrt(y) * x[0]};
    return std::array{x[1] > 0 ? log(-y) : 0 * y + 2};
  };
  CHECK(calls_in_batch(f, random_points<double, 6>(2000)) == 3);
}

TEST_CASE("min, max and abs do not split paths") {
  const auto f = [](const auto& x) {
    return std::array{max(x[0], 0.0) * min(x[1], x[2]) + abs(x[3]) * fmax(x[0], x[1])};
  };
  CHECK(calls_in_batch(f, random_points<double, 4>(100)) == 1);
}

TEST_CASE("many inputs, and a loop over data") {
  const auto f = [](const auto& x) {
    auto sum = x[0];
    for (std::size_t i = 1; i < x.size(); ++i) sum += pow(x[i] - x[i - 1] * x[i - 1], 2) / static_cast<double>(i);
    return std::array{sum};
  };
  CHECK(calls_in_batch(f, random_points<double, 101>(100)) == 1);
}

TEST_CASE("an adjoint that would underflow loses no derivative") {
  const auto f = [](const auto& x) { return 1 / (1 + exp(x[0] + x[1] + x[2] + x[3] + x[4]) * x[5] * x[6] * x[7]); };
  std::vector<std::array<double, 8>> points(2000, {0, 0, 0, 0, 0, 1, 1, 1});
  points[1500][0] = 400;
  for (const bool flag_was_set : {false, true}) {
    flag_was_set ? std::feraiseexcept(FE_UNDERFLOW) : std::feclearexcept(FE_UNDERFLOW);
    const auto result = fluxion::gradient_batch(f, points);
    CHECK(result.gradient(1500, 4) == test::near(-std::exp(-400.0)));
    CHECK(result.gradient(1999, 4) == -0.25);
  }
  points[1500][0] = 0;
  static_cast<void>(fluxion::gradient_batch(f, points));
  CHECK(std::fetestexcept(FE_UNDERFLOW) != 0);
}

TEST_CASE("a zero factor does not hide a pole, and a zero keeps its sign") {
  auto points = random_points<double, 3>(100);
  points[5] = {0, 0, 0};
  points[6] = {0.5, -0.5, 0};
  calls_in_batch([](const auto& x) { return std::array{0 * sqrt(abs(x[0] + x[1] + x[2]))}; }, points);
  CHECK(calls_in_batch([](const auto& x) { return std::array{atan2(-x[0] - x[1], -1.0), atan2(-(x[0] + x[1]), -1.0)}; },
                       points) == 1);
}

TEST_CASE("what the function captures is read anew in each call") {
  double a = 0;
  double b = 0;
  const auto f = [&](const auto& x) { return std::array{b < 0 ? x[0] / a : a * (b * x[0] + x[1]) * x[1]}; };
  const auto points = random_points<double, 2>(100);
  for (const auto& [first, second] :
       {std::pair{2.0, 3.0}, {5.0, 7.0}, {1.0, 1.0}, {0.0, 4.0}, {2.0, -1.0}, {3.0, 2.0}}) {
    a = first;
    b = second;
    CHECK(calls_in_batch(f, points) == 1);
  }
}

TEST_CASE("a user's rule sees only the points of its path, and its own state") {
  const auto points = random_points<double, 2>(1000);
  const auto guarded = [](const auto& x) {
    return std::array{x[0] > 0 ? fluxion::chain(RootOfPositive{}, x[0]) : x[1]};
  };
  CHECK(calls_in_batch(guarded, points) == 2);
  calls_in_batch(
      [](const auto& x) {
        const double factor = 3;
        return std::array{fluxion::chain(Scaled{&factor}, x[0]) * ldexp(x[1], 3)};
      },
      points);
}

TEST_CASE("plain values, tangents, nested drivers and other threads") {
  const auto points = random_points<double, 2>(600);
  calls_in_batch([](const auto& x) { return std::array{x[0] * fluxion::primal(x[1])}; }, points);
  calls_in_batch([](const auto& x) { return std::array{x[0] * (is_constant(x[1] * 2 - x[0]) ? 2 : 1)}; }, points);
  calls_in_batch([](const auto& x) { return std::array{x[0] * (is_constant(floor(x[1])) ? 2 : 1)}; }, points);
  calls_in_batch(
      [](const auto& x) { return std::array{std::async(std::launch::async, [&] { return x[0] * x[1]; }).get()}; },
      points);

  const auto root = [](const auto& x) {
    const auto g = [](const auto& y, const auto& p) { return y * y - p; };
    return std::array{fluxion::implicit(g, std::sqrt(fluxion::primal(x[0]) + 2), x[0] + 2)};
  };
  calls_in_batch(root, points);

  const auto table = [](const auto& x) {
    return std::array{std::array{1.0, 2.0}[x[0] < 0 ? 0 : 1] * x[1] + static_cast<int>(x[0])};
  };
  CHECK(calls_in_batch(table, points) == 2);
  const auto nested = [](const auto& x) {
    return std::array{fluxion::derivative([&](const auto& t) { return sin(t * x[1]); }, x[0]).derivative};
  };
  CHECK(calls_in_batch(nested, points) == 1);
}

TEST_CASE("data compute as they do in a plain call") {
  const auto week = [](const auto& p, const auto& day) { return p[0] * (day / 7); };
  CHECK(fluxion::stacked_jacobian(week, std::array{1.0}, std::vector(300, 10)).value[299] == 1);
  const auto since = [](const auto& p, const auto& time) { return p[0] * (time - 1.7e9); };
  CHECK(fluxion::stacked_jacobian(since, std::array{1.0F}, std::vector(300, 1.7e9 + 30)).value[299] == 30);
  const auto same_type = []<class X>(const std::array<X, 1>& p, const X& day) { return p[0] * day; };
  CHECK(fluxion::stacked_jacobian(same_type, std::array{2.0}, std::vector(300, 10)).value[299] == 20);
}

#ifdef __GLIBC__
TEST_CASE("a branch that a point does not take raises no trap") {
  const auto f = [](const auto& x) { return std::array{x[0] > 0 ? log(x[0]) : 0 * x[0]}; };
  const auto points = random_points<double, 1>(1000);
  feenableexcept(FE_INVALID | FE_DIVBYZERO);
  const auto batch = jacobian_batch(f, points);
  fedisableexcept(FE_INVALID | FE_DIVBYZERO);
  CHECK(differences(batch, f, points) == 0);
}
#endif
