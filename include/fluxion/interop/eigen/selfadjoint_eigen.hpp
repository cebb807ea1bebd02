// Symmetric eigenproblems. Eigen's iteration stops when the primals have converged, whatever the derivatives do.
#pragma once

#include "clusters.hpp"
#include "dense_solvers.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class X> struct Eigenpairs {
  Eigen::VectorX<X> values;
  Eigen::MatrixX<X> vectors;
};

// The refinement step of Ogita and Aishima (2018), on the derivatives alone.
template <class X>
[[gnu::noinline]] Eigenpairs<X> eigenpairs(const Eigen::MatrixX<X>& a, const Eigen::VectorX<Scalar<X>>& values,
                                           const Eigen::MatrixX<Scalar<X>>& vectors) {
  const Eigen::Index n = a.rows();
  const auto cluster =
      clusters<Scalar<X>>(values, (primals(a) * vectors - vectors * values.asDiagonal()).colwise().norm());
  Eigenpairs<X> pairs{values.template cast<X>(), vectors.template cast<X>()};
  auto& [lambda, v] = pairs;
  Eigen::MatrixX<X> coupling;
  for (int step = 0; step < Parts<X>::order; ++step) {
    const Eigen::MatrixX<X> defect = orthogonality_defect(v);
    const Eigen::MatrixX<X> projected = v.transpose() * (a * v);
    for (Eigen::Index i = 0; i < n; ++i) lambda(i) = with_primal(X(projected(i, i) / (1 - defect(i, i))), values(i));
    coupling = variations(projected) + defect * lambda.asDiagonal();
    v += v * Eigen::MatrixX<X>(Eigen::MatrixX<X>::NullaryExpr(n, n, [&](Eigen::Index i, Eigen::Index j) -> X {
           return cluster[static_cast<std::size_t>(j)].holds(i) ? defect(i, j) / 2
                                                                : coupling(i, j) / (lambda(j) - lambda(i));
         }));
  }
  for (Eigen::Index i = 0; i < n; ++i) {
    const auto [first, size] = cluster[static_cast<std::size_t>(i)];
    if (first != i || size == 1) continue;
    make_undefined(v.middleCols(first, size),
                   split<X>(coupling.block(first, first, size, size), a, lambda.segment(first, size), true));
  }
  return pairs;
}

}  // namespace fluxion::FLUXION_DETAIL

template <class M>
  requires fluxion::detail::Carrying<M>
class Eigen::SelfAdjointEigenSolver<M> {
  static_assert(fluxion::detail::Planar<M>, "fluxion: SelfAdjointEigenSolver needs real duals");

 public:
  using MatrixType = M;
  using Scalar = typename M::Scalar;
  using RealScalar = Scalar;
  using Index = Eigen::Index;
  using EigenvectorsType = fluxion::detail::Like<Scalar, M>;
  using RealVectorType = Matrix<Scalar, M::RowsAtCompileTime, 1>;

  SelfAdjointEigenSolver() = default;
  explicit SelfAdjointEigenSolver(Index /*size*/) {}
  template <class Input> explicit SelfAdjointEigenSolver(const EigenBase<Input>& a, int options = ComputeEigenvectors) {
    compute(a, options);
  }

  // The eigenvalues' derivatives need the eigenvectors, so those are always computed.
  template <class Input>
  [[gnu::noinline]] SelfAdjointEigenSolver& compute(const EigenBase<Input>& a, int /*options*/ = ComputeEigenvectors) {
    matrix_ = MatrixX<Scalar>(a.derived()).template selfadjointView<Lower>();
    plain_.compute(fluxion::detail::primals(matrix_));
    const auto pairs = fluxion::detail::eigenpairs<Scalar>(matrix_, plain_.eigenvalues(), plain_.eigenvectors());
    m_eivalues = pairs.values;
    m_eivec = pairs.vectors;
    return *this;
  }
  SelfAdjointEigenSolver& computeDirect(const M& a, int options = ComputeEigenvectors) { return compute(a, options); }

  [[nodiscard]] const RealVectorType& eigenvalues() const { return m_eivalues; }
  [[nodiscard]] const EigenvectorsType& eigenvectors() const { return m_eivec; }
  [[nodiscard]] ComputationInfo info() const { return plain_.info(); }

  // From Y Y = A, so that it has derivatives also where the eigenvectors have none.
  [[nodiscard]] M operatorSqrt() const {
    const auto& v = plain_.eigenvectors();
    const auto roots = plain_.eigenvalues().cwiseSqrt().replicate(1, v.cols()).eval();
    return fluxion::detail::refined<MatrixX<Scalar>>(plain_.operatorSqrt(), [&](const MatrixX<Scalar>& y) {
      const MatrixX<Scalar> rotated = v.transpose() * (matrix_ - y * y) * v;
      return fluxion::detail::variations(
          (v * (rotated.array() / (roots + roots.transpose()).array()).matrix() * v.transpose()).eval());
    });
  }
  [[nodiscard]] M operatorInverseSqrt() const { return operatorSqrt().inverse(); }

 protected:
  // Under the names that Eigen's generalised solver expects of its base.
  EigenvectorsType m_eivec;
  RealVectorType m_eivalues;

 private:
  MatrixX<Scalar> matrix_;
  SelfAdjointEigenSolver<MatrixX<fluxion::Scalar<Scalar>>> plain_;
};
