#include <algorithm>
#include <fluxion/fluxion.hpp>
#include <memory>
#include <thread>
#include <valarray>

#include "support/check.hpp"

using fluxion::Dual;
using test::inf;
using test::near;
using test::opaque;

namespace {

// The sum of (i + 1) x_i^2, whose gradient is 2 (i + 1) x_i.
const auto weighted_squares = [](const auto& x) {
  std::remove_cvref_t<decltype(x[0])> sum = 0;
  for (std::size_t i = 0; i < std::size(x); ++i) sum += static_cast<double>(i + 1) * x[i] * x[i];
  return sum;
};

template <class Result, class Point> void check_weighted_squares(const Result& result, const Point& x) {
  REQUIRE(result.gradient.size() == std::size(x));
  CHECK(result.value == near(weighted_squares(x)));
  for (std::size_t i = 0; i < std::size(x); ++i)
    CHECK(result.gradient[i] == near(2 * static_cast<double>(i + 1) * x[i]));
}

std::vector<double> random_point(std::size_t size) {
  test::Random random(size);
  std::vector<double> x(size);
  for (double& entry : x) entry = random.between(-2, 2);
  return x;
}

const auto neighbour_products = []<class T>(const std::vector<T>& x) {
  std::vector<T> y;
  for (std::size_t i = 1; i < x.size(); ++i) y.push_back(x[i - 1] * x[i]);
  return y;
};

using Real = Dual<double>;
Real cube(Real x) { return x * x * x; }

}  // namespace

TEST_CASE("x (y - z)^2, however it is called") {
  const auto scalars = [](const auto& x, const auto& y, const auto& z) { return x * pow(y - z, 2); };
  const auto packed = [&](const auto& p) { return scalars(p[0], p[1], p[2]); };
  const std::array point{2.0, 5.0, 3.0};
  const double plain[] = {2, 5, 3};  // NOLINT(*-avoid-c-arrays)
  for (const auto& [value, gradient] : {fluxion::gradient(scalars, 2, 5.0, 3.0F), fluxion::gradient(scalars, point),
                                        fluxion::gradient(packed, point), fluxion::gradient(packed, std::span(point)),
                                        fluxion::gradient(packed, plain), fluxion::gradient<2>(packed, point)}) {
    CHECK(value == 8);
    CHECK(gradient == std::array{4.0, 8.0, -8.0});
  }
}

TEST_CASE("the function gets the point's kind of container") {
  const std::vector x{1.0, 2.0};
  CHECK(fluxion::gradient([]<class T>(std::span<const T> p) { return p[0] * p[1]; }, std::span(x)).gradient ==
        std::vector{2.0, 1.0});
  CHECK(
      fluxion::gradient([]<class T>(const std::valarray<T>& p) { return p.sum(); }, std::valarray{1.0, 2.0}).gradient ==
      std::vector{1.0, 1.0});
}

TEST_CASE("gradients of every size and chunk width") {
  for (std::size_t size = 0; size < 40; ++size) {
    const auto x = random_point(size);
    check_weighted_squares(fluxion::gradient(weighted_squares, x), x);
    check_weighted_squares(fluxion::gradient<1>(weighted_squares, x), x);
    check_weighted_squares(fluxion::gradient<5>(weighted_squares, x), x);
  }
  std::array<double, 45> x{};
  std::ranges::copy(random_point(x.size()), x.begin());
  check_weighted_squares(fluxion::gradient(weighted_squares, x), x);
}

TEST_CASE("chunks are balanced") {
  std::vector<std::size_t> widths;
  const auto f = [&](const auto& x) {
    widths.push_back(x[0].directions);
    return x[0];
  };
  static_cast<void>(fluxion::gradient<8>(f, std::array<double, 13>{}));
  CHECK(widths == std::vector<std::size_t>{7, 7});
}

