// The places where Eigen's sparse code drops an entry that equals 0, and with it its derivatives.
#pragma once

#include <Eigen/Sparse>

#include "members.hpp"

namespace fluxion::FLUXION_DETAIL {

// Eigen's solver for a matrix stored by rows skips nothing.
template <int Mode> struct SolveByRows {
  template <class Lhs, class Rhs> static void run(const Lhs& lhs, Rhs& other) {
    using ByRows = Eigen::SparseMatrix<typename Lhs::Scalar, Eigen::RowMajor, typename Lhs::StorageIndex>;
    Eigen::internal::sparse_solve_triangular_selector<ByRows, Rhs, Mode>::run(ByRows(lhs), other);
  }
};

// An outer product with a dense vector, as a product of two sparse matrices.
template <class Product> struct SparseOuterProduct : Eigen::internal::evaluator<typename Product::PlainObject> {
  using Base = Eigen::internal::evaluator<typename Product::PlainObject>;

  explicit SparseOuterProduct(const Product& product) : result_(sparse(product.lhs()) * sparse(product.rhs())) {
    std::construct_at(static_cast<Base*>(this), result_);
  }

 private:
  template <class E> static Eigen::SparseMatrix<typename Product::Scalar> sparse(const E& operand) {
    if constexpr (requires { operand.sparseView(); }) {
      return operand.template cast<typename Product::Scalar>().sparseView();
    } else {
      return operand.template cast<typename Product::Scalar>();
    }
  }

  typename Product::PlainObject result_;
};

}  // namespace fluxion::FLUXION_DETAIL

namespace Eigen::internal {

template <class Lhs, class Rhs, int Mode>
  requires fluxion::detail::Carrying<Rhs>
struct sparse_solve_triangular_selector<Lhs, Rhs, Mode, Lower, ColMajor> : fluxion::detail::SolveByRows<Mode> {};

template <class Lhs, class Rhs, int Mode>
  requires fluxion::detail::Carrying<Rhs>
struct sparse_solve_triangular_selector<Lhs, Rhs, Mode, Upper, ColMajor> : fluxion::detail::SolveByRows<Mode> {};

template <class Lhs, class Rhs>
  requires fluxion::detail::Carrying<Lhs>
struct product_evaluator<Product<Lhs, Rhs, DefaultProduct>, OuterProduct, DenseShape, SparseShape>
    : fluxion::detail::SparseOuterProduct<Product<Lhs, Rhs>> {
  using product_evaluator::SparseOuterProduct::SparseOuterProduct;
};

template <class Lhs, class Rhs>
  requires fluxion::detail::Carrying<Lhs>
struct product_evaluator<Product<Lhs, Rhs, DefaultProduct>, OuterProduct, SparseShape, DenseShape>
    : fluxion::detail::SparseOuterProduct<Product<Lhs, Rhs>> {
  using product_evaluator::SparseOuterProduct::SparseOuterProduct;
};

}  // namespace Eigen::internal
