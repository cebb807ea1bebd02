#include <fluxion/fluxion.hpp>
#include <iomanip>
#include <sstream>

#include "support/check.hpp"

using fluxion::Dual;

TEST_CASE("streams write the primal as its type would") {
  std::ostringstream out;
  out << std::fixed << std::setprecision(2) << std::setw(6) << Dual<double, 2>(1.5, {1, 2}) << '|';
  CHECK(out.str() == "  1.50|");
  std::wostringstream wide;
  wide << Dual<Dual<float>>(2.5);
  CHECK((wide.str() == L"2.5"));
}

TEST_CASE("streams read a constant") {
  std::istringstream in("1.5");
  Dual<double> x(1.5, 1);
  CHECK(static_cast<bool>(in >> x));
  CHECK((x == 1.5 && x.tangent() == 0));
  x = Dual<double>(2, 1);
  CHECK_FALSE(static_cast<bool>(in >> x));
  CHECK((x == 2 && x.tangent() == 1));
}

TEST_CASE("with_tangents shows every part") {
  std::ostringstream out;
  out << with_tangents(Dual<double, 2>(1.5, {1, -2})) << ' ' << with_tangents(Dual<Dual<double>>(Dual(1.0, 2.0), 3));
  out << ' ' << std::setw(2) << with_tangents(Dual(1.0, 2.0));
  CHECK(out.str() == "{1.5; 1, -2} {{1; 2}; {3; 0}} { 1;  2}");
}

#ifdef __cpp_lib_format
TEST_CASE("the formatter applies its specification to every part") {
  CHECK(std::format("{:.1f}", Dual<double, 2>(1.5, {1, -2})) == "{1.5; 1.0, -2.0}");
  CHECK((std::format(L"{:{}}", Dual(1.0, 2.0), 2) == L"{ 1;  2}"));
}
#endif
