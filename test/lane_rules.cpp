// Every function of the rule table through lanes, against the scalar path.
#include <fluxion/batch.hpp>
#include <numbers>

#include "support/table.hpp"

namespace {

double hard_number(test::Random& random, double decades) {
  switch (random.below(6)) {
    case 0:
      return random.sign() * std::pow(10.0, random.between(-decades - 8, decades));
    case 1:
      return random.sign() * (1 + random.sign() * std::pow(10.0, random.between(-16, 0)));
    case 2:
      return static_cast<double>(random.below(60)) * std::numbers::pi / 2;
    case 3:
      return random.between(-760, 760);
    case 4:
      return std::array{0.0, -0.0, 1.0, -1.0, 2.0, test::inf, -test::inf, test::nan}[random.below(8)];
    default:
      return random.between(-4, 4);
  }
}

template <class T> bool within_ulps(T got, T want, T ulps) {
  using Limits = std::numeric_limits<T>;
  if (!std::isfinite(want)) return std::isnan(want) ? std::isnan(got) : got == want;
  return std::abs(got - want) <=
         ulps * Limits::epsilon() * std::ldexp(T(1), std::ilogb(std::max(std::abs(want), Limits::min()))) +
             (std::abs(want) < Limits::min() ? Limits::min() : 0);
}

}  // namespace

TEST_CASE_TEMPLATE("lanes are within 8 ulp of the scalar path, whatever their neighbours", T, float, double) {
  const auto names = test::Elementary::overloads<T>();
  test::Random random(13);
  for (std::size_t k = 0; k < names.size(); ++k) {
    std::size_t calls = 0;
    const auto f = [&]<class X>(const test::Arguments<X>& x) {
      static const auto table = test::Elementary::overloads<X>();
      calls += X::directions == 3 ? 1 : 0;  // A trace has one direction.
      return table[k].call(x);
    };
    std::vector<test::Arguments<T>> points(1000);
    for (auto& point : points) {
      for (T& x : point) x = static_cast<T>(hard_number(random, std::numeric_limits<T>::max_exponent10));
    }
    const auto got = fluxion::gradient_batch(f, points);
    const std::size_t alone = calls;
    std::size_t irregular = 0;
    for (std::size_t p = 0; p < points.size(); ++p) {
      const auto [value, gradient] = fluxion::gradient(f, points[p]);
      INFO(names[k].name, " at ", points[p][0], ", ", points[p][1], ", ", points[p][2]);
      CHECK(within_ulps<T>(got.value(p), value, 8));
      CHECK((value != 0 || std::signbit(got.value(p)) == std::signbit(value)));
      for (std::size_t j = 0; j < 3; ++j) CHECK(within_ulps<T>(got.gradient(p, j), gradient[j], 8));
      // A kink is a special point, which is taken alone.
      const bool is_kink = value == 0 && std::string_view("fabs copysign hypot").contains(names[k].name);
      irregular += std::isfinite(value + gradient[0] + gradient[1] + gradient[2]) && !is_kink ? 0U : 1U;
    }
    // Parameters that differ keep the points apart.
    INFO(names[k].name);
    if (names[k].differentiable == (1U << names[k].arity) - 1) CHECK(alone <= irregular + 30);
  }
}
