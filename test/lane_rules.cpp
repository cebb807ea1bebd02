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
  using L = fluxion::detail::NativeLanes<T>;
  using X = fluxion::Dual<L, 2>;
  using D = fluxion::Dual<T, 2>;
  const auto in_lanes = test::Elementary::overloads<X>();
  const auto alone = test::Elementary::overloads<D>();
  test::Random random(13);
  for (std::size_t f = 0; f < alone.size(); ++f) {
    for (int trial = 0; trial < 100; ++trial) {
      test::Arguments<typename L::Array> x{};
      for (auto& lanes : x) {
        for (T& lane : lanes) lane = static_cast<T>(hard_number(random, std::numeric_limits<T>::max_exponent10));
      }
      fluxion::detail::Following::now() = {~0U >> (32 - L::width), 0};
      const X y = in_lanes[f].call(
          {X::variable(L::load(x[0].data()), 0), X::variable(L::load(x[1].data()), 1), L::load(x[2].data())});
      REQUIRE(std::popcount(fluxion::detail::Following::now().active) == L::width);

      for (std::size_t lane = 0; lane < L::width; ++lane) {
        const D want = alone[f].call({D::variable(x[0][lane], 0), D::variable(x[1][lane], 1), x[2][lane]});
        INFO(alone[f].name, " at ", x[0][lane], ", ", x[1][lane]);
        CHECK(within_ulps<T>(y.primal().array()[lane], want.primal(), 8));
        CHECK((within_ulps<T>(y.tangent(0).array()[lane], want.tangent(0), 8) &&
               within_ulps<T>(y.tangent(1).array()[lane], want.tangent(1), 8)));
      }
    }
  }
}
