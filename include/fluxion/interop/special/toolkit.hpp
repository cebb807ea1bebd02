// What the special functions' rules share. An order or a shape is an argument without a slope, so a dual there is
// a compile error. It reaches `slope` as a constant T, and `primal` gives it back.
#pragma once

#include <boost/math/policies/policy.hpp>

#include "fluxion/core/errors.hpp"
#include "fluxion/rules/toolkit.hpp"

namespace fluxion::rules {

namespace policies = boost::math::policies;

// As in <cmath>, a pole or an argument outside the domain gives inf or NaN.
using Quiet =
    policies::policy<policies::domain_error<policies::ignore_error>, policies::pole_error<policies::ignore_error>,
                     policies::overflow_error<policies::ignore_error>,
                     policies::rounding_error<policies::ignore_error>>;

template <class T> int degree(const T& n) {
  constexpr int most = 1'000'000'000;
  if (!(n >= 0 && n <= most && trunc(n) == n)) {
    detail::fail<std::domain_error>("a degree or order must be a whole number from 0 to ", most);
  }
  return static_cast<int>(n);
}

// Some of Boost's iterations do not end on a NaN.
template <class T, class Compute> T unless_nan(const T& x, const Compute& compute) {
  return isnan(x) ? x : T(compute());
}

// Nor do some on an infinity. `limit` is the function's at +inf.
template <class T, class Compute> T with_limit(const T& x, const T& limit, const Compute& compute) {
  if (isfinite(x)) return compute();
  return x > 0 ? limit : std::numeric_limits<T>::quiet_NaN();
}

template <class T> T infinity() { return std::numeric_limits<T>::infinity(); }

// (x^p)' for a constant p, right at x = 0 to every order.
template <class T> T monomial_slope(const T& x, const Scalar<T>& p) {
  return choose(p == 0, 0, [&] { return T(p * pow(x, Scalar<T>(p - 1))); });
}

}  // namespace fluxion::rules
