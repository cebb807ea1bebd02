#include <fluxion/fluxion.hpp>
#include <utility>

#include "support/check.hpp"

using fluxion::Dual;
using test::inf;
using test::near;
using test::opaque;

namespace {

constexpr auto at_compile_time() {
  auto [x, y, z] = fluxion::variables(2.0, 5.0, 3.0);
  x *= pow(y - z, 2) / 1;
  return x;
}
static_assert(at_compile_time() == 8 && at_compile_time().tangents() == std::array{4.0, 8.0, -8.0});
static_assert((1 / Dual<float>(2, 1)).tangent() == -0.25F && Dual<long double, 9>().tangent(8) == 0);

static_assert(std::is_trivially_copyable_v<Dual<Dual<double, 3>, 5>>);
static_assert(sizeof(Dual<double>) == 16 && sizeof(Dual<double, 2>) == 24 && sizeof(Dual<double, 7>) == 72);
static_assert(sizeof(Dual<float, 3>) == 20 && sizeof(Dual<float, 5>) == 36);
static_assert(alignof(Dual<double, 8>) == alignof(double) && alignof(Dual<float, 8>) == alignof(float));

static_assert(std::is_convertible_v<int, Dual<double>> && std::is_convertible_v<Dual<double>, Dual<Dual<double>>>);
static_assert(!std::is_convertible_v<Dual<double>, double> && !std::is_convertible_v<const char*, Dual<double>>);
static_assert(!std::is_constructible_v<Dual<double>, Dual<double, 1, int>>, "it would drop the tangent");
static_assert(std::is_same_v<decltype(Dual<float>() * 2.0), Dual<float>>);

template <class X> X random_dual(test::Random& random) {
  using T = typename X::Primal;
  X x = static_cast<T>(random.sign() * random.between(0.5, 2));
  for (std::size_t i = 0; i < X::directions; ++i) x.set_tangent(i, static_cast<T>(random.tangent()));
  return x;
}

// `slopes` are those of `result` in a and b.
template <class X>
[[gnu::noinline]] void check_operation(const X& result, typename X::Primal value, const X& a, const X& b,
                                       std::pair<long double, long double> slopes) {
  CHECK(result.primal() == value);
  for (std::size_t i = 0; i < X::directions; ++i) {
    const auto want = static_cast<double>(slopes.first * a.tangent(i) + slopes.second * b.tangent(i));
    CHECK(static_cast<double>(result.tangent(i)) == near(want, sizeof(value) == 4 ? 1e-6 : 1e-15, 8));
  }
}

}  // namespace

TEST_CASE_TEMPLATE("each operator follows its rule", X, Dual<double>, Dual<double, 2>, Dual<double, 7>,
                   Dual<double, 70>, Dual<float, 3>, Dual<float, 11>, Dual<long double, 2>) {
  test::Random random(2);
  for (int trial = 0; trial < 20; ++trial) {
    const X a = random_dual<X>(random);
    const X b = random_dual<X>(random);
    const auto p = a.primal();
    const auto q = b.primal();
    check_operation(a + b, p + q, a, b, {1, 1});
    check_operation(a - b, p - q, a, b, {1, -1});
    check_operation(a * b, p * q, a, b, {q, p});
    check_operation(a / b, p / q, a, b, {1 / q, -p / q / q});
    check_operation(-a, -p, a, b, {-1, 0});
    check_operation(p + b, p + q, a, b, {0, 1});
    check_operation(a - q, p - q, a, b, {1, 0});
    check_operation(p - b, p - q, a, b, {0, -1});
    check_operation(p * b, p * q, a, b, {0, p});
    check_operation(a / q, p / q, a, b, {1 / q, 0});
    check_operation(p / b, p / q, a, b, {0, -p / q / q});
  }
}

TEST_CASE_TEMPLATE("any arithmetic literal is a constant", U, bool, char, int, unsigned long long, float, long double) {
  const U one = 1;
  Dual<double> x(3, 2);
  CHECK(((one + x) * one - one).tangent() == 2);
  CHECK((one - x / one).primal() == -2);
  CHECK((one / x).tangent() == near(-2.0 / 9));
  CHECK((one < x && x > one && one <= x && x >= one && one != x && !(x == one)));
  x += one;
  x *= one;
  x -= one;
  x /= one;
  CHECK((x == 3 && x.tangent() == 2));
}

