// Plants shortcuts in random smooth expressions. A derivative there may be NaN, seldom, but never another number.
#include <fluxion/sparse.hpp>

#include "support/expressions.hpp"
#include "support/shortcuts.hpp"

#ifndef ROUNDS
#define ROUNDS 300
#endif

namespace {

// outer(x0 + s(u), x1 + s(w), x2), where u and w are exactly 0 at the point.
struct Planted {
  test::Expression inner, outer;
  std::vector<double> point;
  std::array<std::size_t, 2> kinds, forms;
  bool has_shortcuts = true;

  explicit Planted(test::Random& random)
      : inner(random, 3, 3),
        outer(random, 3, 6),
        point(inner.point(random)),
        kinds{random.below(test::shortcut_kinds), random.below(test::shortcut_kinds)},
        forms{random.below(4), random.below(6)} {
    for (const std::size_t form : forms) {
      if (form == 0) point[0] = 0;
      if (form == 1) point[2] = point[1];
    }
  }

  template <class Point> auto operator()(const Point& x) const {
    using X = std::remove_cvref_t<decltype(x[0])>;
    std::array<X, 3> y{x[0], x[1], x[2]};
    const X smooth = inner(y) / 6;
    const std::array<X, 4> zeros{x[0], x[1] - x[2], x[1] - point[1], (x[2] - point[2]) * (1 + smooth * smooth)};
    for (std::size_t k = 0; k < 2 && forms[k] < zeros.size(); ++k)
      y[k] += has_shortcuts ? test::with_shortcut(kinds[k], zeros[forms[k]])
                            : test::without_shortcut(kinds[k], zeros[forms[k]]);
    return outer(y);
  }
};

struct Tally {
  double tolerance = 1e-7;
  std::size_t all = 0, loud = 0;

  void check(const char* way, double got, double want) {
    ++all;
    loud += std::isfinite(got) ? 0U : 1U;
    INFO(std::string(way));
    if (std::isfinite(got)) CHECK(got == test::near(want, tolerance, 1));
  }
};

}  // namespace

TEST_CASE("no planted shortcut gives a finite wrong number") {
  using Second = fluxion::SecondOrder<double, 3>;
  test::Random random(15);
  Tally first;
  Tally second;
  for (int round = 0; round < ROUNDS; ++round) {
    const Planted f(random);
    Planted smooth = f;
    smooth.has_shortcuts = false;
    const std::array x{f.point[0], f.point[1], f.point[2]};
    const Second want =
        smooth(std::array{Second::variable(x[0], 0), Second::variable(x[1], 1), Second::variable(x[2], 2)});
    INFO("round ", round, ", kinds ", f.kinds[0], " and ", f.kinds[1], ", forms ", f.forms[0], " and ", f.forms[1],
         " at ", x[0], ", ", x[1], ", ", x[2]);

    std::vector many(30, 0.5);
    std::ranges::copy(x, many.begin());
    std::vector unit(many.size(), 0.0);
    unit[1] = 1;
    const auto gradient = fluxion::gradient(f, x);
    const auto taped = fluxion::gradient(f, many);
    const auto concrete = fluxion::gradient([&](const std::array<fluxion::Dual<double, 2>, 3>& p) { return f(p); }, x);
    const auto sparse = fluxion::sparse_jacobian(f, x);
    const auto hessian = fluxion::hessian(f, x);
    const auto taped_hessian = fluxion::hessian(f, many);
    const auto product = fluxion::hvp(f, x, std::array{0, 1, 0});
    const auto taped_product = fluxion::hvp(f, many, unit);
    const auto series = fluxion::derivatives<2>(f, x, std::array{0, 1, 0});
    first.check("jvp", fluxion::jvp(f, x, std::array{1, 2, 0}).derivative, want.tangent(0) + 2 * want.tangent(1));
    first.check("series", series[1], want.tangent(1));
    second.check("series, second", series[2], want.curvature(1, 1));
    for (std::size_t i = 0; i < 3; ++i) {
      first.check("gradient", gradient.gradient[i], want.tangent(i));
      first.check("tape", taped.gradient[i], want.tangent(i));
      first.check("concrete", concrete.gradient[i], want.tangent(i));
      first.check("sparse", sparse.jacobian(0, i), want.tangent(i));
      first.check("hessian's gradient", hessian.gradient[i], want.tangent(i));
      second.check("hvp", product.product[i], want.curvature(i, 1));
      second.check("hvp on the tape", taped_product.product[i], want.curvature(i, 1));
      for (std::size_t j = 0; j <= i; ++j) {
        second.check("hessian", hessian.hessian(i, j), want.curvature(i, j));
        second.check("hessian on the tape", taped_hessian.hessian(i, j), want.curvature(i, j));
      }
    }
  }
  MESSAGE("NaN: ", first.loud, " of ", first.all, " first and ", second.loud, " of ", second.all,
          " second derivatives");
  CHECK(first.loud * 100 <= first.all);
  CHECK(second.loud * 10 <= second.all);
}