TEST_CASE("the chunk width does not change a result at a pole") {
  const auto check = [](const auto& f, const std::array<double, 2>& want) {
    const std::array x{opaque(1.0), opaque(0.0)};
    CHECK(fluxion::gradient(f, x).gradient == want);
    CHECK(fluxion::gradient<1>(f, x).gradient == want);
    CHECK(std::ranges::equal(fluxion::gradient(f, std::vector{x[0], x[1]}).gradient, want));
    for (const std::size_t size : {9U, 20U, 70U}) {
      std::vector<double> padded(size);
      std::ranges::copy(x, padded.end() - 2);
      const auto last = [&](const auto& p) { return f(std::array{p[size - 2], p[size - 1]}); };
      const auto gradient = fluxion::gradient(last, padded).gradient;
      CHECK((gradient[0] == 0 && gradient[size - 2] == want[0] && gradient[size - 1] == want[1]));
    }
    CHECK(fluxion::jvp(f, x, std::array{1, 0}).derivative == want[0]);
  };
  check([](const auto& p) { return log(p[1]); }, {0, inf});
  check([](const auto& p) { return p[0] * log(p[1]); }, {-inf, inf});
  check([](const auto& p) { return p[0] + p[1] * opaque(inf); }, {1, inf});
}

TEST_CASE("a Jacobian has a row for each output") {
  const auto x = random_point(19);
  const auto [value, jacobian] = fluxion::jacobian(neighbour_products, x);
  CHECK(value == neighbour_products(x));
  REQUIRE((jacobian.rows() == 18 && jacobian.cols() == 19));
  for (std::size_t i = 0; i < 18; ++i) {
    for (std::size_t j = 0; j < 19; ++j) CHECK(jacobian(i, j) == (j == i ? x[i + 1] : 0) + (j == i + 1 ? x[i] : 0));
  }
  CHECK_THROWS_WITH_AS(jacobian(18, 0), "fluxion: entry (18, 0) is outside a matrix of 18 by 19", std::out_of_range);

  const auto polar =
      fluxion::jacobian([](auto r, auto angle) { return std::array{r * cos(angle), r * sin(angle)}; }, 2.0F, 0.0F);
  CHECK((polar.jacobian(0, 0) == 1 && polar.jacobian(0, 1) == 0 && polar.jacobian(1, 0) == 0 &&
         polar.jacobian(1, 1) == 2));
  CHECK(fluxion::jacobian(weighted_squares, x).jacobian(0, 1) == near(4 * x[1]));
}

TEST_CASE("one direction") {
  const auto [value, derivative] =
      fluxion::jvp(neighbour_products, std::vector{1.0, 2.0, 3.0}, std::array{1.0, 0.5, -1.0});
  CHECK(value == std::vector{2.0, 6.0});
  CHECK(derivative == std::vector{2.5, -0.5});
  CHECK(fluxion::jvp([](auto x) { return x * x; }, 3.0, 2).derivative == 12);
  CHECK(fluxion::derivative([](auto t) { return std::array{t * t, -t}; }, 3).derivative == std::array{6.0, -1.0});
}

TEST_CASE("an output that is a plain number has no derivative") {
  CHECK(fluxion::derivative([](auto) { return 7; }, 1.0).value == 7);
  CHECK(fluxion::gradient([](const auto&) { return 7.0; }, std::vector{1.0}).gradient[0] == 0);
}

TEST_CASE("a function of one concrete dual type") {
  CHECK(fluxion::derivative(cube, 2.0).derivative == 12);
  CHECK(fluxion::gradient([](Real x, const Real& y) { return x * y; }, 2, 3).gradient == std::array{3.0, 2.0});
  const auto x = random_point(10);
  const auto three_at_a_time = [](const std::vector<Dual<double, 3>>& p) { return weighted_squares(p); };
  check_weighted_squares(fluxion::gradient(three_at_a_time, x), x);
  check_weighted_squares(fluxion::gradient(std::cref(three_at_a_time), x), x);
  check_weighted_squares(
      fluxion::gradient([](std::span<const Real> p) mutable noexcept { return weighted_squares(p); }, x), x);
}

