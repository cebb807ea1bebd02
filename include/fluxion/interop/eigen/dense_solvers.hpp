// LU and Cholesky. A solve costs one plain factorisation, however many directions there are.
#pragma once

#include "solver_base.hpp"
#include "triangular.hpp"

namespace fluxion::FLUXION_DETAIL {

// A matrix for which the specialisations below stand aside, so that Eigen's own class can make the factors.
template <class M> struct Unhooked : M {
  using M::M;
  using M::operator=;
};

template <class M> inline constexpr bool is_unhooked = false;
template <class M> inline constexpr bool is_unhooked<Unhooked<M>> = true;

template <class M>
concept Hooked = Planar<M> && !is_unhooked<M>;

template <class M> using Own = Unhooked<Like<typename M::Scalar, M>>;

// Eigen's own LLT, with a factor that was found in another way.
template <class M, int UpLo> struct GivenCholesky : Eigen::LLT<Own<M>, UpLo> {
  using Eigen::LLT<Own<M>, UpLo>::LLT;

  void assign(const Eigen::MatrixX<typename M::Scalar>& packed) {
    this->m_matrix = packed;
    this->m_isInitialized = true;
    this->m_info = Eigen::Success;
  }
};

// The factor of a = L L', from that of its primals, in matrix operations. Each step adds L half(L^-1 (a - L L') L^-T),
// where `half` takes the lower triangle with half the diagonal.
template <class X>
Eigen::MatrixX<X> taped_cholesky(const Eigen::MatrixX<X>& a, const Eigen::MatrixX<Scalar<X>>& primal) {
  using Dense = Eigen::MatrixX<Scalar<X>>;
  const Eigen::Index n = a.rows();
  const auto factor = std::make_shared<const Dense>(primal);
  const auto half = [](Dense m) {
    m.diagonal() /= 2;
    return Dense(m.template triangularView<Eigen::Lower>());
  };
  const auto step = [=](const Dense& change) {
    const auto l = factor->template triangularView<Eigen::Lower>();
    Dense m = l.solve(change.reshaped(n, n).eval());
    l.transpose().template solveInPlace<Eigen::OnTheRight>(m);
    return Dense(Dense(l * half(m)).reshaped(n * n, 1));
  };
  const auto transposed = [=](const Dense& adjoints) {
    const auto l = factor->template triangularView<Eigen::Lower>();
    Dense m = l.transpose().solve(half(l.transpose() * adjoints.reshaped(n, n).eval()));
    l.template solveInPlace<Eigen::OnTheRight>(m);
    return Dense(m.reshaped(n * n, 1));
  };
  Eigen::MatrixX<X> l = primal.template cast<X>();
  for (int order = 0; order < Parts<X>::order; ++order) {
    Eigen::MatrixX<X> residual = a;
    if (order > 0) residual -= l * l.transpose();  // Until then it is a constant.
    residual.resize(n * n, 1);
    l.template triangularView<Eigen::Lower>() += taped_map(step, transposed, residual, n * n).reshaped(n, n);
  }
  return l;
}

template <template <class, int> class Solver, class M, int Side, class Factors = Solver<Own<M>, Side>>
class Cholesky
    : public FactorisingSolver<Solver<M, Side>, M, Solver<PlainOf<M>, Side>, Solution::exact, Factors, Side> {
 public:
  using Cholesky::FactorisingSolver::FactorisingSolver;
  static constexpr int UpLo = Side;

  [[nodiscard]] const auto& adjoint() const { return this->derived(); }

  [[nodiscard]] auto matrixL() const { return this->factors().matrixL(); }
  [[nodiscard]] auto matrixU() const { return this->factors().matrixU(); }
  [[nodiscard]] typename M::PlainObject reconstructedMatrix() const { return this->matrix_; }

  template <class B> bool solveInPlace(const Eigen::MatrixBase<B>& b) const {
    b.const_cast_derived() = this->solve(b);
    return true;
  }

  template <class V> Solver<M, Side>& rankUpdate(const Eigen::MatrixBase<V>& v, const typename M::Scalar& sigma = 1) {
    if (this->rows() == 0) this->matrix_.setZero(v.size(), v.size());
    this->matrix_ += sigma * v * v.transpose();
    this->refactor();
    return this->derived();
  }

  [[nodiscard]] auto factorise() const { return Factors(this->matrix_); }
};

// Eigen's own LU, which at a zero pivot stops eliminating, and would lose derivatives of the determinant.
template <class Derived, class Lu, class M> class LuWithDeterminant : public Lu {
  using X = typename M::Scalar;

 public:
  using MatrixType = M;

  LuWithDeterminant() = default;
  template <std::integral... Sizes> explicit LuWithDeterminant(Sizes... sizes) : Lu(sizes...) {}
  template <class Input>
    requires(!InPlace<M>)
  explicit LuWithDeterminant(const Eigen::EigenBase<Input>& a) {
    decompose(a.derived());
  }
  template <class Input>
    requires InPlace<M>
  explicit LuWithDeterminant(Eigen::EigenBase<Input>& a) : borrowed_(a.derived()) {
    decompose(a.derived());
  }

  // What returns the solver must return this class, or a chain of calls would go on in Eigen's.
  template <class Input> Derived& compute(const Eigen::EigenBase<Input>& a) {
    decompose(a.derived());
    return derived();
  }
  Derived& setThreshold(const typename Lu::RealScalar& threshold) {
    Lu::setThreshold(threshold);
    return derived();
  }
  Derived& setThreshold(Eigen::Default_t use_default) {
    Lu::setThreshold(use_default);
    return derived();
  }
  [[nodiscard]] Derived& derived() { return static_cast<Derived&>(*this); }
  [[nodiscard]] const Derived& derived() const { return static_cast<const Derived&>(*this); }

  // After a zero pivot, the factors lack the derivatives of the rest.
  [[nodiscard]] typename M::PlainObject reconstructedMatrix() const { return matrix_; }

  [[nodiscard]] X determinant() const {
    if ((this->matrixLU().diagonal().array() != X(0)).all()) return Lu::determinant();
    if constexpr (Planar<M>) {
      return detail::determinant<X>(matrix_);
    } else {
      return division_free_determinant<X>(matrix_);
    }
  }

  // The result refers to the matrix, which a converted argument would not outlive.
  [[nodiscard]] auto image(const typename M::PlainObject& /*original*/) const { return Lu::image(matrix_); }

 private:
  template <class Input> void decompose(const Input& a) {
    matrix_ = a;
    Lu::compute(matrix_);
    if constexpr (InPlace<M>) borrowed_ = this->matrixLU();
  }

  [[no_unique_address]] Borrowed<M> borrowed_;
  Own<M> matrix_;
};

}  // namespace fluxion::FLUXION_DETAIL

