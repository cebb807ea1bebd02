#include <fluxion/special.hpp>

#include "support/batches.hpp"
#include "support/expressions.hpp"

using fluxion::jacobian_batch;
using fluxion::Threads;
using test::differences;
using test::near;
using test::random_points;

namespace {

const auto piecewise = [](const auto& x) {
  using std::max;
  return std::array{x[0] < 0.5 ? x[0] * x[1] : sin(x[1]), sqrt(max(x[0], 0 * x[1])) + x[1] * (x[1] > 0)};
};

const auto decay = [](const auto& p, const auto& sample) { return p[0] * exp(-p[1] * sample[0]) - sample[1]; };

}  // namespace

TEST_CASE_TEMPLATE("any number of points", T, float, double, long double) {
  auto result = jacobian_batch(piecewise, random_points<T, 2>(0));
  for (const std::size_t count : {2500U, 0U, 1U, 2U, 63U, 64U, 65U, 333U, 1024U}) {
    const auto points = random_points<T, 2>(count);
    CHECK(differences(jacobian_batch(piecewise, points, result), piecewise, points, sizeof(T) == 4 ? 1e-5 : 1e-13) ==
          0);
  }
  CHECK_THROWS_WITH_AS(result.value(1024, 0), "fluxion: point 1024 is outside a batch of 1024", std::out_of_range);
}

TEST_CASE("a NaN or a pole stays at its point") {
  auto points = random_points<double, 2>(640);
  points[3][0] = test::nan;
  points[20] = {1, 0};
  const auto f = [](const auto& x) { return std::array{x[0] * log(abs(x[1])), tgamma(x[0] + 2)}; };
  const auto result = jacobian_batch(f, points);
  CHECK(differences(result, f, points) == 0);
  CHECK(result.jacobian(20, 0, 0) == -test::inf);
}

TEST_CASE("the first point that throws is the one that is reported") {
  std::vector<double> points(5000);
  std::ranges::iota(points, 0);
  const auto f = [](const auto& x) {
    if (x >= 2004 && x < 4500) throw std::runtime_error(std::to_string(static_cast<int>(x)));
    return x;
  };
  CHECK_THROWS_WITH(jacobian_batch(f, points), "2004");
  CHECK_THROWS_WITH(jacobian_batch(f, points, Threads{3}), "2004");
  CHECK_THROWS_AS(jacobian_batch(f, points, Threads{0}), std::invalid_argument);
}

TEST_CASE("points of a size known at run time, and functions of one dual type") {
  std::vector<std::vector<double>> points;
  for (const auto& point : random_points<double, 2>(500)) points.emplace_back(point.begin(), point.end());
  CHECK(differences(jacobian_batch(piecewise, points), piecewise, points) == 0);
  CHECK(differences(jacobian_batch([](const std::vector<fluxion::Dual<double>>& x) { return piecewise(x); }, points),
                    piecewise, points) == 0);
  points[7].push_back(0);
  CHECK_THROWS_WITH(jacobian_batch(piecewise, points), "fluxion: point 7 has 3 entries but point 0 has 2");
}

TEST_CASE("each point has data of its own") {
  struct Sample {
    double time;
  };
  const auto points = random_points<double, 2>(140);
  const auto data = random_points<double, 2>(141);
  const std::span fitting(data.data(), 140);
  const auto gradients = fluxion::gradient_batch(decay, points, fitting);
  const auto hessians = fluxion::hessian_batch(decay, points, fitting);
  const auto by_struct = fluxion::gradient_batch([](const auto& x, const Sample& s) { return x[0] * s.time; }, points,
                                                 std::vector(140, Sample{3}));
  for (std::size_t p = 0; p < 140; ++p) {
    const double t = data[p][0];
    const double e = std::exp(-points[p][1] * t);
    CHECK(gradients.value(p) == near(points[p][0] * e - data[p][1], 1e-14, 1));
    CHECK(gradients.gradient(p, 0) == near(e));
    CHECK(hessians.gradient(p, 0) == near(e));
    CHECK(hessians.hessian(p, 0, 1) == near(-t * e));
    CHECK(by_struct.gradient(p, 0) == 3);
  }
  CHECK_THROWS_WITH(fluxion::gradient_batch(decay, points, data), "fluxion: there are 140 points but data for 141");
}

TEST_CASE("shared parameters give a Jacobian by columns, or the normal equations") {
  const auto data = random_points<double, 2>(2100);
  const std::array p{2.0, 0.5};
  const auto check = [&](const auto& f, std::size_t outputs) {
    const auto [r, j] = fluxion::stacked_jacobian(f, p, data);
    REQUIRE((r.size() == outputs * 2100 && j.rows() == r.size()));
    CHECK(j.data()[j.rows() + outputs * 2099] == near(-2 * data[2099][0] * std::exp(-0.5 * data[2099][0])));
    std::array<double, 3> sums{};
    for (std::size_t i = 0; i < r.size(); ++i)
      sums = {sums[0] + r[i] * r[i], sums[1] + j(i, 1) * r[i], sums[2] + j(i, 0) * j(i, 1)};
    const auto normal = fluxion::normal_equations(f, p, data);
    CHECK((normal.squares == near(sums[0], 1e-12) && normal.jtr[1] == near(sums[1], 1e-12) &&
           normal.jtj(0, 1) == near(sums[2], 1e-12)));
    CHECK(fluxion::normal_equations(f, p, data, Threads{3}).jtj == normal.jtj);
  };
  check(decay, 1);
  check([](const auto& q, const auto& sample) { return std::array{decay(q, sample), sample[0] < 0 ? q[0] : q[1]}; }, 2);
}

TEST_CASE("results do not depend on the number of threads") {
  const auto points = random_points<double, 2>(5000);
  const auto f = [](const auto& x) { return piecewise(x)[0] + lgamma(x[0] + 2); };
  const auto one = fluxion::gradient_batch(f, points);
  const auto several = fluxion::gradient_batch(f, points, Threads{4});
  std::size_t equal = 0;
  for (std::size_t p = 0; p < points.size(); ++p)
    equal += one.value(p) == several.value(p) && one.gradient(p, 1) == several.gradient(p, 1) ? 1U : 0U;
  CHECK(equal == points.size());

  test::Random random(12);
  for (const std::size_t size : {1U, 9U, 45U, 800U}) {
    const test::Expression expression(random, size, 50);
    const auto all = [&](const auto& x) { return expression.all(x); };
    const auto x = expression.point(random);
    CHECK(fluxion::gradient(expression, x, Threads{3}).gradient == fluxion::gradient(expression, x).gradient);
    CHECK(fluxion::jacobian(all, x, Threads{3}).jacobian == fluxion::jacobian(all, x).jacobian);
  }
}
