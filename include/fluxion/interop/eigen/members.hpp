// Members of every matrix expression, in place of those of Eigen's that take a number equal to 0 for a constant.
#pragma once

#include "scalar.hpp"

namespace fluxion::FLUXION_DETAIL::no_adl {

template <class Derived> class MatrixOfNumbers : public Eigen::MatrixBase<Derived> {
  using X = typename Eigen::internal::traits<Derived>::Scalar;

 public:
  using Eigen::MatrixBase<Derived>::operator=;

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
    beta = head < 0 ? this->norm() : X(-this->norm());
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
  requires fluxion::Number<std::remove_const_t<typename Eigen::internal::traits<Derived>::Scalar>>
struct Eigen::internal::dense_xpr_base<Derived, Eigen::MatrixXpr> {
  using type = fluxion::detail::MatrixOfNumbers<Derived>;
};
