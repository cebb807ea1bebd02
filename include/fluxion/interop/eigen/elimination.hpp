// Gaussian elimination on the numbers themselves. In a small system that costs less than a second solve.
#pragma once

#include "triangular.hpp"

namespace fluxion::FLUXION_DETAIL {

// Overwrites a with L and U, column by column. Before each column is divided, `prepare(k)` may exchange rows or give
// up.
template <bool Symmetric, class M, class Prepare> FLUXION_INLINE bool eliminate(M& a, const Prepare& prepare) {
  using X = typename M::Scalar;
  bool going = true;
  each_position<M::RowsAtCompileTime>(a.rows(), [&](Eigen::Index k) FLUXION_INLINE_LAMBDA {
    if (!going) return;
    each_position<M::RowsAtCompileTime>(a.rows(), [&](Eigen::Index i) FLUXION_INLINE_LAMBDA {
      if (k > 0 && i >= (Symmetric ? k : 1)) a.coeffRef(i, k) -= row_times_column<X>(a, i, a, k, 0, i < k ? i : k);
    });
    going = prepare(k);
    const X pivot = a.coeff(k, k);
    each_position<M::RowsAtCompileTime>(a.rows(), [&](Eigen::Index i) FLUXION_INLINE_LAMBDA {
      if (Symmetric && i > k) a.coeffRef(k, i) = a.coeff(i, k);
      if (i > k) a.coeffRef(i, k) /= pivot;
    });
  });
  return going;
}

inline constexpr int most_eliminated = 10;

template <class M> class SmallSolver {
 public:
  // False unless a is small and regular, and if `Symmetric`, positive.
  template <bool Symmetric> [[gnu::flatten]] bool compute(const M& a) {
    if (a.rows() > most_eliminated || a.rows() != a.cols()) return false;
    lu_ = a;
    for (Eigen::Index i = 0; i < a.rows(); ++i) source(i) = i;
    return eliminate<Symmetric>(lu_, [&](Eigen::Index k) {
      if constexpr (!Symmetric) raise_largest(k);
      const auto pivot = lu_.coeff(k, k).primal();
      return normal_bits(pivot) && (!Symmetric || pivot > 0);
    });
  }

  template <class Result, class B> [[nodiscard, gnu::flatten]] Result solve(const B& b) const {
    Result x = Result::NullaryExpr(b.rows(), b.cols(), [&](Eigen::Index i, Eigen::Index j) -> typename M::Scalar {
      return b.coeff(sources_[static_cast<std::size_t>(i)], j);
    });
    substitute<Eigen::UnitLower>(lu_, x);
    substitute<Eigen::Upper>(lu_, x);
    return x;
  }

 private:
  Eigen::Index& source(Eigen::Index row) { return sources_[static_cast<std::size_t>(row)]; }

  void raise_largest(Eigen::Index k) {
    const auto size = [&](Eigen::Index i) { return std::abs(lu_.coeff(i, k).primal()); };
    Eigen::Index largest = k;
    for (Eigen::Index i = k + 1; i < lu_.rows(); ++i) largest = size(i) > size(largest) ? i : largest;
    if (largest == k) return;
    lu_.row(k).swap(lu_.row(largest));
    std::swap(source(k), source(largest));
  }

  M lu_;
  std::array<Eigen::Index, most_eliminated> sources_{};
};

}  // namespace fluxion::FLUXION_DETAIL