TEST_CASE("nor does a difference that cancels to nothing between small inputs") {
  Tally first;
  for (std::size_t kind = 0; kind < test::shortcut_kinds; ++kind) {
    const double want = test::without_shortcut(kind, fluxion::Dual<double>(0, 1)).tangent();
    const auto f = [&](const auto& x) { return test::with_shortcut(kind, x[0] - x[1]) + x[0] * x[1]; };
    for (int tenths = 0; tenths <= 40; ++tenths) {
      const double at = std::pow(10.0, -tenths / 10.0);
      INFO("kind ", kind, " at ", at);
      const auto gradient = fluxion::gradient(f, std::array{at, at}).gradient;
      first.check("first input", gradient[0], at + want);
      first.check("second input", gradient[1], at - want);
    }
  }
  MESSAGE("NaN: ", first.loud, " of ", first.all);
  CHECK(first.loud * 10 <= first.all);
}

// In float, a difference may have cancelled already at the longest step, and then nothing shows it.
TEST_CASE("in float, few are NaN and fewer are wrong") {
  test::Random random(16);
  int loud = 0;
  int wrong = 0;
  for (int round = 0; round < ROUNDS; ++round) {
    Planted f(random);
    for (double& entry : f.point) entry = static_cast<float>(entry);
    Planted smooth = f;
    smooth.has_shortcuts = false;
    const auto want = smooth(fluxion::variables(f.point[0], f.point[1], f.point[2]));
    std::array<float, 3> x{};
    std::ranges::transform(f.point, x.begin(), [](double entry) { return static_cast<float>(entry); });
    const auto gradient = fluxion::gradient(f, x).gradient;
    for (std::size_t i = 0; i < 3; ++i) {
      loud += std::isnan(gradient[i]) ? 1 : 0;
      wrong += std::abs(gradient[i] - want.tangent(i)) > 1e-3 * (1 + std::abs(want.tangent(i))) ? 1 : 0;
    }
  }
  MESSAGE("NaN: ", loud, " and wrong: ", wrong, " of ", 3 * ROUNDS);
  CHECK(loud * 8 <= 3 * ROUNDS);
  CHECK(wrong * 100 <= 3 * ROUNDS);
}

TEST_CASE("higher orders are right or NaN") {
  using Series = fluxion::Taylor<double, 6>;
  // The sum of sign^k u^(step k + power) / (step k + first)!
  const auto sum = [](const Series& u, int sign, int step, int power, int first) {
    Series total = 0;
    for (int k = 0; k <= 6; ++k)
      total += std::pow(sign, k) * pow(u, step * k + power) / std::tgamma(step * k + first + 1);
    return total;
  };
  Tally higher{1e-6};
  for (const double rate : {-3.0, 0.1, 1.0, 20.0}) {
    const Series u = Series::variable(0, rate);
    const std::vector<std::pair<std::size_t, Series>> smooth{{0, 3 * u * exp(u)},
                                                             {1, sum(u, 1, 1, 0, 1)},
                                                             {2, sum(u, -1, 2, 0, 1)},
                                                             {4, u},
                                                             {5, sum(u, -1, 2, 1, 2)},
                                                             {6, u},
                                                             {7, cos(u)},
                                                             {8, log1p(exp(u))},
                                                             {9, tan(u / 2)},
                                                             {10, u * u + u},
                                                             {11, sum(u, -1, 2, 1, 3)}};
    for (const auto& [kind, want] : smooth) {
      const auto got = fluxion::derivatives<6>([&](const auto& x) { return test::with_shortcut(kind, rate * x); }, 0.0);
      for (std::size_t k = 3; k <= 6; ++k) {
        INFO("kind ", kind, ", rate ", rate, ", order ", k);
        higher.check("series", got[k], want.derivatives()[k]);
      }
    }
  }
  MESSAGE("NaN: ", higher.loud, " of ", higher.all);
  CHECK(higher.loud * 3 <= higher.all);
}
