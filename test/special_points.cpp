// What the drivers do at special points besides finding the derivative: conventions, domains and the number of calls.
#include <cfenv>
#include <fluxion/sparse.hpp>
#include <thread>

#include "support/check.hpp"

#if __has_include(<boost/math/interpolators/pchip.hpp>)
#include <fluxion/special.hpp>
// The distributions must follow special.hpp.
#include <boost/math/distributions/cauchy.hpp>
#include <boost/math/interpolators/pchip.hpp>
#include <boost/math/quadrature/gauss.hpp>
#include <boost/multiprecision/cpp_bin_float.hpp>
#include <fluxion/multiprecision.hpp>
#include <numbers>
#endif

using fluxion::Dual;
using test::inf;
using test::opaque;

namespace {

doctest::Approx limit(double expected) { return test::near(expected, 1e-7, 1); }

template <class F> double slope(const F& f, double x) { return fluxion::derivative(f, x).derivative; }

// (e^x - 1) / x, whose derivatives at 0 are 1/2, 1/3, 1/4 and so on.
template <class X> X relative_growth(const X& x) { return x == 0 ? X(1) : (exp(x) - 1) / x; }

}  // namespace

TEST_CASE("kinks and jumps keep their conventions") {
  CHECK(slope([](auto x) { return x > 0 ? x : 0 * x; }, 0) == 0);
  CHECK(slope([](auto x) { return x >= 0 ? x : 0 * x; }, 0) == 1);
  CHECK(slope([](auto x) { return max(0, x); }, 0) == 0);
  CHECK(slope([](auto x) { return std::max(x, 0 * x) + std::max(-x, 0 * x); }, 0) == 0);
  CHECK(slope([](auto x) { return sqrt(x * x); }, 0) == 0);
  CHECK(slope([](auto x) { return x == 1 ? 0 * x : abs(x - 1); }, 1) == 0);
  CHECK(slope([](auto x) { return x == 1 ? 5 * x : x; }, 1) == 5);
  CHECK(slope([](auto x) { return x == 0 ? 2 * x : 1 / x; }, 0) == 2);
  CHECK(slope([](auto x) { return x == 0 ? 2 * x : log(x * x); }, 0) == 2);
  CHECK(slope([](auto x) { return sqrt(x); }, 0) == inf);

  const auto largest = [](const auto& x) {
    auto most = x[0];
    for (const auto& entry : x) most = max(most, entry);
    return most;
  };
  const auto first_largest = [](const auto& x) { return *std::ranges::max_element(x, std::less{}); };
  const auto length = [](const auto& x) { return sqrt(x[0] * x[0] + x[1] * x[1] + x[2] * x[2]); };
  for (const std::size_t size : {3U, 10U, 300U}) {
    std::vector unit(size, 0.0);
    CHECK(fluxion::gradient(length, unit).gradient == unit);
    unit[0] = 1;
    CHECK(fluxion::gradient(largest, std::vector(size, 2.0)).gradient == unit);
    CHECK(fluxion::gradient(first_largest, std::vector(size, 2.0)).gradient == unit);
  }
}

TEST_CASE("a kink in one input leaves the limit in another, and other entries keep every bit") {
  const auto f = [](const auto& x) { return max(0, x[0]) + relative_growth(x[1]) + sin(x[2]) + hypot(x[3], x[4]); };
  const auto gradient = fluxion::gradient(f, std::array{0.0, 0.0, 0.3, 0.0, 0.0}).gradient;
  CHECK(gradient[1] == limit(0.5));
  CHECK((gradient[0] == 0 && gradient[2] == std::cos(opaque(0.3)) && gradient[3] == 0));
}

TEST_CASE("a shortcut that hides a pole gives NaN, and one before a fractional power stands") {
  CHECK(std::isnan(slope([](auto x) { return x == 0 ? 0 * x : x * log(x); }, 0)));
  CHECK(slope([](auto x) { return x == 0 ? 0 * x : x * sqrt(x); }, 0) == 0);
  CHECK(slope([](auto x) { return x == 0 ? 0 * x : x + x * x * log(x); }, 0) == limit(1));
  CHECK(slope([](auto x) { return pow(x * x, 0.75); }, 0) == 0);
}