TEST_CASE("operands may alias") {
  const auto after = [](auto operation) {
    Dual<double, 5> x(3, {2, 0, 0, 0, -1});
    operation(x);
    return std::array{x.primal(), x.tangent(0), x.tangent(4)};
  };
  CHECK(after([](auto& x) { x *= x; }) == std::array{9.0, 12.0, -6.0});
  CHECK(after([](auto& x) { x /= +x; }) == std::array{1.0, 0.0, 0.0});
  CHECK(after([](auto& x) { x += x; }) == std::array{6.0, 4.0, -2.0});
  CHECK(after([](auto& x) { x *= x.primal(); }) == std::array{9.0, 6.0, -3.0});
  const auto double_the_old = [](auto& x) {
    const auto old = x++;
    x = old * 2;
  };
  CHECK(after(double_the_old) == std::array{6.0, 4.0, -2.0});
  CHECK(after([](auto& x) { --x; }) == std::array{2.0, 2.0, -1.0});
}

TEST_CASE("division is a true division, over the whole range") {
  CHECK((Dual<double>(opaque(49.0), 1) / Dual<double>(opaque(49.0), 1)).primal() == 1);
  CHECK((Dual<double>(opaque(49.0), 1) / 49).primal() == 1);
  for (const double b : {1e-310, 1e-200, 1e200, 1.7e308}) {
    const auto ratio = Dual<double, 2>(b, {b, 0}) / Dual<double, 2>(b, {0, b});
    CHECK(ratio.tangent(0) == near(1, 3e-16));
    CHECK(ratio.tangent(1) == near(-1, 3e-16));
  }
}

TEST_CASE_TEMPLATE("a zero tangent survives an infinite factor", X, Dual<double, 2>, Dual<float, 9>,
                   Dual<long double, 2>) {
  const X x = X::variable(opaque(2.0), 0);
  const X zero = opaque(0.0);
  const X endless = opaque(inf);
  for (const X& y : {x * endless, endless * x, x * opaque(inf), x / zero, x / opaque(0.0), -1 / (x - 2)}) {
    CHECK(y.tangent(0) == inf);
    CHECK(y.tangent(1) == 0);
  }
  CHECK(fluxion::is_constant(zero / zero));
  CHECK(fluxion::is_zero(x / endless));
}

TEST_CASE("comparisons see primals, and the named tests see every part") {
  const Dual<double> x(0, 1);
  CHECK((x == 0 && x == Dual<double>(0, 5) && !x && std::is_eq(x <=> 0) && std::is_lt(x <=> 1)));
  CHECK((x <=> test::nan) == std::partial_ordering::unordered);
  CHECK((!fluxion::is_zero(x) && !fluxion::is_constant(x) && fluxion::is_zero(x - x)));
  CHECK((isfinite(sqrt(x)) && !fluxion::all_finite(sqrt(x)) && fluxion::all_finite(x)));
  CHECK_FALSE(fluxion::is_zero(Dual<Dual<double>>(0, x)));
  CHECK(Dual<float>(0.1) == 0.1);
}

TEST_CASE("conversions are explicit, and one of precision keeps the tangents") {
  const Dual<double, 2> x(2.75, {1, 0.5});
  CHECK(static_cast<int>(x) == 2);
  CHECK(Dual<float, 2>(x).tangents() == std::array{1.0F, 0.5F});
  CHECK(fluxion::primal(Dual<Dual<double, 2>>(x)) == 2.75);
  CHECK(fluxion::primal(7) == 7);
}

TEST_CASE("a direction out of range is refused by its number") {
  using X = Dual<double, 3>;
  CHECK_THROWS_WITH_AS(X::variable(1, 3), "fluxion: direction 3 is out of range: the number has 3 directions, from 0",
                       std::out_of_range);
  CHECK_THROWS_WITH(X::variable(1, -1), doctest::Contains("direction -1 "));
  CHECK_THROWS_AS(static_cast<void>(X().tangent(3)), std::out_of_range);
}

TEST_CASE("limits are those of the plain type, as constants") {
  using Limits = std::numeric_limits<const Dual<Dual<float>, 2>>;
  static_assert(Limits::is_specialized && Limits::digits == 24 && Limits::has_infinity && !Limits::is_integer);
  static_assert(Limits::epsilon() == 0x1p-23 && Limits::lowest() == -Limits::max() && Limits::min() == 0x1p-126);
  CHECK((isnan(Limits::quiet_NaN()) && isinf(Limits::infinity()) && fluxion::is_constant(Limits::denorm_min())));
}
