// Eigen has one test for a negligible entry. `sparseView` and `prune` must keep a zero that has derivatives, while
// `isZero` and its kin must answer as they do on plain numbers.
#pragma once

#include "scalar.hpp"

namespace fluxion::state {

// The test's arguments do not show who is asking.
inline thread_local bool in_eigen_predicate = false;

}  // namespace fluxion::state

namespace fluxion::FLUXION_DETAIL::no_adl {

template <class Base> class WithPredicates : public Base {
  using Real = typename Base::RealScalar;
  static Real usual() { return Eigen::NumTraits<Real>::dummy_precision(); }

  struct OnPrimals {
    bool before = std::exchange(state::in_eigen_predicate, true);
    ~OnPrimals() { state::in_eigen_predicate = before; }
  };

 public:
  using Base::operator=;

  [[nodiscard]] bool isZero(const Real& precision = usual()) const { return OnPrimals(), Base::isZero(precision); }
  [[nodiscard]] bool isIdentity(const Real& precision = usual()) const {
    return OnPrimals(), Base::isIdentity(precision);
  }
  [[nodiscard]] bool isDiagonal(const Real& precision = usual()) const {
    return OnPrimals(), Base::isDiagonal(precision);
  }
  [[nodiscard]] bool isUnitary(const Real& precision = usual()) const {
    return OnPrimals(), Base::isUnitary(precision);
  }
};

}  // namespace fluxion::FLUXION_DETAIL::no_adl

// Under a positive threshold a small entry stays pruned nearby, so it has no derivative.
template <class X>
  requires fluxion::Number<fluxion::detail::RealPart<X>>
struct Eigen::internal::scalar_fuzzy_impl<X> : scalar_fuzzy_default_impl<X, !fluxion::Number<X>, false> {
  template <class Other>
  static bool isMuchSmallerThan(const X& x, const Other& y, const typename NumTraits<X>::Real& precision) {
    // A constant threshold of 0 is told without a comparison, which a driver would take for a special point.
    if (!fluxion::state::in_eigen_predicate && (is_nothing(y) || numext::abs(y) * precision == 0)) return is_nothing(x);
    return numext::abs(x) <= numext::abs(y) * precision;
  }

 private:
  template <class T> static bool is_nothing(const T& x) {
    return fluxion::detail::every_part_is_zero(numext::real(x)) && fluxion::detail::every_part_is_zero(numext::imag(x));
  }
};