TEST_CASE("a comparison with the least normal number is a test for zero, and one with a larger bound is not") {
  static constexpr double least = std::numeric_limits<double>::min();
  const auto f = []<class X>(const std::vector<X>& x) { return x[0] * x[0] <= X(least) ? X(0) : sin(3 * x[0]); };
  for (const std::size_t size : {1U, 300U}) CHECK(fluxion::gradient(f, std::vector(size, 0.0)).gradient[0] == limit(3));
  CHECK(slope([](auto x) { return abs(x) > least ? sin(3 * x) : 0 * x; }, 0) == limit(3));
  CHECK(slope([](auto x) { return x < least ? 0 * x : x; }, 0) == 0);
  CHECK(slope([](auto x) { return x * x < 1e-12 ? 0 * x : sin(3 * x); }, 0) == 0);
}

TEST_CASE("the scale of an input is found") {
  for (const double rate : {1e-3, 1.0, 1e3, 1e5, 1e6, 1e9, 1e12, 1e15}) {
    INFO(rate);
    CHECK(slope([&](auto x) { return relative_growth(-rate * x); }, 0) == limit(-rate / 2));
    CHECK(slope([&](auto x) { return x == 0 ? 0 * x : x / (1 / rate + x); }, 0) == limit(rate));
    CHECK(slope([&](auto x) { return x == 0 ? 0 * x : sin(rate * x); }, 0) == limit(rate));
    CHECK(slope([&](auto x) { return relative_growth(x) / rate; }, 0) == test::near(0.5 / rate, 1e-7));
    const auto mean = [](auto x, auto y) { return x == y ? x : (x - y) / log(x / y); };
    CHECK(fluxion::gradient(mean, rate, rate).gradient[1] == limit(0.5));
    CHECK(fluxion::gradient(mean, 1 / rate, 1 / rate).gradient[1] == limit(0.5));
  }
  CHECK(slope([](auto x) { return x == 0 ? 0 * x : x * exp(-1e4 * x); }, 0) == limit(1));
  CHECK(slope([](auto x) { return 1e9 + (x == 0 ? 0 * x : x); }, 0) == limit(1));
  CHECK(slope([](auto x) { return relative_growth(x - 1e-4); }, 1e-4) == limit(0.5));
}

TEST_CASE("the function is not run outside a domain that it checks") {
  int outside = 0;
  const auto require = [&](bool holds) { outside += holds ? 0 : 1; };
  CHECK(slope([&](auto x) { return require(x <= 0), relative_growth(x); }, 0) == limit(0.5));
  CHECK(slope([&](auto x) { return require(x >= 1), relative_growth(x - 1); }, 1) == limit(0.5));
  CHECK(slope([&](auto x) { return require(!(x < 0)), x > 0 ? 2 * x : 0 * x; }, 0) == limit(2));
  CHECK(slope([&](auto x) { return x == 0 ? 0 * x : (require(x > 0), 2 * x); }, 0) == limit(2));
  CHECK(slope([&](auto x) { return require(x * x < 1e-6), x == 0 ? 0 * x : sin(x); }, 0) == limit(1));
  const auto table = [&](auto x) {
    if (x == 2) return 0 * x + 4;
    const auto i = static_cast<int>(x.primal());
    return require(i < 2), i * i + (x - i) * (2 * i + 1);
  };
  CHECK(slope(table, 2) == limit(3));
  const auto cell = [&](auto x) { return require(static_cast<int>(x + 1.999) == 1), relative_growth(x); };
  CHECK(slope(cell, 0) == limit(0.5));

  // Inputs 0 to 3 are at their bounds or near them, and the rest are in order.
  const auto bounded = [&](const auto& x) {
    require(x[0] >= 0 && x[1] <= 0 && x[2] > 1 && x[3] >= 1);
    for (std::size_t i = 5; i < x.size(); ++i) require(x[i - 1] <= x[i]);
    return relative_growth(x[0] + x[3] - 1) + relative_growth(2 * x[1]) * x[2];
  };
  for (const std::size_t size : {4U, 9U, 200U}) {
    std::vector x(size, 1.0);
    x[0] = x[1] = 0;
    x[2] = 1.0001;
    const auto gradient = fluxion::gradient(bounded, x).gradient;
    CHECK(gradient[0] == limit(0.5));
    CHECK(gradient[1] == limit(1.0001));
  }
  CHECK(outside == 0);
}

