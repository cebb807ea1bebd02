// Eigen vectors as the points and outputs of drivers.
#pragma once

#include "scalar.hpp"

namespace fluxion::detail {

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
  FLUXION_INLINE static decltype(auto) evaluated(const C& output) {
    if constexpr (C::IsVectorAtCompileTime && std::same_as<C, typename C::PlainObject>) {
      return (output);
    } else {
      return Eigen::Matrix<typename C::Scalar, C::SizeAtCompileTime, 1>(output.eval().reshaped());
    }
  }
};

}  // namespace fluxion::detail
