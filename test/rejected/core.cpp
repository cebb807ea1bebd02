#include <fluxion/fluxion.hpp>

using fluxion::derivative;  // NOLINT(misc-unused-using-decls)
using fluxion::Dual;

struct FirstOrderOnly {
  static constexpr const char* name = "first_order_only";
  static double value(double x) { return x; }
  static double slope(double /*x*/, double /*v*/) { return 1; }
};

int main() {
  const Dual<double> x(1, 1);
#ifdef INTEGER  // an integer has no derivative
  Dual<int> y;
#endif
#ifdef FILLS_AN_OUTPUT  // writes\(outputs, f\)
  auto r = fluxion::jacobian([](const auto& p, auto& y) { y[0] = p[0]; }, std::vector{1.0});
#endif
#ifdef INDEX_FOR_A_TANGENT  // variable\(x, direction\)
  Dual<double, 3> y(1.0, 1);
#endif
#ifdef WHICH_TANGENT  // say which one
  return Dual<double, 3>().tangent();
#endif
#ifdef IMPLICIT_CONVERSION  // conver
  double y = x;
#endif
#ifdef MIXED_WIDTHS  // different differentiations
  auto y = x * Dual<double, 2>();
#endif
#ifdef CAPTURED_OUTER_VARIABLE  // decltype\(x\)\(1.0\)
  auto r = derivative([](auto s) { return s * derivative([&](auto t) { return s + t; }, 1.0).derivative; }, 1.0);
#endif
#ifdef RETURNED_OUTER_VARIABLE  // another differentiation
  auto r = derivative([](auto s) { return derivative([&](auto) { return s; }, 1.0).value; }, 1.0);
#endif
#ifdef CONCRETE_INNER_FUNCTION  // Make the function generic
  auto r = derivative([](auto s) { return derivative([](Dual<double> t) { return t; }, s).derivative; }, 1.0);
#endif
#ifdef FUNCTION_OF_DOUBLE  // cannot be called with the driver's numbers
  auto r = derivative([](double t) { return t; }, 1.0);
#endif
#ifdef GRADIENT_OF_A_VECTOR  // use jacobian
  auto r = fluxion::gradient([](const auto& p) { return p; }, std::array{1.0, 2.0});
#endif
#ifdef GAMMA_WITHOUT_ITS_HEADER  // fluxion/special.hpp
  tgamma(x);
#endif
#ifdef QUALIFIED_CALL  // write sin\(x\), not std::sin
  auto y = std::sin(x);
#endif
#ifdef QUALIFIED_CALL_WITH_A_CONSTANT  // fluxion/std_overloads.hpp
  auto y = std::pow(x, 2);
#endif
#ifdef SLOPE_IN_DOUBLE_ONLY  // a slope that is a template
  fluxion::chain(FirstOrderOnly{}, Dual<Dual<double>>(x));
#endif
  return fluxion::chain(FirstOrderOnly{}, x).tangent() == 1 ? 0 : 1;
}
