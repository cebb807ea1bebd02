// Simulation codes run with floating-point traps on, so a finite derivative must raise no exception of its own.
#include <algorithm>
#include <cfenv>

#include "support/table.hpp"

using fluxion::Dual;
using test::Elementary;
using test::opaque;

namespace {

constexpr int trapped = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;

template <class Work> [[gnu::noinline]] int raised_by(const Work& work) {
  std::feclearexcept(FE_ALL_EXCEPT);
  work();
  return std::fetestexcept(trapped);
}

template <class X> X moving(fluxion::Scalar<X> x, int speed) {
  X number = x;
  number.set_tangent(0, static_cast<fluxion::Scalar<X>>(speed));
  return number;
}

// The rule table, and the operators.
template <class X> auto operations() {
  auto all = Elementary::overloads<X>();
  using Arguments = test::Arguments<X>;
  all.push_back({"*", 2, 3, 3, [](const Arguments& x) -> X { return x[0] * x[1]; }});
  all.push_back({"/", 2, 3, 3, [](const Arguments& x) -> X { return x[0] / x[1]; }});
  all.push_back({"constant /", 2, 3, 2, [](const Arguments& x) -> X { return fluxion::primal(x[0]) / x[1]; }});
  all.push_back({"/ constant", 2, 3, 1, [](const Arguments& x) -> X { return x[0] / fluxion::primal(x[1]); }});
  return all;
}

}  // namespace

TEST_CASE_TEMPLATE("no operation with finite results raises more than the plain one", X, Dual<double>, Dual<double, 3>,
                   Dual<float, 5>) {
  using T = typename X::Primal;
  using Limits = std::numeric_limits<T>;
  const std::array<T, 15> awkward{0,
                                  -T(0),
                                  1,
                                  -1,
                                  2,
                                  T(0.5),
                                  T(1.5),
                                  5,
                                  800,
                                  -800,
                                  Limits::denorm_min() * 4,
                                  Limits::min() * 4,
                                  Limits::max() / 4,
                                  -Limits::max() / 4,
                                  Limits::infinity()};
  const auto plain = operations<T>();
  const auto dual = operations<X>();
  for (std::size_t f = 0; f < dual.size(); ++f) {
    const std::size_t points = dual[f].arity == 1 ? awkward.size() : awkward.size() * awkward.size();
    for (std::size_t k = 0; k < 2 * points; ++k) {
      const test::Arguments<T> at{awkward[k / 2 % awkward.size()], awkward[k / 2 / awkward.size()], 2};
      const test::Arguments<X> x{moving<X>(at[0], k % 2 == 0 ? 0 : 1), at[1], at[2]};
      X y;
      const int expected = raised_by([&] { y = plain[f].call(at); });
      const int raised = raised_by([&] { y = dual[f].call(x); });
      INFO(dual[f].name, " at ", with_tangents(x[0]), ", ", at[1]);
      if (all_finite(y)) CHECK((raised & ~expected) == 0);
    }
  }
}

TEST_CASE("nor does a driver, at a zero of a power or on the flat side of a clamp") {
  const auto f = [](const auto& x) {
    return pow(x[0], 5) + pow(x[0], 4.5) + sqrt(max(x[1], 0.0)) + asin(min(x[2], 1));
  };
  const std::array x{opaque(0.0), opaque(-1.0), opaque(3.0)};
  std::vector many(100, 0.0);
  std::ranges::copy(x, many.begin());
  double sum = 1;
  CHECK(raised_by([&] {
          sum = fluxion::gradient(f, x).gradient[1] + fluxion::gradient(f, many).gradient[0] +
                fluxion::hessian(f, x).hessian(1, 1) + fluxion::hessian(f, many).hessian(0, 0) +
                fluxion::derivatives<3>(f, x, std::array{1, 1, 1})[3];
        }) == 0);
  CHECK(sum == 0);
}

TEST_CASE("the quiet comparisons stay quiet at a NaN") {
  const Dual<double> a = opaque(test::nan);
  const Dual<double> b = 1;
  bool right = false;
  CHECK(raised_by([&] {
          right = !isless(a, b) && !isgreaterequal(a, b) && !islessgreater(a, b) && isunordered(a, b) &&
                  fmax(a, b) == 1 && fmin(b, a) == 1 && isnan(fdim(a, b));
        }) == 0);
  CHECK(right);
}
