#include <any>
#include <fluxion/fluxion.hpp>

#include "support/check.hpp"

using fluxion::derivative;
using fluxion::Dual;
using test::near;

namespace {

template <int Order, class F, class T> T nth(const F& f, const T& x) {
  if constexpr (Order == 0) {
    return f(x);
  } else {
    return derivative([&](const auto& t) { return nth<Order - 1>(f, t); }, x).derivative;
  }
}

// x * d/dy (x + y), where both levels are the same function type at the same plain type.
struct Recursive {
  std::any outer;

  template <class X> X operator()(const X& x) const {
    if (outer.has_value()) return std::any_cast<X>(outer) + x;
    const fluxion::DerivativeResult<double> inner = differentiate(Recursive{x});
    return x * inner.derivative;
  }
  static fluxion::DerivativeResult<double> differentiate(const Recursive& f) { return derivative(f, 1.0); }
};

}  // namespace

TEST_CASE("an inner function may capture an outer variable") {
  const auto sum = [](auto x) { return x * derivative([&](auto y) { return x + y; }, decltype(x)(1.0)).derivative; };
  CHECK(derivative(sum, 1.0).derivative == 1);
  const auto product = [](auto x) { return x * derivative([&](auto y) { return x * y; }, x).derivative; };
  CHECK(derivative(product, 3.0).derivative == 6);
  const auto constant = [](auto x) { return derivative([&](auto) { return x; }, x).derivative; };
  CHECK(derivative(constant, 3.0).derivative == 0);
}

TEST_CASE("an inner driver that captures nothing may use plain numbers") {
  const auto f = [](auto x) { return x * derivative([](auto y) { return y * y; }, 2.0).derivative; };
  CHECK(derivative(f, 1.0).derivative == 4);
}

TEST_CASE("drivers nest to any depth") {
  CHECK(nth<5>([](const auto& x) { return sin(2 * x); }, 0.3) == near(32 * std::cos(0.6)));
  CHECK(nth<4>([](const auto& x) { return pow(x, 5.5); }, 2.0) == near(5.5 * 4.5 * 3.5 * 2.5 * std::pow(2, 1.5)));
}

TEST_CASE("a Hessian as the Jacobian of a gradient") {
  const auto f = [](const auto& p) { return p[0] * p[0] * p[1] + exp(p[1]); };
  const auto gradient = [&](const auto& p) { return fluxion::gradient(f, p).gradient; };
  const auto h = fluxion::jacobian(gradient, std::vector{3.0, 0.0}).jacobian;
  CHECK((h(0, 0) == 0 && h(0, 1) == 6 && h(1, 0) == 6 && h(1, 1) == 1));
}

TEST_CASE("a T is a constant of Dual<T>") {
  const Dual<double> x(1, 1);
  const auto sum = x + Dual<Dual<double>>::variable(1);
  CHECK((x * sum.tangent()).tangent() == 1);
}

TEST_CASE("levels that no tag can tell apart are refused") {
  using Real = Dual<double>;
  const auto confused = [](Real x) { return x * derivative([&](Real y) { return x * y; }, 0.0).derivative; };
  CHECK_THROWS_WITH_AS(static_cast<void>(derivative(confused, 1.0)), doctest::Contains("generic lambda"),
                       std::logic_error);
  CHECK_THROWS_AS(Recursive::differentiate({}), std::logic_error);

  const Real seeded(1, 1);
  CHECK_THROWS_WITH(static_cast<void>(derivative([&](Real y) { return seeded + y; }, 1.0)),
                    doctest::Contains("already has a tangent"));

  const Real constant = 3;
  CHECK(derivative([&](Real y) { return constant * y; }, 1.0).derivative == 3);
}
