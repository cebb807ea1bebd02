// What the decompositions share: Eigen's own on the primals, and solves refined to carry derivatives.
#pragma once

#include <variant>

#include "determinant.hpp"
#include "elimination.hpp"
#include "in_place.hpp"
#include "lazy.hpp"

namespace fluxion::FLUXION_DETAIL {

enum class Solution : unsigned char { exact, least_squares, least_norm };

// `apply` and `apply_transposed` are the plain pseudo-inverse of a, and its transpose.
template <Solution Kind, class Result, class A, class Apply, class ApplyTransposed, class B>
Result solve_with(const A& a, const Apply& apply, const ApplyTransposed& apply_transposed, const B& b) {
  if constexpr (Kind == Solution::exact) {
    return solved<Result>(a, apply, apply_transposed, b);
  } else {
    using Residual = typename B::PlainObject;
    const typename A::PlainObject change = variations(a);
    [[maybe_unused]] Residual multipliers;  // A least-norm x is a' times these.
    if constexpr (Kind == Solution::least_norm)
      multipliers = apply_transposed(apply(primals(b)).eval()).template cast<typename A::Scalar>();

    return refined<Result>(apply(primals(b)).eval(), [&](const Result& x) {
      // The normal equations a'(b - a x) = 0, arranged so that a consistent system keeps its condition number.
      const Residual residual = b - a * x;
      const auto tilt =
          map_derivatives<Residual>(apply_transposed, apply, a.rows(), (change.transpose() * residual).eval());
      auto step = map_derivatives<Result>(apply, apply_transposed, a.cols(), (residual + tilt).eval());
      if constexpr (Kind == Solution::least_norm) {
        const Result gap = variations((a.transpose() * multipliers - x).eval());
        const auto shift = map_derivatives<Residual>(apply_transposed, apply, a.rows(), (step - gap).eval());
        multipliers += shift;
        step = gap + primals(a).transpose() * shift;
      }
      return step;
    });
  }
}

template <class Derived, class M, class PlainSolver, Solution Kind> class PrimalSolver {
 public:
  using MatrixType = M;
  using Scalar = typename M::Scalar;
  using RealScalar = Scalar;
  using Index = Eigen::Index;
  using StorageIndex = typename PlainSolver::StorageIndex;
  using PlainObject = typename M::PlainObject;
  static constexpr int RowsAtCompileTime = M::RowsAtCompileTime;
  static constexpr int ColsAtCompileTime = M::ColsAtCompileTime;
  static constexpr int SizeAtCompileTime = M::SizeAtCompileTime;
  static constexpr int MaxRowsAtCompileTime = M::MaxRowsAtCompileTime;
  static constexpr int MaxColsAtCompileTime = M::MaxColsAtCompileTime;

  static_assert(Planar<M>,
                "fluxion: this decomposition needs real duals, not complex ones or graph nodes. Use LU or Cholesky");

  PrimalSolver() = default;
  explicit PrimalSolver(Index /*size*/) {}
  PrimalSolver(Index /*rows*/, Index /*columns*/) {}

  [[nodiscard]] Index rows() const { return matrix_.rows(); }
  [[nodiscard]] Index cols() const { return matrix_.cols(); }
  [[nodiscard]] Index size() const { return matrix_.size(); }
  [[nodiscard]] Derived& derived() { return static_cast<Derived&>(*this); }
  [[nodiscard]] const Derived& derived() const { return static_cast<const Derived&>(*this); }

  template <class B> [[nodiscard]] auto solve(const Eigen::MatrixBase<B>& b) const { return solve_for<false>(b); }

  struct Transposed {
    const PrimalSolver* solver;
    template <class B> [[nodiscard]] auto solve(const Eigen::MatrixBase<B>& b) const {
      return solver->template solve_for<true>(b);
    }
  };
  [[nodiscard]] Transposed transpose() const { return {this}; }
  [[nodiscard]] Transposed adjoint() const { return {this}; }

  // These are facts about the primals.
  [[nodiscard]] Eigen::ComputationInfo info() const { return is_direct_ ? Eigen::Success : plain_.info(); }
  [[nodiscard]] Index rank() const { return plain_.rank(); }
  [[nodiscard]] Scalar threshold() const { return plain_.threshold(); }

  // Eigen's estimator needs nothing but solves.
  [[nodiscard]] Scalar rcond() const {
    const auto estimate = plain().rcond();
    if (rows() == 0 || !(estimate > 0)) return estimate;
    const Scalar norm = matrix_.cwiseAbs().colwise().sum().maxCoeff();
    return with_primal(Eigen::internal::rcond_estimate_helper(norm, derived()), estimate);
  }

  Derived& setThreshold(const Scalar& threshold) {
    plain_.setThreshold(fluxion::primal(threshold));
    return derived();
  }
  Derived& setThreshold(Eigen::Default_t use_default) {
    plain_.setThreshold(use_default);
    return derived();
  }

 protected:
  using Dense = Like<Scalar, M>;
  using OnPrimals = PlainSolver;

  [[nodiscard]] Dense inverse() const { return solve(Dense::Identity(rows(), cols())); }

  // Factors the primals, unless the system is small enough to be solved directly.
  template <bool Symmetric> void factor() {
    if constexpr (may_be_direct) {
      is_direct_ = direct_.solver.template compute<Symmetric>(matrix_);
      direct_.plain = {};
    }
    if (!is_direct_) factor_primals(plain_);
  }

  [[nodiscard]] const PlainSolver& plain() const {
    if constexpr (may_be_direct) {
      const auto late = [&] {
        PlainSolver solver;
        factor_primals(solver);
        return solver;
      };
      if (is_direct_) return direct_.plain.get(late);
    }
    return plain_;
  }

  Dense matrix_;
  PlainSolver plain_;

 private:
  static constexpr bool may_be_direct =
      Kind == Solution::exact && (HardwareDual<Scalar> || is_taped<Scalar>) && M::RowsAtCompileTime <= most_eliminated;

  struct Direct {
    SmallSolver<Dense> solver;
    Lazy<PlainSolver> plain;
  };
  std::conditional_t<may_be_direct, Direct, std::monostate> direct_;
  bool is_direct_ = false;

  [[gnu::noinline]] void factor_primals(PlainSolver& solver) const { solver.compute(primals(matrix_)); }

  // A tape is swept after the function has returned, so it needs a copy.
  [[nodiscard]] auto lasting_solver() const {
    if constexpr (is_taped<Scalar>) {
      return std::make_shared<const PlainSolver>(plain());
    } else {
      return &plain();
    }
  }

  // Up to a middling size, taking the duals apart into planes would cost more than the solve.
  template <class Result> [[nodiscard]] Result substituted(Result x) const {
    PlainOf<Result> primal = primals(x);
    Derived::substitute(plain_, primal);
    DenseProduct<Dense, PlainOf<Result>>::subTo(x, matrix_, primal);
    Derived::substitute(plain_, x);
    for (Index k = 0; k < x.size(); ++k) x(k) = with_primal(x(k), primal(k));
    return x;
  }

  // Not inlined, so that a flattened driver does not swallow a whole decomposition.
  template <bool Transpose, class B> [[nodiscard, gnu::noinline]] auto solve_for(const Eigen::MatrixBase<B>& b) const {
    using Result = Like<Scalar, B, Transpose ? M::RowsAtCompileTime : M::ColsAtCompileTime>;
    eigen_assert(b.rows() == (Transpose ? cols() : rows()));
    if constexpr (!Transpose && may_be_direct) {
      if (is_direct_) return direct_.solver.template solve<Result>(stored(b.derived()));
    }
    if constexpr (!Transpose && HardwareDual<Scalar> && requires(Result x) { Derived::substitute(plain_, x); }) {
      if (rows() < planes_pay_from<Scalar>) return substituted(Result(b.template cast<Scalar>()));
    }
    const Like<Scalar, B> rhs = b.template cast<Scalar>();
    const auto solver = lasting_solver();
    const auto forward = [solver](const auto& planes) { return solver->solve(planes).eval(); };
    const auto backward = [solver](const auto& planes) { return solver->transpose().solve(planes).eval(); };
    const auto solve_as = [&](const Dense& a) {
      if constexpr (Transpose) {
        constexpr Solution kind = Kind == Solution::exact ? Kind : Solution::least_norm;
        return solve_with<kind, Result>(a.transpose().eval(), backward, forward, rhs);
      } else {
        return solve_with<Kind, Result>(a, forward, backward, rhs);
      }
    };
    // A solver that ignores some columns or singular values solves with another matrix.
    if constexpr (Kind != Solution::exact) {
      if (const auto truncated = derived().truncated()) return solve_as(*truncated);
    }
    return solve_as(matrix_);
  }
};

// A decomposition whose factors, with their derivatives, are made by `Derived::factorise` if anyone asks for them.
template <class Derived, class M, class PlainSolver, Solution Kind, class Factors, int View = 0>
class FactorisingSolver : public PrimalSolver<Derived, M, PlainSolver, Kind> {
 public:
  using PrimalSolver<Derived, M, PlainSolver, Kind>::PrimalSolver;

