// The singular value decomposition. Eigen's sweeps stop when the primals have converged.
#pragma once

#include "singular_triplets.hpp"
#include "solver_base.hpp"

namespace fluxion::FLUXION_DETAIL {

// Eigen 5 has the choice of vectors among a class's options too.
inline constexpr int svd_vectors =
    Eigen::ComputeFullU | Eigen::ComputeThinU | Eigen::ComputeFullV | Eigen::ComputeThinV;
template <int Options>
inline constexpr int preconditioner_in = EIGEN_MAJOR_VERSION == 5 ? Options & ~svd_vectors : Options;

}  // namespace fluxion::FLUXION_DETAIL

template <class M, int Options>
  requires fluxion::detail::Carrying<M>
class Eigen::JacobiSVD<M, Options>
    : public fluxion::detail::PrimalSolver<
          JacobiSVD<M, Options>, M,
          JacobiSVD<MatrixX<fluxion::Scalar<typename M::Scalar>>, fluxion::detail::preconditioner_in<Options>>,
          fluxion::detail::Solution::least_norm> {
  using X = typename M::Scalar;
  static constexpr int rows_ = M::RowsAtCompileTime;
  static constexpr int columns_ = M::ColsAtCompileTime;
  static constexpr unsigned stated_ = Options - fluxion::detail::preconditioner_in<Options>;
  using Triplets = fluxion::detail::SingularTriplets<X>;

 public:
  using MatrixUType = Matrix<X, rows_, (stated_ & ComputeThinU) != 0 && rows_ != columns_ ? Dynamic : rows_>;
  using MatrixVType = Matrix<X, columns_, (stated_ & ComputeThinV) != 0 && rows_ != columns_ ? Dynamic : columns_>;
  using SingularValuesType = Matrix<X, std::min(rows_, columns_), 1>;
  static constexpr int DiagSizeAtCompileTime = SingularValuesType::RowsAtCompileTime;

  JacobiSVD() = default;
  JacobiSVD(Index /*rows*/, Index /*columns*/, unsigned options = stated_) : options_(options) {}
  template <class Input> explicit JacobiSVD(const EigenBase<Input>& a, unsigned options = stated_) {
    compute(a, options);
  }

  template <class Input> JacobiSVD& compute(const EigenBase<Input>& a) { return compute(a, options_); }
  template <class Input> [[gnu::noinline]] JacobiSVD& compute(const EigenBase<Input>& a, unsigned options) {
    options_ = options;
    this->matrix_ = a.derived();
    // That preconditioner has no thin vectors.
    const bool full = fluxion::detail::preconditioner_in<Options> == FullPivHouseholderQRPreconditioner;
    // The derivatives need both sets of vectors. Eigen 5 deprecates choosing them at run time, but still allows it.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    this->plain_.compute(MatrixX<fluxion::Scalar<X>>(fluxion::detail::primals(this->matrix_)),
                         (full || (options & ComputeFullU) != 0 ? ComputeFullU : ComputeThinU) |
                             (full || (options & ComputeFullV) != 0 ? ComputeFullV : ComputeThinV));
#pragma GCC diagnostic pop
    const bool wide = is_wide();
    const Triplets triplets(upright(), upright_plain());
    values_ = triplets.sigma;
    if (computeU()) u_ = wide ? triplets.v : triplets.u;
    if (computeV()) v_ = wide ? triplets.u : triplets.v;
    return *this;
  }

  [[nodiscard]] const SingularValuesType& singularValues() const { return values_; }
  [[nodiscard]] const MatrixUType& matrixU() const {
    eigen_assert(computeU() && "pass ComputeFullU or ComputeThinU to get U");
    return u_;
  }
  [[nodiscard]] const MatrixVType& matrixV() const {
    eigen_assert(computeV() && "pass ComputeFullV or ComputeThinV to get V");
    return v_;
  }
  [[nodiscard]] Index nonzeroSingularValues() const { return this->plain_.nonzeroSingularValues(); }
  [[nodiscard]] bool computeU() const { return (options_ & (ComputeFullU | ComputeThinU)) != 0; }
  [[nodiscard]] bool computeV() const { return (options_ & (ComputeFullV | ComputeThinV)) != 0; }
  [[nodiscard]] Index diagSize() const { return values_.size(); }

  [[nodiscard]] std::optional<MatrixX<X>> truncated() const {
    if (this->rank() == diagSize()) return std::nullopt;
    const MatrixX<X> kept = Triplets::truncated(upright(), upright_plain(), this->rank());
    return is_wide() ? MatrixX<X>(kept.transpose()) : kept;
  }

 private:
  // The refinement wants a matrix that is not wide.
  [[nodiscard]] bool is_wide() const { return this->rows() < this->cols(); }
  [[nodiscard]] MatrixX<X> upright() const {
    return is_wide() ? MatrixX<X>(this->matrix_.transpose()) : MatrixX<X>(this->matrix_);
  }
  [[nodiscard]] typename Triplets::Plain upright_plain() const {
    const auto& plain = this->plain_;
    if (is_wide()) return {plain.singularValues(), plain.matrixV(), plain.matrixU()};
    return {plain.singularValues(), plain.matrixU(), plain.matrixV()};
  }

  unsigned options_ = stated_;
  SingularValuesType values_;
  MatrixUType u_;
  MatrixVType v_;
};