namespace Eigen {

template <class M> struct internal::traits<fluxion::detail::Unhooked<M>> : traits<M> {};
template <class M> struct internal::evaluator<fluxion::detail::Unhooked<M>> : evaluator<M> {
  using evaluator<M>::evaluator;
};

template <FLUXION_PIVOTED_PARAMETERS>
  requires fluxion::detail::Hooked<M>
class PartialPivLU<FLUXION_PIVOTED(M)>
    : public fluxion::detail::FactorisingSolver<
          PartialPivLU<FLUXION_PIVOTED(M)>, M, PartialPivLU<FLUXION_PIVOTED(fluxion::detail::PlainOf<M>)>,
          fluxion::detail::Solution::exact, fluxion::detail::Like<typename M::Scalar, M>> {
 public:
  using PartialPivLU::FactorisingSolver::FactorisingSolver;
  using PartialPivLU::FactorisingSolver::inverse;
  using PermutationType = typename PartialPivLU::OnPrimals::PermutationType;
  using TranspositionType = typename PartialPivLU::OnPrimals::TranspositionType;

  [[nodiscard]] const auto& matrixLU() const { return this->factors(); }
  [[nodiscard]] const auto& permutationP() const { return this->plain().permutationP(); }
  [[nodiscard]] typename M::PlainObject reconstructedMatrix() const { return this->matrix_; }

  [[nodiscard]] typename M::Scalar determinant() const {
    return fluxion::detail::with_primal(fluxion::detail::determinant<typename M::Scalar>(this->matrix_),
                                        this->plain().determinant());
  }

  template <class Plain, class B> static void substitute(const Plain& lu, B& b) {
    b = B(lu.permutationP() * b);
    fluxion::detail::substitute<UnitLower>(lu.matrixLU(), b);
    fluxion::detail::substitute<Upper>(lu.matrixLU(), b);
  }

  static const auto& packed(const auto& factors) { return factors; }

  [[nodiscard]] auto factorise() const {
    typename PartialPivLU::Dense lu = permutationP() * this->matrix_;
    fluxion::detail::eliminate<false>(lu, [](Index /*column*/) { return true; });
    return lu;
  }
};

template <FLUXION_PIVOTED_PARAMETERS>
  requires(fluxion::detail::Carrying<M> && !fluxion::detail::Planar<M> && !fluxion::detail::is_unhooked<M>)
class PartialPivLU<FLUXION_PIVOTED(M)>
    : public fluxion::detail::LuWithDeterminant<PartialPivLU<FLUXION_PIVOTED(M)>,
                                                PartialPivLU<FLUXION_PIVOTED(fluxion::detail::Own<M>)>, M> {
 public:
  using PartialPivLU::LuWithDeterminant::LuWithDeterminant;
};

template <FLUXION_PIVOTED_PARAMETERS>
  requires(fluxion::detail::Carrying<M> && !fluxion::detail::is_unhooked<M>)
class FullPivLU<FLUXION_PIVOTED(M)>
    : public fluxion::detail::LuWithDeterminant<FullPivLU<FLUXION_PIVOTED(M)>,
                                                FullPivLU<FLUXION_PIVOTED(fluxion::detail::Own<M>)>, M> {
 public:
  using FullPivLU::LuWithDeterminant::LuWithDeterminant;
};

template <class M, int Side>
  requires fluxion::detail::Hooked<M>
class LLT<M, Side> : public fluxion::detail::Cholesky<Eigen::LLT, M, Side, fluxion::detail::GivenCholesky<M, Side>> {
 public:
  using LLT::Cholesky::Cholesky;

