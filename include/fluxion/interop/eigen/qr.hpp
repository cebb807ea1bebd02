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
  using HCoeffsType = Eigen::VectorX<X>;
  using RowVectorType = Eigen::Matrix<X, 1, M::ColsAtCompileTime>;
  using HouseholderSequenceType = Eigen::HouseholderSequence<Eigen::MatrixX<X>, HCoeffsType>;

  [[nodiscard]] const auto& matrixQR() const { return this->factors().packed; }
  [[nodiscard]] const auto& matrixR() const { return matrixQR(); }
  [[nodiscard]] const auto& hCoeffs() const { return this->factors().weights; }
  [[nodiscard]] auto householderQ() const { return Eigen::householderSequence(matrixQR(), hCoeffs()); }

  [[nodiscard]] X determinant() const { return detail::determinant<X>(this->matrix_); }
  [[nodiscard]] X absDeterminant() const { return abs(determinant()); }
  [[nodiscard]] X logAbsDeterminant() const { return matrixQR().diagonal().cwiseAbs().array().log().sum(); }
  [[nodiscard]] X signDeterminant() const { return this->plain_.signDeterminant(); }
  [[nodiscard]] X maxPivot() const { return matrixQR().diagonal().cwiseAbs().maxCoeff(); }

  [[nodiscard]] const auto& colsPermutation() const { return this->plain_.colsPermutation(); }
  [[nodiscard]] Eigen::Index nonzeroPivots() const { return this->plain_.nonzeroPivots(); }
  [[nodiscard]] Eigen::Index dimensionOfKernel() const { return this->plain_.dimensionOfKernel(); }
  [[nodiscard]] bool isInjective() const { return this->plain_.isInjective(); }
  [[nodiscard]] bool isSurjective() const { return this->plain_.isSurjective(); }
  [[nodiscard]] bool isInvertible() const { return this->plain_.isInvertible(); }

  static const auto& packed(const Reflections<X>& factors) { return factors.packed; }

 protected:
  // The matrix as a solve sees it that uses only the first `used` pivots. column(k) is the place of the k-th.
  template <class Column> std::optional<Eigen::MatrixX<X>> with_pivots(Eigen::Index used, const Column& column) const {
    if (used == this->cols()) return std::nullopt;
    Eigen::MatrixX<X> a = this->matrix_;
    for (Eigen::Index k = used; k < a.cols(); ++k) a.col(column(k)).setZero();
    return a;
  }
};

}  // namespace fluxion::FLUXION_DETAIL

namespace Eigen {

template <class M>
  requires fluxion::detail::Carrying<M>
class HouseholderQR<M>
    : public fluxion::detail::Householder<HouseholderQR<M>, M, HouseholderQR<fluxion::detail::PlainOf<M>>> {
 public:
  using HouseholderQR::Householder::Householder;
  using MatrixQType = Matrix<typename M::Scalar, M::RowsAtCompileTime, M::RowsAtCompileTime>;

  [[nodiscard]] auto truncated() const {
    return this->with_pivots(std::min(this->rows(), this->cols()), std::identity{});
  }
  [[nodiscard]] auto factorise() const { return fluxion::detail::reflections<typename M::Scalar>(this->matrix_); }
};

template <FLUXION_PIVOTED_PARAMETERS>
  requires fluxion::detail::Carrying<M>
class ColPivHouseholderQR<FLUXION_PIVOTED(M)>
    : public fluxion::detail::Householder<ColPivHouseholderQR<FLUXION_PIVOTED(M)>, M,
                                          ColPivHouseholderQR<FLUXION_PIVOTED(fluxion::detail::PlainOf<M>)>> {
 public:
  using ColPivHouseholderQR::Householder::Householder;
  using PermutationType = typename ColPivHouseholderQR::OnPrimals::PermutationType;
  using IntRowVectorType = typename ColPivHouseholderQR::OnPrimals::IntRowVectorType;
  using RealRowVectorType = typename ColPivHouseholderQR::RowVectorType;

  [[nodiscard]] auto truncated() const {
    return this->with_pivots(this->nonzeroPivots(), this->colsPermutation().indices());
  }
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
  using PermutationType = typename FullPivHouseholderQR::OnPrimals::PermutationType;
  using IntDiagSizeVectorType = typename FullPivHouseholderQR::OnPrimals::IntDiagSizeVectorType;
  using ColVectorType = Matrix<typename M::Scalar, M::RowsAtCompileTime, 1>;
  using MatrixQReturnType = MatrixX<typename M::Scalar>;

  [[nodiscard]] auto truncated() const { return this->with_pivots(this->rank(), this->colsPermutation().indices()); }
  [[nodiscard]] const IntDiagSizeVectorType& rowsTranspositions() const { return this->plain_.rowsTranspositions(); }
  [[nodiscard]] MatrixQReturnType matrixQ() const {
    MatrixQReturnType vectors = this->matrixQR();
    for (Index k = 0; k < rowsTranspositions().size(); ++k) exchange_left_of(k, vectors);
    return rows_permutation().transpose() * MatrixQReturnType(householderSequence(vectors, this->hCoeffs()));
  }
  void householderQ() const = delete;

  // Eigen stores each reflection with the rows in their order at that step.
  [[nodiscard]] auto factorise() const {
    auto factors =
        fluxion::detail::reflections<typename M::Scalar>(rows_permutation() * this->matrix_ * this->colsPermutation());
    for (Index k = rowsTranspositions().size(); k-- > 0;) exchange_left_of(k, factors.packed);
    return factors;
  }

 private:
  void exchange_left_of(Index k, MatrixQReturnType& packed) const {
    packed.row(k).head(k).swap(packed.row(rowsTranspositions()(k)).head(k));
  }

  [[nodiscard]] PermutationMatrix<Dynamic> rows_permutation() const {
    PermutationMatrix<Dynamic> permutation(this->rows());
    permutation.setIdentity();
    const auto& exchanges = rowsTranspositions();
    for (Index k = exchanges.size(); k-- > 0;) permutation.applyTranspositionOnTheRight(k, exchanges(k));
    return permutation;
  }
};

}  // namespace Eigen
