// Mathematical constants, at the precision of the number that they are used with.
#pragma once

#include <cmath>
#include <numbers>

#include "fluxion/core/number.hpp"

namespace fluxion::rules {

// For class types, which have no std::numbers. `formula` derives the constant from a 1.
template <class X, class Formula> Scalar<X> computed(const X& like, Formula formula) {
  using S = Scalar<X>;
  if constexpr (!detail::FixedDigits<S>) {
    S one = primal(like);  // The precision is set at run time, and a copy inherits it.
    one = 1;
    return formula(one);
  } else {
    static const S* const cached = new S(formula(S(1)));  // Never destroyed, since a static destructor may need it.
    return *cached;
  }
}

template <Real X> FLUXION_HOST_DEVICE Scalar<X> pi(const X& like) {
  using S = Scalar<X>;
  if constexpr (std::floating_point<S>) {
    return std::numbers::pi_v<S>;
  } else {
    return computed(like, [](const S& one) { return S(acos(-one)); });
  }
}

template <Real X> FLUXION_HOST_DEVICE Scalar<X> two_over_root_pi(const X& like) {
  using S = Scalar<X>;
  if constexpr (std::floating_point<S>) {
    return 2 * std::numbers::inv_sqrtpi_v<S>;
  } else {
    return computed(like, [](const S& one) { return S(2 / sqrt(pi(one))); });
  }
}

template <Real X> FLUXION_HOST_DEVICE Scalar<X> ln2(const X& like) {
  using S = Scalar<X>;
  if constexpr (std::floating_point<S>) {
    return std::numbers::ln2_v<S>;
  } else {
    return computed(like, [](const S& one) { return S(log(2 * one)); });
  }
}

// The logarithm of e to the base 2 or 10.
template <int Base, Real X> FLUXION_HOST_DEVICE Scalar<X> log_e(const X& like) {
  using S = Scalar<X>;
  if constexpr (std::floating_point<S>) {
    return Base == 2 ? std::numbers::log2e_v<S> : std::numbers::log10e_v<S>;
  } else {
    return computed(like, [](const S& one) { return S(1 / log(Base * one)); });
  }
}

}  // namespace fluxion::rules
