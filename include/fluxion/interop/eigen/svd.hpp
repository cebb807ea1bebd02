// The singular value decomposition. Eigen's sweeps stop when the primals have converged.
#pragma once

#include "clusters.hpp"
#include "solver_base.hpp"

namespace fluxion::FLUXION_DETAIL {

// The refinement step of Ogita and Aishima (2020), on the derivatives alone, for a matrix that is not wide.
template <class X> class SingularTriplets {
  using S = Scalar<X>;
  using Dense = Eigen::MatrixX<X>;

 public:
  Eigen::VectorX<X> sigma;
  Dense u, v;

  [[gnu::noinline]] SingularTriplets(const Dense& a, const Eigen::VectorX<S>& values, const Eigen::MatrixX<S>& left,
                                     const Eigen::MatrixX<S>& right)
      : sigma(values.template cast<X>()), u(left.template cast<X>()), v(right.template cast<X>()), n_(a.cols()) {
    // A last value of 0 gathers the singular values that cannot be told from it.
    Eigen::VectorX<S> padded = Eigen::VectorX<S>::Zero(n_ + 1);
    Eigen::VectorX<S> errors = padded;
    padded.head(n_) = values;
    errors.head(n_) = (primals(a) * right - left.leftCols(n_) * values.asDiagonal()).colwise().norm() +
                      (primals(a).transpose() * left.leftCols(n_) - right * values.asDiagonal()).colwise().norm();
    clusters_ = clusters(padded, errors);
    rank_ = clusters_.back().first;

    for (int step = 0; step < Parts<X>::order; ++step) refine(a, values);
    mark_splits(a);
  }

 private:
  void refine(const Dense& a, const Eigen::VectorX<S>& values) {
    Dense f = orthogonality_defect(u) / 2;
    Dense g = orthogonality_defect(v) / 2;
    const Dense image = a * v;
    const Dense projected = u.transpose() * image;
    for (Eigen::Index i = 0; i < n_; ++i)
      sigma(i) = with_primal(X(projected(i, i) / (1 - f(i, i) - g(i, i))), values(i));

    // u'a v - sigma, as it would be with orthonormal u and v. What is left for f and g is to turn them.
    coupling_ = variations(projected) + f.leftCols(n_) * sigma.asDiagonal();
    coupling_.topRows(n_) += sigma.asDiagonal() * g;
    for (Eigen::Index j = 0; j < rank_; ++j) {
      for (Eigen::Index i = j + 1; i < u.cols(); ++i) turn(f, g, i, j);
    }

    outside_ = variations((image - u * (projected + orthogonality_defect(u) * projected)).eval());
    u += u * f;
    v += v * g;
    if (u.cols() < u.rows())
      u.leftCols(rank_) += outside_.leftCols(rank_) * sigma.head(rank_).cwiseInverse().asDiagonal();
  }

  void turn(Dense& f, Dense& g, Eigen::Index i, Eigen::Index j) const {
    X left = coupling_(i, j) / sigma(j);
    if (i < n_) {
      const X together = cluster(j).holds(i) ? X(0) : X((coupling_(i, j) + coupling_(j, i)) / (sigma(j) - sigma(i)));
      const X apart = (coupling_(i, j) - coupling_(j, i)) / (sigma(j) + sigma(i));
      left = (together + apart) / 2;
      g(i, j) += (together - apart) / 2;
      g(j, i) -= (together - apart) / 2;
    }
    f(i, j) += left;
    f(j, i) -= left;
  }

  void mark_splits(const Dense& a) {
    for (Eigen::Index i = 0; i < rank_; i += cluster(i).size) {
      const Eigen::Index size = cluster(i).size;
      if (size == 1) continue;
      const auto parts = split<X>(coupling_.block(i, i, size, size), a, sigma.segment(i, size), false);
      make_undefined(u.middleCols(i, size), parts);
      make_undefined(v.middleCols(i, size), parts);
    }

    // One zero of a square matrix passes through 0 as abs does. Other zeros leave it like the tip of a cone.
    const Eigen::Index zeros = n_ - rank_;
    if (zeros == 0 || (zeros == 1 && a.rows() == n_)) return;
    Dense escape(u.cols() - rank_ + a.rows(), zeros);
    escape << coupling_.bottomRightCorner(u.cols() - rank_, zeros), outside_.rightCols(zeros);
    const auto parts = moving_parts(escape, a);
    make_undefined(sigma.tail(zeros), parts);
    make_undefined(u.rightCols(u.cols() - rank_), parts);
    if (zeros > 1) make_undefined(v.rightCols(zeros), parts);
  }

  [[nodiscard]] const Cluster& cluster(Eigen::Index i) const { return clusters_[static_cast<std::size_t>(i)]; }

  Eigen::Index n_, rank_ = 0;
  std::vector<Cluster> clusters_;
  Dense coupling_;
  Dense outside_;  // The part of a v that a thin u does not span.
};

}  // namespace fluxion::FLUXION_DETAIL

