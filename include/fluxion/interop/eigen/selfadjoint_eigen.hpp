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
  Coupling<X> couplings;
  auto& coupling = couplings.latest;
  Eigen::MatrixX<X> change;  // The derivatives of a, times the plain vectors.
  for (int step = 0; step < Parts<X>::order; ++step) {
    const Eigen::MatrixX<X> image = a * v;
    if (step == 0) change = variations(image);
    // Unlike Rayleigh's quotient, this has no terms that grow as the square of 1 / gap and then cancel.
    for (Eigen::Index i = 0; i < n; ++i)
      lambda(i) = values(i) + change.col(i).dot(v.col(i)) / v.col(i).dot(vectors.col(i));

    const Eigen::MatrixX<X> defect = orthogonality_defect(v);
    coupling = variations(Eigen::MatrixX<X>(v.transpose() * image)) + defect * lambda.asDiagonal();
    if (step == 0) couplings.first = coupling;
    // An exactly skew turn keeps the vectors orthonormal, however a narrow gap magnifies its rounding errors.
    Eigen::MatrixX<X> turn = defect / 2;
    for (Eigen::Index j = 0; j < n; ++j) {
      const Cluster& own = cluster[static_cast<std::size_t>(j)];
      for (Eigen::Index i = own.first + own.size; i < n; ++i) {
        const X angle = (coupling(i, j) + coupling(j, i)) / (2 * (lambda(j) - lambda(i)));
        turn(i, j) += angle;
        turn(j, i) -= angle;
      }
    }
    v += v * turn;
  }

  GapJudge<X> gaps(a, n > 0 ? values.cwiseAbs().maxCoeff() : Scalar<X>(0));
  for (Eigen::Index i = 0; i < n; ++i) {
    if (!gaps.is_narrow(gap_around(values, cluster[static_cast<std::size_t>(i)], i), 1)) continue;
    const auto lost = gaps.judge(v.col(i), lambda(i), 1);
    make_undefined(v.col(i), lost.vector);
    make_undefined(lambda.segment(i, 1), lost.value);
  }
  for (Eigen::Index i = 0; i < n; ++i) {
    const auto [first, size] = cluster[static_cast<std::size_t>(i)];
    if (first != i || size == 1) continue;
    make_undefined(v.middleCols(first, size),
                   split<X>(couplings.within({first, size}), a, lambda.segment(first, size), true));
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
  using VectorType = RealVectorType;
  static constexpr int Size = M::RowsAtCompileTime;
  static constexpr int ColsAtCompileTime = M::ColsAtCompileTime;
  static constexpr int MaxColsAtCompileTime = M::MaxColsAtCompileTime;
  static constexpr int Options = internal::traits<M>::Options;
  static constexpr int m_maxIterations = SelfAdjointEigenSolver<MatrixXd>::m_maxIterations;
  using SubDiagonalType = Matrix<Scalar, Size == Dynamic ? Dynamic : std::max(Size - 1, 1), 1>;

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
    return differentiate();
  }

  // The closed form is too rough to differentiate, but its vectors' signs are kept.
  SelfAdjointEigenSolver& computeDirect(const M& a, int options = ComputeEigenvectors) {
    compute(a, options);
    if constexpr (Size == 2 || Size == 3) {
      Plain direct;
      direct.computeDirect(fluxion::detail::primals(a));
      for (Index i = 0; i < Size; ++i) {
        if (direct.eigenvectors().col(i).dot(plain_.eigenvectors().col(i)) < 0) m_eivec.col(i) = -m_eivec.col(i);
      }
    }
    return *this;
  }

  SelfAdjointEigenSolver& computeFromTridiagonal(const RealVectorType& diagonal, const SubDiagonalType& beside,
                                                 int /*options*/ = ComputeEigenvectors) {
    matrix_ = diagonal.asDiagonal();
    for (Index i = 1; i < diagonal.size(); ++i) matrix_(i, i - 1) = matrix_(i - 1, i) = beside(i - 1);
    plain_.computeFromTridiagonal(fluxion::detail::primals(diagonal), fluxion::detail::primals(beside));
    return differentiate();
  }

  [[nodiscard]] const RealVectorType& eigenvalues() const { return m_eivalues; }
  [[nodiscard]] const EigenvectorsType& eigenvectors() const { return m_eivec; }
  [[nodiscard]] ComputationInfo info() const { return plain_.info(); }

  // From Y Y = A, so that it has derivatives also where the eigenvectors have none.
  [[nodiscard]] M operatorSqrt() const {
    const MatrixX<fluxion::Scalar<Scalar>> v = plain_.eigenvectors();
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
  // Of the same size at compile time, on which the signs of its vectors depend.
  using Plain = SelfAdjointEigenSolver<fluxion::detail::PlainOf<M>>;

  SelfAdjointEigenSolver& differentiate() {
    const auto pairs = fluxion::detail::eigenpairs<Scalar>(matrix_, plain_.eigenvalues(), plain_.eigenvectors());
    m_eivalues = pairs.values;
    m_eivec = pairs.vectors;
    return *this;
  }

  MatrixX<Scalar> matrix_;
  Plain plain_;
};