  template <class Input>
    requires(!InPlace<M>)
  explicit FactorisingSolver(const Eigen::EigenBase<Input>& a) {
    decompose(a.derived());
  }

  // The factors go into `a`, and so do those of any later matrix.
  template <class Input>
    requires InPlace<M>
  explicit FactorisingSolver(Eigen::EigenBase<Input>& a) : borrowed_(a.derived()) {
    decompose(a.derived());
  }

  template <class Input> Derived& compute(const Eigen::EigenBase<Input>& a) {
    if constexpr (InPlace<M>) {
      borrowed_ = a.derived();
      decompose(borrowed_);
    } else {
      decompose(a.derived());
    }
    return this->derived();
  }

 protected:
  const Factors& factors() const {
    return factors_.get([&] { return this->derived().factorise(); });
  }

  // Starts again from `matrix_`.
  void refactor() {
    this->template factor<View != 0>();
    factors_ = {};
    if constexpr (InPlace<M> && View != 0) {
      borrowed_.template triangularView<View>() = Derived::packed(factors());
    } else if constexpr (InPlace<M>) {
      borrowed_ = Derived::packed(factors());
    }
  }

 private:
  template <class Input> [[gnu::noinline]] void decompose(const Input& a) {
    this->matrix_ = a;
    if constexpr (View != 0) {
      constexpr int other_side = View == Eigen::Lower ? Eigen::StrictlyUpper : Eigen::StrictlyLower;
      this->matrix_.template triangularView<other_side>() = this->matrix_.transpose();
    }
    refactor();
  }

  [[no_unique_address]] Borrowed<M> borrowed_;
  Lazy<Factors> factors_;
};

}  // namespace fluxion::FLUXION_DETAIL
