// Sends calls such as boost::math::erfc(x) to our rules, and with them Boost's own calls from its distributions.
#pragma once

#include <boost/math/special_functions/acosh.hpp>
#include <boost/math/special_functions/asinh.hpp>
#include <boost/math/special_functions/atanh.hpp>
#include <boost/math/special_functions/sinc.hpp>
#include <boost/version.hpp>

#include "functions.hpp"

static_assert(BOOST_VERSION >= 107400 && BOOST_VERSION < 200000,
              "fluxion: special.hpp is for Boost 1.74 and later 1.x");

namespace fluxion::FLUXION_DETAIL {

// Boost's distributions keep an order or a shape in the type of x, so here it is refused by value, not by type.
template <class R, std::size_t I, class S, std::size_t... Before, class U>
decltype(auto) shape_or_variable(std::index_sequence<Before...> /*arguments*/, const U& u) {
  if constexpr (!Number<U> || requires(S s) { R{}.slope(Wrt<I>{}, (static_cast<void>(Before), s)..., s); }) {
    return (u);
  } else {
    if (!is_constant(u))
      fail<std::domain_error>(R::name, " has no derivative in argument ", I + 1, ", an order or a shape");
    return fluxion::primal(u);
  }
}

// A value that is not finite, at a finite x, is reported as Boost's policy says.
template <class R, class Policy, class X, class... Leading>
auto as_boost_does(const Policy& policy, const X& x, const Leading&... leading) {
  auto result = [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/) {
    return chain(R{}, shape_or_variable<R, I, Scalar<X>>(std::index_sequence_for<X, Leading...>{}, leading)..., x);
  }(std::index_sequence_for<Leading...>{});
  if (!isfinite(result) && isfinite(x)) {
    if (isinf(result)) boost::math::policies::raise_overflow_error<Scalar<X>>(R::name, nullptr, policy);
    if (isnan(result))
      boost::math::policies::raise_domain_error(R::name, "No value at %1%.", fluxion::primal(x), policy);
  }
  return result;
}

}  // namespace fluxion::FLUXION_DETAIL

// Spelling out the shape that our number types share makes these more specialised than Boost's templates and our own.
#define FLUXION_NUMBER_SHAPE           \
  template <class, std::size_t, class> \
  class X, class T, std::size_t N, class Tag, std::enable_if_t<fluxion::Number<X<T, N, Tag>>, int> = 0

#define FLUXION_BOOST_SPELLING_1(function, Rule)                               \
  template <FLUXION_NUMBER_SHAPE, class... P>                                  \
  auto function(const X<T, N, Tag>& x, const policies::policy<P...>& policy) { \
    return fluxion::detail::as_boost_does<fluxion::rules::Rule>(policy, x);    \
  }                                                                            \
  template <FLUXION_NUMBER_SHAPE> auto function(const X<T, N, Tag>& x) { return function(x, policies::policy<>()); }

#define FLUXION_BOOST_SPELLING_2(function, Rule) FLUXION_BOOST_WITH_ORDER(function, Rule, fluxion::Real auto)
#define FLUXION_BOOST_SPELLING_3(function, Rule) FLUXION_BOOST_WITH_ORDERS(function, Rule, fluxion::Real auto)

#define FLUXION_BOOST_WITH_ORDER(function, Rule, Order)                                 \
  template <FLUXION_NUMBER_SHAPE, class... P>                                           \
  auto function(Order a, const X<T, N, Tag>& x, const policies::policy<P...>& policy) { \
    return fluxion::detail::as_boost_does<fluxion::rules::Rule>(policy, x, a);          \
  }                                                                                     \
  template <FLUXION_NUMBER_SHAPE> auto function(Order a, const X<T, N, Tag>& x) {       \
    return function(a, x, policies::policy<>());                                        \
  }

#define FLUXION_BOOST_WITH_ORDERS(function, Rule, Order)                                                       \
  template <fluxion::Real B, FLUXION_NUMBER_SHAPE, class... P>                                                 \
  auto function(Order a, const B& b, const X<T, N, Tag>& x, const policies::policy<P...>& policy) {            \
    return fluxion::detail::as_boost_does<fluxion::rules::Rule>(policy, x, a, b);                              \
  }                                                                                                            \
  template <fluxion::Real B, FLUXION_NUMBER_SHAPE> auto function(Order a, const B& b, const X<T, N, Tag>& x) { \
    return function(a, b, x, policies::policy<>());                                                            \
  }

#define FLUXION_BOOST_QUESTION(function) \
  template <FLUXION_NUMBER_SHAPE> auto function(const X<T, N, Tag>& x) { return fluxion::function(x); }

#define FLUXION_BOOST_SPELLING(function, Rule, arity) FLUXION_BOOST_SPELLING_##arity(function, Rule)

// For a symmetric function whose second argument is plain.
#define FLUXION_BOOST_SWAPPED(function)                                                                \
  template <FLUXION_NUMBER_SHAPE, fluxion::Plain B, class... P>                                        \
  auto function(const X<T, N, Tag>& x, const B& b, const policies::policy<P...>& policy) {             \
    return function(b, x, policy);                                                                     \
  }                                                                                                    \
  template <FLUXION_NUMBER_SHAPE, fluxion::Plain B> auto function(const X<T, N, Tag>& x, const B& b) { \
    return function(b, x);                                                                             \
  }

// NOLINTBEGIN(modernize-use-constraints): the shape has to fit in a list of template parameters.
namespace boost::math {

FLUXION_SPECIAL_FUNCTIONS(FLUXION_BOOST_SPELLING)
FLUXION_BOOST_SPELLING_1(acosh, Acosh)
FLUXION_BOOST_SPELLING_1(asinh, Asinh)
FLUXION_BOOST_SPELLING_1(atanh, Atanh)
FLUXION_BOOST_SPELLING_1(cbrt, Cbrt)
FLUXION_BOOST_SPELLING_1(erf, Erf)
FLUXION_BOOST_SPELLING_1(erfc, Erfc)
FLUXION_BOOST_SPELLING_1(expm1, Expm1)
FLUXION_BOOST_SPELLING_1(log1p, Log1p)
FLUXION_BOOST_SPELLING_2(hypot, Hypot)
FLUXION_BOOST_SWAPPED(beta)
FLUXION_BOOST_SWAPPED(hypot)

// Where Boost spells out the type of a degree, so must we.
FLUXION_BOOST_WITH_ORDER(expint, ExpintEn, unsigned)
FLUXION_BOOST_WITH_ORDER(hermite, Hermite, unsigned)
FLUXION_BOOST_WITH_ORDER(laguerre, Laguerre, unsigned)
FLUXION_BOOST_WITH_ORDERS(laguerre, AssociatedLaguerre, unsigned)
FLUXION_BOOST_WITH_ORDER(legendre_p, Legendre, int)
FLUXION_BOOST_WITH_ORDER(polygamma, Polygamma, int)
FLUXION_BOOST_WITH_ORDER(sph_bessel, SphericalJ, unsigned)
FLUXION_BOOST_WITH_ORDER(sph_neumann, SphericalY, unsigned)

FLUXION_BOOST_QUESTION(fpclassify)
FLUXION_BOOST_QUESTION(isfinite)
FLUXION_BOOST_QUESTION(isinf)
FLUXION_BOOST_QUESTION(isnan)
FLUXION_BOOST_QUESTION(isnormal)
FLUXION_BOOST_QUESTION(signbit)

}  // namespace boost::math
// NOLINTEND(modernize-use-constraints)
