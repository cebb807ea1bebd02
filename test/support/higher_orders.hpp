// Holds the other number types to nested duals, for each function of a table.
#pragma once

#include <algorithm>

#include "moving.hpp"
#include "table.hpp"

namespace test {

template <class X> const Overload<X>& overload_like(const std::vector<Overload<X>>& table, const auto& other) {
  return *std::ranges::find_if(
      table, [&](const auto& entry) { return entry.name == other.name && entry.arity == other.arity; });
}

// Term k of a series, differentiated along the curve, must be k + 1 times the next one. That carries the first
// derivative, which is a Dual's, to every order.
template <class Table>
void check_higher_orders(const std::string& name, const Arguments<double>& point, std::size_t arity, Random& random) {
  using Series = fluxion::Taylor<double, 6>;
  using Moving = fluxion::Dual<Series>;
  using Second = fluxion::SecondOrder<double, 2>;
  static const auto all_series = Table::template overloads<Series>();
  static const auto all_moving = Table::template overloads<Moving>();
  static const auto all_second = Table::template overloads<Second>();
  const Overload<int> wanted{name, arity, 0, 0, nullptr};
  const auto& series = overload_like(all_series, wanted);

  Arguments<Series> curve;
  Arguments<Moving> moving;
  Arguments<Second> second;
  for (std::size_t i = 0; i < 3; ++i) {
    const double a = series.varies(i) ? random.tangent() / 8 : 0;
    const double b = series.varies(i) ? random.tangent() / 8 : 0;
    const auto t = Series::variable(0);
    const auto s = Second::variable(0, 0) + Second::variable(0, 1);
    curve[i] = point[i] + t * (a + b * t);
    moving[i] = Moving(curve[i], a + 2 * b * t);
    second[i] = point[i] + s * (a + b * s);
  }
  const Series y = series.call(curve);
  const Series rate = overload_like(all_moving, wanted).call(moving).tangent();
  const double scale = largest_part(y);
  for (int k = 0; k < 6; ++k) CHECK(y.coefficient(k + 1) * (k + 1) == near(rate.coefficient(k), 1e-11, scale));

  const Second z = overload_like(all_second, wanted).call(second);
  CHECK(z.tangent(1) == near(y.coefficient(1), 1e-13, scale));
  CHECK(z.curvature(0, 1) == near(2 * y.coefficient(2), 1e-13, scale));
}

}  // namespace test