TEST_CASE("empty inputs and outputs") {
  CHECK(fluxion::gradient([](const auto&) { return 2.0; }, std::array<double, 0>{}).value == 2);
  const auto none = fluxion::jacobian(neighbour_products, std::vector<double>{});
  CHECK((none.value.empty() && none.jacobian.rows() == 0 && none.jacobian.cols() == 0));
  CHECK(fluxion::jacobian(neighbour_products, std::vector{1.0}).jacobian.cols() == 1);
  CHECK(fluxion::jvp(weighted_squares, std::vector<double>{}, std::vector<double>{}).derivative == 0);
}

TEST_CASE("sizes that do not match are named") {
  CHECK_THROWS_WITH_AS(static_cast<void>(fluxion::jvp(weighted_squares, random_point(3), random_point(2))),
                       "fluxion: the point has 3 entries but the direction has 2", std::invalid_argument);
  std::size_t outputs = 0;
  const auto growing = [&]<class T>(const std::vector<T>& x) { return std::vector<T>(++outputs, x[0]); };
  CHECK_THROWS_WITH_AS(static_cast<void>(fluxion::jacobian<1>(growing, random_point(2))),
                       "fluxion: the function returned 1 outputs in one pass and 2 in the next", std::length_error);
}

TEST_CASE("a refill follows a change of size, and may take its point from the result") {
  auto result = fluxion::gradient(weighted_squares, random_point(30));
  const auto x = random_point(11);
  check_weighted_squares(fluxion::gradient(weighted_squares, x, result), x);
  const auto before = result.gradient;
  check_weighted_squares(fluxion::gradient(weighted_squares, result.gradient, result), before);

  auto linear = fluxion::jacobian(neighbour_products, random_point(30));
  CHECK(fluxion::jacobian(neighbour_products, x, linear).jacobian == fluxion::jacobian(neighbour_products, x).jacobian);
}

TEST_CASE("a refill that has to run again with the guard still has its point") {
  const auto squares = [](auto x) {
    const auto far = decltype(x[0] + 1)(opaque(inf));
    for (auto& entry : x) entry = entry * entry + 1 / (far * far);
    return x;
  };
  const auto check = [&](auto x) {
    std::ranges::fill(x, 2);
    auto linear = fluxion::jacobian(squares, x);
    fluxion::jacobian(squares, linear.value, linear);
    CHECK((linear.value[1] == 16 && linear.jacobian(1, 1) == 8));
    auto along = fluxion::jvp(squares, x, x);
    fluxion::jvp(squares, along.value, along.derivative, along);
    CHECK((along.value[1] == 16 && along.derivative[1] == 64));
  };
  check(std::array<double, 2>{});
  for (const std::size_t size : {2U, 20U}) check(std::vector<double>(size));
}

TEST_CASE("a million inputs") {
  constexpr std::size_t size = 1'000'000;
  const auto ends = [](const auto& x) { return x.front() * x.back(); };
  const auto x = std::make_unique<std::array<double, size>>();
  x->front() = 2;
  x->back() = 3;
  for (const auto& result : {fluxion::gradient(ends, *x), fluxion::gradient(ends, std::vector(x->begin(), x->end()))}) {
    CHECK((result.gradient.front() == 3 && result.gradient[size / 2] == 0 && result.gradient.back() == 2));
  }
}

TEST_CASE("threads share nothing") {
  const auto x = random_point(50);
  std::array<fluxion::GradientResult<double>, 2> results;
  {
    const auto work = [&](std::size_t i) {
      for (int repeat = 0; repeat < 500; ++repeat) fluxion::gradient(weighted_squares, x, results[i]);
    };
    const std::jthread other(work, 0);
    work(1);
  }
  for (const auto& result : results) check_weighted_squares(result, x);
}
