// Members of every matrix expression, in place of those of Eigen's that take a number equal to 0 for a constant.
#pragma once

#include "pruning.hpp"
#include "undefined.hpp"

namespace fluxion::FLUXION_DETAIL::no_adl {

template <class Derived> using EntryOf = std::remove_const_t<typename Eigen::internal::traits<Derived>::Scalar>;

template <class Derived> class MatrixOfNumbers : public WithPredicates<Eigen::MatrixBase<Derived>> {
  using Base = Eigen::MatrixBase<Derived>;
  using X = EntryOf<Derived>;

 public:
  using WithPredicates<Base>::operator=;

  // Eigen leaves a zero vector as it is, and with it derivatives that are not those of a unit vector.
  void normalize() {
    if (const X square = this->squaredNorm(); square > 0) {
      this->derived() /= sqrt(square);
    } else {
      mark_jump(this->derived(), this->derived());
    }
  }
  void stableNormalize() {
    Base::stableNormalize();
    if (this->squaredNorm() == 0) mark_jump(this->derived(), this->derived());
  }
  [[nodiscard]] typename Base::PlainObject normalized() const {
    typename Base::PlainObject unit = this->derived();
    unit.normalize();
    return unit;
  }
  [[nodiscard]] typename Base::PlainObject stableNormalized() const {
    typename Base::PlainObject unit = this->derived();
    unit.stableNormalize();
    return unit;
  }

  [[nodiscard]] X blueNorm() const { return this->stableNorm(); }
  [[nodiscard]] X hypotNorm() const { return this->stableNorm(); }

  // It reflects also a vector that is on the axis already, since one beside the axis has to be reflected.
  template <class Essential> void makeHouseholder(Essential& essential, X& tau, X& beta) const {
    const X head = this->coeff(0);
    const auto tail = this->tail(this->size() - 1);
    if (tail.size() == 0 || std::all_of(this->begin(), this->end(), [](const X& x) { return is_zero(x); })) {
      essential.setZero();
      tau = 0;
      beta = head;
      return;
    }
    const X length = this->norm();
    if constexpr (has_planes<X>) {
      if (length == 0) {  // Any reflection will do here, and the one beside this point depends on the way.
        Eigen::Vector2<X> weights(X(0), head);
        essential.setZero();
        mark_jump(weights, this->derived());
        mark_jump(essential, this->derived());
        tau = weights(0);
        beta = weights(1);
        return;
      }
    }
    beta = head < 0 ? length : X(-length);
    tau = (beta - head) / beta;
    essential = tail / X(head - beta);
  }
  void makeHouseholderInPlace(X& tau, X& beta) {
    auto essential = this->tail(this->size() - 1);
    makeHouseholder(essential, tau, beta);
  }
};

}  // namespace fluxion::FLUXION_DETAIL::no_adl

template <class Derived>
  requires fluxion::Number<fluxion::detail::RealPart<fluxion::detail::EntryOf<Derived>>>
struct Eigen::internal::dense_xpr_base<Derived, Eigen::ArrayXpr> {
  using type = fluxion::detail::WithPredicates<Eigen::ArrayBase<Derived>>;
};

template <class Derived>
  requires fluxion::Number<fluxion::detail::RealPart<fluxion::detail::EntryOf<Derived>>>
struct Eigen::internal::dense_xpr_base<Derived, Eigen::MatrixXpr> {
  using type =
      std::conditional_t<fluxion::Number<fluxion::detail::EntryOf<Derived>>, fluxion::detail::MatrixOfNumbers<Derived>,
                         fluxion::detail::WithPredicates<Eigen::MatrixBase<Derived>>>;
};
