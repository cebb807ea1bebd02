// Eigen vectors as the points and outputs of drivers.
#pragma once

#include <Eigen/SparseCore>

#include "scalar.hpp"

namespace fluxion::FLUXION_DETAIL {

struct EigenResults {
  // Eigen's size for an extent, which is fixed only while the whole object suits the stack.
  template <class T, std::size_t Extent, std::size_t Total = Extent>
  static constexpr int size = fits_stack<T, Total> ? static_cast<int>(Extent) : Eigen::Dynamic;

  template <class T, std::size_t Extent> using Vector = Eigen::Matrix<T, size<T, Extent>, 1>;
  template <class T, std::size_t Rows, std::size_t Columns>
  using Matrix = Eigen::Matrix<T, size<T, Rows, times(Rows, Columns)>, size<T, Columns, times(Rows, Columns)>>;
};

template <class C>
  requires std::derived_from<typename C::PlainObject, Eigen::DenseBase<typename C::PlainObject>>
struct Kind<C>
    : StandardKind<C::SizeAtCompileTime == Eigen::Dynamic ? dynamic : static_cast<std::size_t>(C::SizeAtCompileTime)> {
  using Results = EigenResults;

  template <class X, int Size = EigenResults::size<X, Kind::extent>,
            bool Row = C::RowsAtCompileTime == 1 && C::ColsAtCompileTime != 1>
  using Holder =
      std::conditional_t<std::derived_from<typename C::PlainObject, Eigen::ArrayBase<typename C::PlainObject>>,
                         Eigen::Array<X, Row ? 1 : Size, Row ? Size : 1>,
                         Eigen::Matrix<X, Row ? 1 : Size, Row ? Size : 1>>;

  // An expression is evaluated, and a matrix is read column by column.
  FLUXION_CONDUIT static decltype(auto) evaluated(const C& output) {
    if constexpr (C::IsVectorAtCompileTime && std::same_as<C, typename C::PlainObject>) {
      return (output);
    } else {
      return Eigen::Matrix<typename C::Scalar, C::SizeAtCompileTime, 1>(output.eval().reshaped());
    }
  }
};

}  // namespace fluxion::FLUXION_DETAIL

namespace fluxion {

/// One of our matrices, sparse or dense, as an Eigen matrix without a copy.
template <class M>
  requires requires(const M& matrix) { matrix.column_starts(); }
auto as_eigen(const M& matrix) {
  using Sparse = Eigen::SparseMatrix<detail::Element<decltype(matrix.values())>>;
  const auto index = [](std::size_t size) { return static_cast<Eigen::Index>(size); };
  return Eigen::Map<const Sparse>(index(matrix.rows()), index(matrix.cols()), index(matrix.nonzeros()),
                                  matrix.column_starts().data(), matrix.row_indices().data(), matrix.values().data());
}

template <class T, std::size_t Rows, std::size_t Columns, Order Storage>
auto as_eigen(const Matrix<T, Rows, Columns, Storage>& matrix) {
  using Dense =
      Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Storage == Order::by_rows ? Eigen::RowMajor : Eigen::ColMajor>;
  return Eigen::Map<const Dense>(matrix.data(), static_cast<Eigen::Index>(matrix.rows()),
                                 static_cast<Eigen::Index>(matrix.cols()));
}

}  // namespace fluxion