TEST_CASE("what happens beside the point is not the caller's") {
  const auto negative = [](auto x) {
    return x.primal() > 0 ? throw std::domain_error("positive") : relative_growth(x);
  };
  CHECK(slope(negative, 0) == limit(0.5));
  const auto whole = [](auto x, auto n) { return n != floor(n) ? throw std::domain_error("fraction") : x * n; };
  CHECK(fluxion::gradient(whole, 2.0, 3.0).gradient == std::array{3.0, 2.0});

  std::feclearexcept(FE_ALL_EXCEPT);
  CHECK(slope([](auto x) { return x == 0 ? 0 * x : x + sqrt(x) * x * x; }, opaque(0.0)) == limit(1));
  CHECK(std::fetestexcept(FE_INVALID) == 0);
}

TEST_CASE("an ordinary point takes no extra call, a harmless tie two, and a limit as many at any size") {
  int calls = 0;
  const auto extra_calls = [&](const auto& term, std::size_t size) {
    const auto f = [&](const auto& x) { return ++calls, term(x[0]) * x[1] + x.back(); };
    std::vector x(size, 1.0);
    x[0] = 0;
    calls = 0;
    static_cast<void>(fluxion::gradient(f, x));
    return calls - 1;
  };
  for (const std::size_t size : {3U, 1000U}) {
    CHECK(extra_calls([](auto x) { return x < 1 ? tanh(x) + pow(x, 5) : x; }, size) == 0);
    CHECK(extra_calls([](auto x) { return x > 0 ? x : 0 * x; }, size) <= 2);
    CHECK(extra_calls([](auto x) { return abs(x); }, size) <= 2);
    CHECK(extra_calls([](auto x) { return sqrt(max(x - 1, 0)); }, size) <= 2);
    CHECK(extra_calls([](auto x) { return x == 0 ? 1 + 0 * x : sin(x) / x; }, size) <= 2);
  }
  for (const std::size_t size : {3U, 100U, 10'000U})
    CHECK(extra_calls([](auto x) { return relative_growth(x); }, size) <= 50);

  // Though it nests two drivers, it does not take a limit of limits.
  calls = 0;
  const auto growth = [&](const auto& x) { return ++calls, relative_growth(x[0]); };
  CHECK(fluxion::hvp(growth, std::array{0.0}, std::array{1.0}).product[0] == limit(1.0 / 3));
  CHECK(calls <= 100);

  calls = 0;
  static_cast<void>(fluxion::hessian([&](auto x) { return ++calls, tanh(x) + atan(x) + logistic(x); }, 0.0));
  CHECK(calls == 1);
}

TEST_CASE("a refill finds the limit at a point that is a part of its result") {
  const auto f = [](const auto& x) { return relative_growth(x[0]) * x[1]; };
  for (const std::size_t size : {2U, 20U, 100U}) {
    fluxion::GradientResult<double> result{0, std::vector(size, 3.0)};
    result.gradient[0] = 0;
    auto other = result;
    CHECK(fluxion::gradient(f, result.gradient, result).gradient[0] == limit(1.5));
    CHECK(fluxion::gradient<4>(f, other.gradient, other).gradient[0] == limit(1.5));
  }
  fluxion::DerivativeResult<std::vector<double>> step{{0, 3}, {2, 0}};
  fluxion::jvp([&](const auto& x) { return std::vector{f(x), x[1]}; }, step.value, step.derivative, step);
  CHECK(step.derivative[0] == limit(3));
}

TEST_CASE("a sparse pattern gains the entries that a shortcut hid") {
  const auto f = []<class X>(const std::vector<X>& x) {
    std::vector<X> y = x;
    for (std::size_t i = 1; i < x.size(); ++i) y[i] += x[i - 1] != 0 ? 3 * x[i - 1] : X(0);
    return y;
  };
  const auto result = fluxion::sparse_jacobian(f, std::vector(500, 0.0));
  CHECK((result.jacobian.nonzeros() == 999 && result.jacobian(7, 6) == limit(3) && result.jacobian(7, 7) == 1));
}

TEST_CASE("a tie on another thread is seen, and a function that remembers its point is right or loud") {
  const auto threaded = []<class X>(const X& x) {
    X y;
    std::jthread([&] { y = relative_growth(x); }).join();
    return y;
  };
  CHECK(slope(threaded, 0) == limit(0.5));
  CHECK(slope([&](const Dual<double>& x) { return threaded(x); }, 0) == limit(0.5));

  const auto remembers = []<class X>(const std::vector<X>& x) {
    static std::vector<X> last_x;
    static X last_y;
    if (x != last_x) last_x = x, last_y = x.front() * x.back();
    return last_y;
  };
  for (const std::size_t size : {8U, 8U, 20U, 300U, 300U}) {
    const double got = fluxion::gradient(remembers, std::vector(size, 1.5)).gradient.back();
    CHECK((std::isnan(got) || got == limit(1.5)));
  }
}

TEST_CASE("limits in float, in long double, of higher orders and in a nested driver") {
  const auto f = [](const auto& x) { return relative_growth(x); };
  CHECK(fluxion::derivative(f, 0.0F).derivative == test::near(0.5, 1e-3, 1));
  CHECK(std::abs(fluxion::derivative(f, 0.0L).derivative - 0.5L) < 1e-8L);
  const auto orders = fluxion::derivatives<8>(f, 0.0);
  for (std::size_t k = 1; k <= 8; ++k) {
    INFO(k);
    if (k <= 2 || !std::isnan(orders[k])) CHECK(orders[k] == limit(1 / static_cast<double>(k + 1)));
  }
  CHECK(slope([&](auto x) { return fluxion::derivative(f, x).derivative; }, 0) == limit(1.0 / 3));
  CHECK(fluxion::derivative(f, Dual<double>(0, 1)).derivative.tangent() == limit(1.0 / 3));
}

TEST_CASE("an outer driver sees a tie between the numbers of an inner one") {
  // At x = 0 the tie holds for every y, so only the outer driver can step off it.
  const auto by_driver = []<class X>(const X& x) {
    return fluxion::derivative([&](auto y) { return y * relative_growth(x * y); }, X(1)).derivative;
  };
  const auto by_hand = []<class X>(const X& x) { return relative_growth(Dual<X>(x)).primal(); };
  CHECK(slope(by_driver, 0) == limit(1));
  CHECK(slope(by_hand, 0) == limit(0.5));
}

TEST_CASE_TEMPLATE("a saturated function is flat on numbers by hand, and one past a pole is not", X, Dual<double>,
                   Dual<float, 3>, fluxion::SecondOrder<double, 2>, Dual<Dual<double>>, fluxion::Taylor<double, 3>) {
  const auto variable = [](double at) {
    if constexpr (requires { X::directions; }) {
      return X::variable(opaque(at), 0);
    } else {
      return X::variable(opaque(at));
    }
  };
  const X x = variable(2);
  for (const X& y : {1 / (1 + exp(400 * x)), x / (1 + exp(400 * x)), erfc((x - inf) / x), exp(-x * inf),
                     tanh(exp(400 * x)), atan(x * inf), pow(1 + exp(400 * x), -x)}) {
    CHECK((all_finite(y) && is_constant(y)));
  }
  CHECK_FALSE(all_finite(1 / (1 + 1 / variable(0))));
  CHECK_FALSE(all_finite(exp(log(variable(0)))));
}

#if __has_include(<boost/math/interpolators/pchip.hpp>)
TEST_CASE("shortcuts inside Boost") {
  namespace math = boost::math;
  const auto integral = []<class X>(const X& end) {
    return math::quadrature::gauss<X, 7>::integrate([](const X& x) { return cos(x); }, X(0), end);
  };
  const auto quantile = []<class X>(const X& p) { return math::quantile(math::cauchy_distribution<X>(0, 1), p); };
  const auto spline = []<class X>(const X& x) {
    return math::interpolators::pchip<std::vector<X>>({0, 1, 2, 3}, {0, 1, 4, 9})(x);
  };
  CHECK(slope(integral, 0) == limit(1));
  CHECK(slope(quantile, 0.5) == limit(std::numbers::pi));
  CHECK(slope(spline, 3) == limit(5));  // At an end, the spline has the slope of the last chord.
}

TEST_CASE("a limit in many digits has nearly half of them") {
  using Digits = boost::multiprecision::cpp_bin_float_50;
  const Digits got = fluxion::derivative([](const auto& x) { return relative_growth(x); }, Digits(0)).derivative;
  CHECK(static_cast<double>(abs(got - 0.5)) < 1e-22);
}
#endif

TEST_CASE("a tie on numbers that were kept from a driver does not start a search in its next call") {
  int calls = 0;
  std::function<void()> tie;
  const auto f = [&](const auto& x) {
    ++calls;
    if (!tie) tie = [x] { CHECK(x == 2); };
    return x * x;
  };
  CHECK(fluxion::derivative(f, 2.0).derivative == 4);
  tie();
  calls = 0;
  CHECK(fluxion::derivative(f, 3.0).derivative == 6);
  CHECK(calls <= 3);
}
