// Triangular solves. Eigen's skip a right-hand entry that equals 0, and with it its derivatives.
#pragma once

#include "products.hpp"

namespace fluxion::FLUXION_DETAIL {

template <int Mode, class A, class B> [[gnu::flatten]] void substitute(const A& a, B&& b) {
  using X = typename std::remove_cvref_t<B>::Scalar;
  constexpr bool lower = (Mode & Eigen::Lower) != 0;
  const Eigen::Index n = a.rows();
  each_position<A::RowsAtCompileTime>(n, [&](Eigen::Index step) FLUXION_INLINE_LAMBDA {
    const Eigen::Index k = lower ? step : n - 1 - step;
    for (Eigen::Index j = 0; j < b.cols(); ++j) {
      X rest = b.coeff(k, j) - row_times_column<X>(a, k, b, j, lower ? 0 : k + 1, lower ? k : n);
      if constexpr ((Mode & Eigen::UnitDiag) == 0) rest /= a.coeff(k, k);
      b.coeffRef(k, j) = rest;
    }
  });
}

template <int Mode, class A, class B> void solve_triangular(const A& a, B&& b) {
  using Rhs = std::remove_cvref_t<B>;
  using X = typename Rhs::Scalar;
  if constexpr (Planar<Rhs> && Real<typename A::Scalar> &&
                (is_taped<X> ? A::RowsAtCompileTime == Eigen::Dynamic || A::RowsAtCompileTime > 16
                             : Rhs::ColsAtCompileTime != 1)) {
    constexpr Eigen::Index worthwhile = is_taped<X> ? 17 : planes_pay_from<X>;
    if (b.rows() >= worthwhile && (is_taped<X> || b.cols() >= worthwhile)) {
      using Result = Eigen::MatrixX<X>;
      const Eigen::MatrixX<typename A::Scalar> dense = a.template triangularView<Mode>();
      const auto plain = std::make_shared<const PlainOf<Result>>(primals(dense).template cast<Scalar<X>>());
      b = solved<Result>(
          dense, [plain](const auto& rhs) { return plain->template triangularView<Mode>().solve(rhs).eval(); },
          [plain](const auto& rhs) { return plain->template triangularView<Mode>().transpose().solve(rhs).eval(); },
          Result(b));
      return;
    }
  }
  substitute<Mode>(a, b);
}

template <int Side, int Mode> struct TriangularSolver {
  template <class Lhs, class Rhs> static void run(const Lhs& lhs, Rhs& rhs) {
    if constexpr (Side == Eigen::OnTheLeft) {
      solve_triangular<Mode>(stored(lhs), rhs);
    } else {
      solve_triangular<Mode ^ (Eigen::Lower | Eigen::Upper)>(stored(lhs).transpose(), rhs.transpose());
    }
  }
};

}  // namespace fluxion::FLUXION_DETAIL

namespace Eigen::internal {

template <class Lhs, class Rhs, int Side, int Mode>
  requires fluxion::detail::Carrying<Rhs>
struct triangular_solver_selector<Lhs, Rhs, Side, Mode, NoUnrolling, 1>
    : fluxion::detail::TriangularSolver<Side, Mode> {};

template <class Lhs, class Rhs, int Side, int Mode>
  requires fluxion::detail::Carrying<Rhs>
struct triangular_solver_selector<Lhs, Rhs, Side, Mode, NoUnrolling, Dynamic>
    : fluxion::detail::TriangularSolver<Side, Mode> {};

}  // namespace Eigen::internal