  [[nodiscard]] const auto& matrixLLT() const { return this->factors().matrixLLT(); }
  static const auto& packed(const auto& factors) { return factors.matrixLLT(); }

  [[nodiscard]] auto factorise() const {
    using X = typename M::Scalar;
    if constexpr (fluxion::detail::is_taped<X>) {
      if (this->rows() > 16 && this->info() == Success && fluxion::detail::pays_as_one<X>(this->matrix_.size())) {
        const MatrixX<X> l = fluxion::detail::taped_cholesky<X>(this->matrix_, this->plain().matrixL());
        MatrixX<X> both = this->matrix_;
        both.template triangularView<Side>() = Side == Lower ? l : MatrixX<X>(l.transpose());
        fluxion::detail::GivenCholesky<M, Side> factors;
        factors.assign(both);
        return factors;
      }
    }
    return LLT::Cholesky::factorise();
  }

  template <class Plain, class B> static void substitute(const Plain& llt, B& b) {
    fluxion::detail::substitute<Lower>(llt.matrixL().nestedExpression(), b);
    fluxion::detail::substitute<Upper>(llt.matrixU().nestedExpression(), b);
  }
};

template <class M, int Side>
  requires fluxion::detail::Hooked<M>
class LDLT<M, Side> : public fluxion::detail::Cholesky<Eigen::LDLT, M, Side> {
 public:
  using LDLT::Cholesky::Cholesky;
  using PermutationType = typename LDLT::OnPrimals::PermutationType;
  using TranspositionType = typename LDLT::OnPrimals::TranspositionType;

  // The next `rankUpdate` starts from zero, at its vector's size.
  void setZero() { this->matrix_ = typename LDLT::Dense(); }

  static const auto& packed(const auto& factors) { return factors.matrixLDLT(); }
  [[nodiscard]] const auto& matrixLDLT() const { return this->factors().matrixLDLT(); }
  [[nodiscard]] auto vectorD() const { return matrixLDLT().diagonal(); }
  [[nodiscard]] const auto& transpositionsP() const { return this->factors().transpositionsP(); }
  [[nodiscard]] bool isPositive() const { return this->plain().isPositive(); }
  [[nodiscard]] bool isNegative() const { return this->plain().isNegative(); }
};

}  // namespace Eigen