template <class M, int Options>
  requires fluxion::detail::Carrying<M>
class Eigen::JacobiSVD<M, Options>
    : public fluxion::detail::PrimalSolver<JacobiSVD<M, Options>, M,
                                           JacobiSVD<MatrixX<fluxion::Scalar<typename M::Scalar>>>,
                                           fluxion::detail::Solution::least_norm> {
  using X = typename M::Scalar;
  static constexpr int rows_ = M::RowsAtCompileTime;
  static constexpr int columns_ = M::ColsAtCompileTime;
  static constexpr unsigned vectors_ = ComputeFullU | ComputeThinU | ComputeFullV | ComputeThinV;
  static constexpr unsigned stated_ = EIGEN_MAJOR_VERSION == 5 ? Options & vectors_ : 0;

 public:
  using MatrixUType = Matrix<X, rows_, (stated_ & ComputeThinU) != 0 && rows_ != columns_ ? Dynamic : rows_>;
  using MatrixVType = Matrix<X, columns_, (stated_ & ComputeThinV) != 0 && rows_ != columns_ ? Dynamic : columns_>;
  using SingularValuesType = Matrix<X, std::min(rows_, columns_), 1>;

  JacobiSVD() = default;
  JacobiSVD(Index /*rows*/, Index /*columns*/, unsigned options = stated_) : options_(options) {}
  template <class Input> explicit JacobiSVD(const EigenBase<Input>& a, unsigned options = stated_) {
    compute(a, options);
  }

  template <class Input> JacobiSVD& compute(const EigenBase<Input>& a) { return compute(a, options_); }
  template <class Input> [[gnu::noinline]] JacobiSVD& compute(const EigenBase<Input>& a, unsigned options) {
    options_ = options;
    this->matrix_ = a.derived();
    auto& plain = this->plain_;
    // The derivatives need both sets of vectors. Eigen 5 deprecates choosing them at run time, but still allows it.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    plain.compute(MatrixX<fluxion::Scalar<X>>(fluxion::detail::primals(this->matrix_)),
                  ((options & ComputeFullU) != 0 ? ComputeFullU : ComputeThinU) |
                      ((options & ComputeFullV) != 0 ? ComputeFullV : ComputeThinV));
#pragma GCC diagnostic pop
    using Triplets = fluxion::detail::SingularTriplets<X>;
    const bool wide = this->rows() < this->cols();
    const Triplets triplets =
        wide ? Triplets(this->matrix_.transpose(), plain.singularValues(), plain.matrixV(), plain.matrixU())
             : Triplets(this->matrix_, plain.singularValues(), plain.matrixU(), plain.matrixV());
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

 private:
  unsigned options_ = stated_;
  SingularValuesType values_;
  MatrixUType u_;
  MatrixVType v_;
};
