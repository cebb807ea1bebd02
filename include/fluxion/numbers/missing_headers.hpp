// Where another library would compile with our numbers and lose their derivatives, this hooks a trait of it that the
// interop header completes. So a forgotten header is an error that names it, in any order of includes.
#pragma once

#include "fluxion/rules/table.hpp"

namespace fluxion {
namespace FLUXION_DETAIL {

// As a parameter it needs a conversion, so the real function wins whenever it is declared.
struct NeedsSpecialHeader {
  template <Number X> NeedsSpecialHeader(const X& /*x*/) {  // NOLINT(*-explicit-*)
    static_assert(never<X>, "fluxion: tgamma and lgamma need #include <fluxion/special.hpp>");
  }
};

template <class X> struct EigenTraits {
  static_assert(never<X>, "fluxion: Eigen types need #include <fluxion/eigen.hpp>");
};

template <class State> struct OdeintOperations {
  static_assert(never<State>, "fluxion: Odeint needs #include <fluxion/odeint.hpp>");
};

template <class Value, class Algebra, class Operations> struct OdeintErrorChecker : OdeintOperations<Value> {};

struct OdeintDualOperations;

template <class T> inline constexpr bool holds_numbers = Number<T>;
template <class T>
  requires(!std::same_as<T, typename T::value_type> && !Plain<T>)
inline constexpr bool holds_numbers<T> = holds_numbers<typename T::value_type>;

}  // namespace FLUXION_DETAIL

double tgamma(detail::NeedsSpecialHeader x);
double lgamma(detail::NeedsSpecialHeader x);

}  // namespace fluxion

// Only our numbers can call these. They are less constrained than the real functions, which win where both are visible.
#define FLUXION_EXPLAIN_IN_STD(function, Rule, arity)                                                       \
  template <class... Args>                                                                                  \
    requires fluxion::detail::Counted<arity, Args...> && fluxion::detail::AnyNumber<Args...>                \
  auto function(const Args&... args) {                                                                      \
    static_assert(fluxion::detail::never<Args...>,                                                          \
                  "fluxion: write sin(x), not std::sin(x), or #include <fluxion/std_overloads.hpp> first"); \
    return (args + ...);                                                                                    \
  }

namespace std {

FLUXION_STANDARD_FUNCTIONS(FLUXION_EXPLAIN_IN_STD)

}  // namespace std

namespace Eigen {

template <class T> struct NumTraits;
template <fluxion::Number X> struct NumTraits<X> : fluxion::detail::EigenTraits<X> {};

}  // namespace Eigen

namespace boost::math::policies {

// Boost's own algorithms take special values from tables. Each asks for this trait; our overloads never do.
template <class Real, class Policy> struct evaluation;
template <fluxion::Number X, class Policy> struct evaluation<X, Policy> {
  static_assert(fluxion::detail::never<X>,
                "fluxion: #include <fluxion/special.hpp> before Boost.Math's headers. If it is, this function has no "
                "rule for these arguments: write one, as docs/rules.md shows");
  using type = X;
};

}  // namespace boost::math::policies

namespace boost::numeric::odeint {

template <class State> struct operations_dispatcher;
template <class State>
  requires fluxion::detail::holds_numbers<State>
struct operations_dispatcher<State> : fluxion::detail::OdeintOperations<State> {};

template <class Value, class Algebra, class Operations> class default_error_checker;
template <class Value, class Algebra, class Operations>
  requires fluxion::Number<Value> || std::same_as<Operations, fluxion::detail::OdeintDualOperations>
class default_error_checker<Value, Algebra, Operations>
    : public fluxion::detail::OdeintErrorChecker<Value, Algebra, Operations> {
  using fluxion::detail::OdeintErrorChecker<Value, Algebra, Operations>::OdeintErrorChecker;
};

template <class Value, class Coefficients, class Resizer> class rosenbrock4;
template <fluxion::Number X, class Coefficients, class Resizer> class rosenbrock4<X, Coefficients, Resizer> {
  static_assert(fluxion::detail::never<X>, "fluxion: rosenbrock4 would lose derivatives. Use an explicit stepper");
};

template <class Stepper, class StepAdjuster, class OrderAdjuster, class Resizer>
class controlled_adams_bashforth_moulton;
template <class Stepper, class StepAdjuster, class OrderAdjuster, class Resizer>
  requires fluxion::detail::holds_numbers<typename Stepper::state_type>
class controlled_adams_bashforth_moulton<Stepper, StepAdjuster, OrderAdjuster, Resizer> {
  static_assert(
      fluxion::detail::never<Stepper>,
      "fluxion: Adams's controller ignores the derivatives' errors. Use runge_kutta_dopri5 or bulirsch_stoer");
};

template <class Value, class Resizer> class implicit_euler;
template <fluxion::Number X, class Resizer> class implicit_euler<X, Resizer> {
  static_assert(fluxion::detail::never<X>, "fluxion: implicit_euler would lose derivatives. Use fluxion::implicit");
};

}  // namespace boost::numeric::odeint
