// Dense products. Eigen's kernels cannot mix scalar types, and would cast a factor such as the s of (s A) x to double.
#pragma once

#include "planes.hpp"
#include "row_times_column.hpp"

namespace fluxion::FLUXION_DETAIL {

// An operand with its entries in memory.
template <class E> decltype(auto) stored(const E& operand) {
  if constexpr (requires { operand.toDenseMatrix(); }) {
    return operand.toDenseMatrix();
  } else if constexpr ((E::Flags & Eigen::DirectAccessBit) != 0) {
    return (operand);
  } else {
    return typename E::PlainObject(operand);
  }
}

// The planes of a b, by the product rule on plain kernels. A plane of zeros costs nothing.
template <class X, class PlanesA, class PlanesB>
Eigen::MatrixX<Scalar<X>> product_planes(const PlanesA& a, const PlanesB& b, Eigen::Index columns) {
  const Eigen::Index depth = b.rows();
  Eigen::MatrixX<Scalar<X>> c =
      Eigen::MatrixX<Scalar<X>>::Zero(a.rows(), columns * static_cast<Eigen::Index>(Parts<X>::count));
  const auto add = [&](Eigen::Index from_a, Eigen::Index from_b) {
    const auto left = a.middleCols(from_a * depth, depth);
    const auto right = b.middleCols(from_b * columns, columns);
    if ((left.array() == 0).all() || (right.array() == 0).all()) return;
    c.middleCols((from_a + from_b) * columns, columns).noalias() += left * right;
  };
  for (Eigen::Index part = 0; part * depth < a.cols(); ++part) add(part, 0);
  for (Eigen::Index part = 1; part * columns < b.cols(); ++part) add(0, part);
  return c;
}

template <class X, class A, class B, class Use>
[[gnu::flatten]] void with_entries(const A& a, const B& b, const Use& use) {
  const auto entry = [&](Eigen::Index i, Eigen::Index j) { return row_times_column<X>(a, i, b, j, 0, a.cols()); };
  use(Like<X, A, A::RowsAtCompileTime, B::ColsAtCompileTime>::NullaryExpr(a.rows(), b.cols(), entry));
}

// The size from which plain kernels on planes are faster than loops on the numbers.
inline constexpr Eigen::Index large_side = 128;
template <class X> inline constexpr Eigen::Index planes_pay_from = HardwareDual<X> ? large_side : 24;

// Calls `use` with a b as an expression.
template <class X, class A, class B, class Use> void with_product(const A& a, const B& b, const Use& use) {
  using Left = typename A::Scalar;
  using Right = typename B::Scalar;
  constexpr bool linear = Plain<Left> || Plain<Right> || Parts<X>::order == 1;
  constexpr Eigen::Index worthwhile = planes_pay_from<X>;
  [[maybe_unused]] constexpr auto may_reach = [](int size) { return size == Eigen::Dynamic || size >= worthwhile; };
  if constexpr (is_taped<X>) {
    constexpr bool may_be_large =
        A::SizeAtCompileTime == Eigen::Dynamic || B::SizeAtCompileTime == Eigen::Dynamic ||
        Eigen::Index{A::SizeAtCompileTime} * Eigen::Index{B::ColsAtCompileTime} >= fewest_as_one;
    if constexpr (may_be_large && Real<Left> && Real<Right>) {
      if (pays_as_one<X>(a.size() * b.cols())) {
        if (const Eigen::MatrixX<X> c = taped_product<X>(a, b); c.size() > 0) return use(c);
      }
    }
  } else if constexpr (Planar<Eigen::MatrixX<X>> && linear && Real<Left> && Real<Right> &&
                       may_reach(A::RowsAtCompileTime) && may_reach(B::ColsAtCompileTime)) {
    if (a.rows() >= worthwhile && a.cols() >= worthwhile && b.cols() >= worthwhile) {
      const Eigen::MatrixX<Scalar<X>> left = planes<0>(a).template cast<Scalar<X>>();
      const Eigen::MatrixX<Scalar<X>> right = planes<0>(b).template cast<Scalar<X>>();
      // Plain kernels know nothing of zero tangents that stay zero.
      if (left.allFinite() && right.allFinite())
        return use(from_planes<X, 0>(product_planes<X>(left, right, b.cols())));
    }
  }
  // By rows of a, each sum stays in registers. By columns, a large a is read in the order of its memory.
  constexpr bool by_rows = A::IsRowMajor || A::SizeAtCompileTime != Eigen::Dynamic;
  if (by_rows || a.size() < large_side * large_side) return with_entries<X>(a, b, use);
  if constexpr (!by_rows) {
    Like<X, A, A::RowsAtCompileTime, B::ColsAtCompileTime> c;
    c.setZero(a.rows(), b.cols());
    for (Eigen::Index j = 0; j < b.cols(); ++j) {
      for (Eigen::Index k = 0; k < a.cols(); ++k) {
        const Right& factor = b.coeff(k, j);
        for (Eigen::Index i = 0; i < a.rows(); ++i) c.coeffRef(i, j) += a.coeff(i, k) * factor;
      }
    }
    use(c);
  }
}

template <class Lhs, class Rhs> struct DenseProduct {
  using Scalar = typename Eigen::Product<Lhs, Rhs>::Scalar;

  template <class Dst> static void evalTo(Dst& dst, const Lhs& lhs, const Rhs& rhs) {
    multiply(lhs, rhs, [&](const auto& product) { dst = product; });
  }
  template <class Dst> static void addTo(Dst& dst, const Lhs& lhs, const Rhs& rhs) {
    multiply(lhs, rhs, [&](const auto& product) { dst += product; });
  }
  template <class Dst> static void subTo(Dst& dst, const Lhs& lhs, const Rhs& rhs) {
    multiply(lhs, rhs, [&](const auto& product) { dst -= product; });
  }
  template <class Dst> static void scaleAndAddTo(Dst& dst, const Lhs& lhs, const Rhs& rhs, const Scalar& alpha) {
    multiply(lhs, rhs, [&](const auto& product) { dst += alpha * product; });
  }

 private:
  template <class Use> static void multiply(const Lhs& lhs, const Rhs& rhs, const Use& use) {
    with_product<Scalar>(stored(lhs), stored(rhs), use);
  }
};

template <class Lhs, class Rhs>
concept EitherCarrying = Carrying<Lhs> || Carrying<Rhs>;

}  // namespace fluxion::FLUXION_DETAIL

