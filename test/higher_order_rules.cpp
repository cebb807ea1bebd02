#include "support/higher_orders.hpp"
#include "support/special_table.hpp"

using D = fluxion::Dual<double>;

TEST_CASE("each elementary function, on series and second-order numbers") {
  test::Random random(9);
  for (const auto& overload : test::Elementary::overloads<D>()) {
    for (int found = 0; found < 10;) {
      const test::Arguments<double> x{random.between(-3, 3), random.between(-3, 3), random.between(-3, 3)};
      if (!isfinite(overload.call({x[0], x[1], x[2]}))) continue;
      INFO(overload.name, " at ", x[0], ", ", x[1]);
      test::check_higher_orders<test::Elementary>(overload.name, x, overload.arity, random);
      ++found;
    }
  }
}

TEST_CASE("each special function, on series and second-order numbers") {
  test::Random random(10);
  test::each_special<double, D, test::Overloads::widest>(4, [&](const auto& overload, const auto& row) {
    test::check_higher_orders<test::Special>(overload.name, row.point, overload.arity, random);
  });
}
