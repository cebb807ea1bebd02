// The three Householder QR decompositions. Eigen's take a column that is zero below its diagonal as done.
#pragma once

#include "solver_base.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class X> struct Reflections {
  Eigen::MatrixX<X> packed;  // R, with the reflections' vectors below it.
  Eigen::VectorX<X> weights;
};

template <class X> Reflections<X> reflections(Eigen::MatrixX<X> a) {
  Eigen::VectorX<X> weights = Eigen::VectorX<X>::Zero(std::min(a.rows(), a.cols()));
  Eigen::VectorX<X> workspace(a.cols());
  for (Eigen::Index k = 0; k < weights.size() && k + 1 < a.rows(); ++k) {
    auto column = a.col(k).tail(a.rows() - k);
    X diagonal;
    column.makeHouseholderInPlace(weights(k), diagonal);
    column(0) = diagonal;
    a.bottomRightCorner(column.size(), a.cols() - k - 1)
        .applyHouseholderOnTheLeft(column.tail(column.size() - 1), weights(k), workspace.data());
  }
  return {a, weights};
}

template <class Derived, class M, class PlainSolver>
class Householder : public FactorisingSolver<Derived, M, PlainSolver, Solution::least_squares,
                                             Reflections<RealPart<typename M::Scalar>>> {
  using X = typename M::Scalar;

 public:
  using Householder::FactorisingSolver::FactorisingSolver;
  using Householder::FactorisingSolver::inverse;

  [[nodiscard]] const auto& matrixQR() const { return this->factors().packed; }
  [[nodiscard]] const auto& matrixR() const { return matrixQR(); }
  [[nodiscard]] const auto& hCoeffs() const { return this->factors().weights; }
  [[nodiscard]] auto householderQ() const { return Eigen::householderSequence(matrixQR(), hCoeffs()); }

  [[nodiscard]] X determinant() const { return detail::determinant<X>(this->matrix_); }
  [[nodiscard]] X absDeterminant() const { return abs(determinant()); }
  [[nodiscard]] X logAbsDeterminant() const { return matrixQR().diagonal().cwiseAbs().array().log().sum(); }

  [[nodiscard]] const auto& colsPermutation() const { return this->plain_.colsPermutation(); }
  [[nodiscard]] Eigen::Index nonzeroPivots() const { return this->plain_.nonzeroPivots(); }
  [[nodiscard]] Eigen::Index dimensionOfKernel() const { return this->plain_.dimensionOfKernel(); }
  [[nodiscard]] bool isInjective() const { return this->plain_.isInjective(); }
  [[nodiscard]] bool isSurjective() const { return this->plain_.isSurjective(); }
  [[nodiscard]] bool isInvertible() const { return this->plain_.isInvertible(); }
};

}  // namespace fluxion::FLUXION_DETAIL

namespace Eigen {

template <class M>
  requires fluxion::detail::Carrying<M>
class HouseholderQR<M>
    : public fluxion::detail::Householder<HouseholderQR<M>, M, HouseholderQR<fluxion::detail::PlainOf<M>>> {
 public:
  using HouseholderQR::Householder::Householder;

  [[nodiscard]] auto factorise() const { return fluxion::detail::reflections<typename M::Scalar>(this->matrix_); }
};

template <FLUXION_PIVOTED_PARAMETERS>
  requires fluxion::detail::Carrying<M>
class ColPivHouseholderQR<FLUXION_PIVOTED(M)>
    : public fluxion::detail::Householder<ColPivHouseholderQR<FLUXION_PIVOTED(M)>, M,
                                          ColPivHouseholderQR<FLUXION_PIVOTED(fluxion::detail::PlainOf<M>)>> {
 public:
  using ColPivHouseholderQR::Householder::Householder;

  [[nodiscard]] auto matrixQ() const { return this->householderQ(); }
  [[nodiscard]] auto factorise() const {
    return fluxion::detail::reflections<typename M::Scalar>(this->matrix_ * this->colsPermutation());
  }
};

template <FLUXION_PIVOTED_PARAMETERS>
  requires fluxion::detail::Carrying<M>
class FullPivHouseholderQR<FLUXION_PIVOTED(M)>
    : public fluxion::detail::Householder<FullPivHouseholderQR<FLUXION_PIVOTED(M)>, M,
                                          FullPivHouseholderQR<FLUXION_PIVOTED(fluxion::detail::PlainOf<M>)>> {
 public:
  using FullPivHouseholderQR::Householder::Householder;

  [[nodiscard]] MatrixX<typename M::Scalar> matrixQ() const {
    return rows_permutation().transpose() * MatrixX<typename M::Scalar>(this->householderQ());
  }
  [[nodiscard]] auto factorise() const {
    return fluxion::detail::reflections<typename M::Scalar>(rows_permutation() * this->matrix_ *
                                                            this->colsPermutation());
  }

 private:
  [[nodiscard]] PermutationMatrix<Dynamic> rows_permutation() const {
    PermutationMatrix<Dynamic> permutation(this->rows());
    permutation.setIdentity();
    const auto& exchanges = this->plain_.rowsTranspositions();
    for (Index k = exchanges.size(); k-- > 0;) permutation.applyTranspositionOnTheRight(k, exchanges(k));
    return permutation;
  }
};

}  // namespace Eigen
