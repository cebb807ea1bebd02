// Conjugate gradients. Eigen's stop when the primal residual is small: at once, if the right-hand side is 0.
#pragma once

#include "planes.hpp"
#include "sparse.hpp"

namespace fluxion::FLUXION_DETAIL {

// A preconditioner, for plain numbers.
template <class Preconditioner> struct ForPrimals {
  using type = Preconditioner;
};
template <template <class> class Preconditioner, class X> struct ForPrimals<Preconditioner<X>> {
  using type = Preconditioner<Scalar<X>>;
};
template <class X, int UpLo, class Ordering> struct ForPrimals<Eigen::IncompleteCholesky<X, UpLo, Ordering>> {
  using type = Eigen::IncompleteCholesky<Scalar<X>, UpLo, Ordering>;
};

}  // namespace fluxion::FLUXION_DETAIL

template <class M, int Sides, class Given>
  requires fluxion::detail::Planar<M>
class Eigen::ConjugateGradient<M, Sides, Given> {
  using X = typename M::Scalar;
  using S = fluxion::Scalar<X>;

 public:
  using MatrixType = M;
  using Scalar = X;
  using RealScalar = X;
  using StorageIndex = typename M::StorageIndex;
  using Preconditioner = typename fluxion::detail::ForPrimals<Given>::type;
  static constexpr int UpLo = Sides;
  static constexpr int ColsAtCompileTime = M::ColsAtCompileTime;
  static constexpr int MaxColsAtCompileTime = M::MaxColsAtCompileTime;

  ConjugateGradient() = default;
  template <class Input> explicit ConjugateGradient(const EigenBase<Input>& a) { compute(a); }

  template <class Input> ConjugateGradient& analyzePattern(const EigenBase<Input>& /*a*/) { return *this; }
  template <class Input> ConjugateGradient& factorize(const EigenBase<Input>& a) { return compute(a); }
  template <class Input> [[gnu::noinline]] ConjugateGradient& compute(const EigenBase<Input>& a) {
    if constexpr (requires { a.derived().sparseView(); }) {
      matrix_ = a.derived().sparseView();
    } else {
      matrix_ = a.derived();
    }
    if constexpr (UpLo != (Lower | Upper)) matrix_ = SparseMatrix<X>(matrix_.template selfadjointView<UpLo>());
    primals_ = fluxion::detail::plane(matrix_, 0);
    info_ = plain_.compute(primals_).info();
    return *this;
  }

  template <class B> [[nodiscard]] auto solve(const MatrixBase<B>& b) const {
    return solveWithGuess(b, MatrixX<S>::Zero(b.rows(), b.cols()));
  }

  template <class B, class Guess>
  [[nodiscard, gnu::noinline]] auto solveWithGuess(const MatrixBase<B>& b, const Guess& guess) const {
    using Result = fluxion::detail::Like<X, B>;
    const Result& rhs = b.template cast<X>();
    const MatrixX<S> primal = plain_.solveWithGuess(fluxion::detail::primals(rhs), fluxion::detail::primals(guess));
    info_ = plain_.info();
    iterations_ = plain_.iterations();
    error_ = plain_.error();
    const auto solve_planes = [&](const MatrixX<S>& planes) {
      MatrixX<S> solution = plain_.solve(planes);
      if (info_ == Success) info_ = plain_.info();
      error_ = std::max(error_, plain_.error());
      return solution;
    };
    return fluxion::detail::refined<Result>(primal, [&](const Result& x) {
      return fluxion::detail::map_derivatives<Result>(solve_planes, Result(rhs - matrix_ * x));
    });
  }

  ConjugateGradient& setTolerance(const X& tolerance) {
    plain_.setTolerance(fluxion::primal(tolerance));
    return *this;
  }
  ConjugateGradient& setMaxIterations(Index iterations) {
    plain_.setMaxIterations(iterations);
    return *this;
  }

  // It works on plain numbers, since it does not change the solution.
  [[nodiscard]] Preconditioner& preconditioner() { return plain_.preconditioner(); }
  [[nodiscard]] const Preconditioner& preconditioner() const { return plain_.preconditioner(); }

  [[nodiscard]] Index rows() const { return matrix_.rows(); }
  [[nodiscard]] Index cols() const { return matrix_.cols(); }
  [[nodiscard]] X tolerance() const { return plain_.tolerance(); }
  [[nodiscard]] Index maxIterations() const { return plain_.maxIterations(); }
  [[nodiscard]] Index iterations() const { return iterations_; }

  // These two cover the solves for the derivatives as well.
  [[nodiscard]] X error() const { return error_; }
  [[nodiscard]] ComputationInfo info() const { return info_; }

 private:
  SparseMatrix<X> matrix_;
  SparseMatrix<S> primals_;
  ConjugateGradient<SparseMatrix<S>, Lower | Upper, Preconditioner> plain_;
  mutable ComputationInfo info_ = Success;
  mutable Index iterations_ = 0;
  mutable S error_ = 0;
};