namespace Eigen::internal {

#define FLUXION_DENSE_PRODUCT(Kind)                    \
  template <class Lhs, class Rhs>                      \
    requires fluxion::detail::EitherCarrying<Lhs, Rhs> \
  struct generic_product_impl<Lhs, Rhs, DenseShape, DenseShape, Kind> : fluxion::detail::DenseProduct<Lhs, Rhs> {};

#define FLUXION_SHAPED_PRODUCT(LhsShape, RhsShape)     \
  template <class Lhs, class Rhs, int Kind>            \
    requires fluxion::detail::EitherCarrying<Lhs, Rhs> \
  struct generic_product_impl<Lhs, Rhs, LhsShape, RhsShape, Kind> : fluxion::detail::DenseProduct<Lhs, Rhs> {};

FLUXION_DENSE_PRODUCT(CoeffBasedProductMode)
FLUXION_DENSE_PRODUCT(GemmProduct)
FLUXION_DENSE_PRODUCT(GemvProduct)
FLUXION_SHAPED_PRODUCT(TriangularShape, DenseShape)
FLUXION_SHAPED_PRODUCT(DenseShape, TriangularShape)
FLUXION_SHAPED_PRODUCT(SelfAdjointShape, DenseShape)
FLUXION_SHAPED_PRODUCT(DenseShape, SelfAdjointShape)

}  // namespace Eigen::internal
