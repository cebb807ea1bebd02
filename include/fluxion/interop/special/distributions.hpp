// Where Boost's distributions return a constant at a special x, these return the function, with its derivatives.
#pragma once

#include <boost/math/distributions/complement.hpp>
#include <boost/math/distributions/fwd.hpp>

#include "spellings.hpp"

namespace fluxion::rules {

// F' is Student's density. Boost's F goes through the incomplete beta function of x^2, which has a pole at 0.
template <class Distribution> struct StudentsCdf {
  static constexpr const char* name = "students_t cdf";
  template <class T> static T value(const T& n, const T& x) { return cdf(Distribution(n), x); }
  template <class T> static T slope(Wrt<1>, const T& freedom, const T& x, const T& /*v*/) {
    const Scalar<T> n = primal(freedom);
    const auto exponent = [&] { return T(Scalar<T>(n + 1) * log1p(x * x / n)); };
    const T decay = exp(-choose(isinf(n), [&] { return T(x * x); }, exponent) / 2);
    return pdf(Distribution(n), Scalar<T>(0)) * decay;
  }
};

}  // namespace fluxion::rules

namespace boost::math {

template <fluxion::Number X, class Policy>
auto cdf(const students_t_distribution<X, Policy>& distribution, const X& x) {
  using Rule = fluxion::rules::StudentsCdf<students_t_distribution<fluxion::Scalar<X>, Policy>>;
  return fluxion::detail::as_boost_does<Rule>(Policy(), x, distribution.degrees_of_freedom());
}

template <fluxion::Number X, class Policy>
auto cdf(const complemented2_type<students_t_distribution<X, Policy>, X>& c) {
  return cdf(c.dist, X(-c.param));
}

template <fluxion::Number X, class Policy> auto pdf(const gamma_distribution<X, Policy>& distribution, const X& x) {
  return gamma_p_derivative(distribution.shape(), x / distribution.scale(), Policy()) / distribution.scale();
}

template <fluxion::Number X, class Policy> auto pdf(const beta_distribution<X, Policy>& distribution, const X& x) {
  return ibeta_derivative(distribution.alpha(), distribution.beta(), x, Policy());
}

template <fluxion::Number X, class Policy> auto cdf(const beta_distribution<X, Policy>& distribution, const X& x) {
  return ibeta(distribution.alpha(), distribution.beta(), x, Policy());
}

template <fluxion::Number X, class Policy> auto cdf(const complemented2_type<beta_distribution<X, Policy>, X>& c) {
  return ibetac(c.dist.alpha(), c.dist.beta(), c.param, Policy());
}

}  // namespace boost::math
