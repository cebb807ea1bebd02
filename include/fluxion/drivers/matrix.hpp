#pragma once

#include <array>
#include <span>
#include <vector>

#include "fluxion/core/errors.hpp"

namespace fluxion {

/// The extent of a container whose size is known only at run time.
inline constexpr std::size_t dynamic = std::dynamic_extent;

namespace FLUXION_DETAIL {

inline constexpr std::size_t most_stack_bytes = 32768;

constexpr std::size_t times(std::size_t a, std::size_t b) { return a == dynamic || b == dynamic ? dynamic : a * b; }

template <class T, std::size_t Extent> inline constexpr bool fits_stack = Extent <= most_stack_bytes / sizeof(T);

template <class T, std::size_t Extent> struct VectorOf {
  using type = std::vector<T>;
};
template <class T, std::size_t Extent>
  requires fits_stack<T, Extent>
struct VectorOf<T, Extent> {
  using type = std::array<T, Extent>;
};

template <class V> FLUXION_CONDUIT constexpr void resize(V& vector, std::size_t size) {
  if constexpr (requires { vector.resize(0); }) vector.resize(static_cast<decltype(vector.size())>(size));
}

template <std::integral Row, std::integral Column>
constexpr void check_entry(Row row, Column column, std::size_t rows, std::size_t columns) {
  if (static_cast<std::size_t>(row) >= rows || static_cast<std::size_t>(column) >= columns) {
    fail<std::out_of_range>("entry (", row, ", ", column, ") is outside a matrix of ", rows, " by ", columns);
  }
}

// A size that takes no room when it is known at compile time.
template <std::size_t Extent, int Id> struct Size {
  static constexpr std::size_t value = Extent;
};
template <int Id> struct Size<dynamic, Id> {
  std::size_t value = 0;
};

}  // namespace FLUXION_DETAIL

/// A std::array when the size is small and known at compile time, otherwise a std::vector.
template <Real T, std::size_t Extent = dynamic> using Vector = typename detail::VectorOf<T, Extent>::type;

enum class Order : unsigned char { by_rows, by_columns };

/// A dense matrix.
template <Real T, std::size_t Rows = dynamic, std::size_t Columns = dynamic, Order Storage = Order::by_rows>
class Matrix {
 public:
  static constexpr bool IsRowMajor = Storage == Order::by_rows;  // Under the name that Eigen has for it.

  [[nodiscard]] constexpr std::size_t rows() const { return rows_.value; }
  [[nodiscard]] constexpr std::size_t cols() const { return columns_.value; }

  template <std::integral I, std::integral J> constexpr T& operator()(I row, J column) {
    return entries_[offset(row, column)];
  }
  template <std::integral I, std::integral J> constexpr const T& operator()(I row, J column) const {
    return entries_[offset(row, column)];
  }

  [[nodiscard]] constexpr T* data() { return entries_.data(); }
  [[nodiscard]] constexpr const T* data() const { return entries_.data(); }

  /// The entries are unspecified afterwards.
  constexpr void resize(std::size_t rows, std::size_t columns) {
    if ((Rows != dynamic && rows != Rows) || (Columns != dynamic && columns != Columns)) {
      detail::fail<std::invalid_argument>("a matrix with a fixed size cannot become ", rows, " by ", columns);
    }
    detail::resize(entries_, rows * columns);
    if constexpr (Rows == dynamic) rows_.value = rows;
    if constexpr (Columns == dynamic) columns_.value = columns;
  }

  friend constexpr bool operator==(const Matrix& a, const Matrix& b) {
    return a.rows() == b.rows() && a.cols() == b.cols() && a.entries_ == b.entries_;
  }

 private:
  template <class I, class J> [[nodiscard]] constexpr std::size_t offset(I row, J column) const {
    detail::check_entry(row, column, rows(), cols());
    const auto i = static_cast<std::size_t>(row);
    const auto j = static_cast<std::size_t>(column);
    return IsRowMajor ? i * cols() + j : j * rows() + i;
  }

  Vector<T, detail::times(Rows, Columns)> entries_;
  [[no_unique_address]] detail::Size<Rows, 0> rows_;
  [[no_unique_address]] detail::Size<Columns, 1> columns_;
};

}  // namespace fluxion
