#pragma once

#include <algorithm>

#include "fluxion/drivers/matrix.hpp"
#include "lists.hpp"

namespace fluxion {
namespace FLUXION_DETAIL {

struct SparseAccess;

}  // namespace FLUXION_DETAIL

/// Which entries of a matrix may be non-zero.
class SparsePattern {
 public:
  SparsePattern() = default;

  /// From (row, column) pairs in any order.
  SparsePattern(std::size_t rows, std::size_t columns, std::vector<std::pair<std::size_t, std::size_t>> entries) {
    detail::Lists::checked(std::max(rows, columns));
    std::ranges::sort(entries);
    entries.erase(std::ranges::unique(entries).begin(), entries.end());
    detail::Lists by_row;
    for (const auto& [row, column] : entries) {
      detail::check_entry(row, column, rows, columns);
      while (by_row.size() < row) by_row.end_list();
      by_row.entries.push_back(static_cast<int>(column));
    }
    while (by_row.size() < rows) by_row.end_list();
    assign(by_row, columns);
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t cols() const { return by_column_.size(); }
  [[nodiscard]] std::size_t nonzeros() const { return by_column_.entries.size(); }

  /// The number of directions that the Jacobian takes.
  [[nodiscard]] std::size_t colours() const { return by_colour_.size(); }

  /// Compressed by column, with the rows of each in order.
  [[nodiscard]] std::span<const int> column_starts() const { return by_column_.starts; }
  [[nodiscard]] std::span<const int> row_indices() const { return by_column_.entries; }

  template <std::integral I, std::integral J> [[nodiscard]] bool contains(I row, J column) const {
    return place(row, column) < nonzeros();
  }

 protected:
  // Where an entry is stored, or nonzeros().
  template <class I, class J> [[nodiscard]] std::size_t place(I row, J column) const {
    detail::check_entry(row, column, rows(), cols());
    const auto first = by_column_.entries.begin();
    const auto end = first + by_column_.starts[static_cast<std::size_t>(column) + 1];
    const auto found =
        std::lower_bound(first + by_column_.starts[static_cast<std::size_t>(column)], end, static_cast<int>(row));
    return found != end && *found == static_cast<int>(row) ? static_cast<std::size_t>(found - first) : nonzeros();
  }

 private:
  friend struct detail::SparseAccess;

  void assign(const detail::Lists& by_row, std::size_t columns) {
    detail::Lists by_column = by_row.transposed(columns);
    if (by_column != by_column_) {
      detail::Lists colours = detail::colouring(by_row, by_column);
      by_colour_ =
          colours.transposed(columns == 0 ? 0 : static_cast<std::size_t>(std::ranges::max(colours.entries)) + 1);
      colour_of_ = std::move(colours.entries);
    }
    by_column_ = std::move(by_column);
    rows_ = by_row.size();
  }

  std::size_t rows_ = 0;
  detail::Lists by_column_, by_colour_;
  std::vector<int> colour_of_;
};

template <Real T> class SparseMatrix : public SparsePattern {
 public:
  SparseMatrix() = default;
  explicit SparseMatrix(SparsePattern pattern) : SparsePattern(std::move(pattern)), values_(nonzeros()) {}

  template <std::integral I, std::integral J> T operator()(I row, J column) const {
    const std::size_t k = place(row, column);
    return k < values_.size() ? values_[k] : T(0);
  }

  /// In the order of `row_indices`.
  [[nodiscard]] std::span<const T> values() const { return values_; }

  /// Whether the call that filled it found a new pattern or added entries, so that a solver must analyse it again.
  [[nodiscard]] bool pattern_grew() const { return grew_; }

 private:
  friend struct detail::SparseAccess;

  std::vector<T> values_;
  bool grew_ = false;
};

struct detail::SparseAccess {
  static const Lists& by_column(const SparsePattern& pattern) { return pattern.by_column_; }
  static const Lists& by_colour(const SparsePattern& pattern) { return pattern.by_colour_; }
  static const std::vector<int>& colour_of(const SparsePattern& pattern) { return pattern.colour_of_; }
  template <class T> static std::vector<T>& values(SparseMatrix<T>& matrix) { return matrix.values_; }

  template <class T> static void note_unchanged(SparseMatrix<T>& matrix) { matrix.grew_ = false; }

  // Adds the entries `by_row` to the pattern. One of another shape is replaced.
  template <class T> static void grow(SparseMatrix<T>& matrix, Lists by_row, std::size_t columns) {
    const bool same_shape = matrix.rows() == by_row.size() && matrix.cols() == columns;
    const std::size_t before = matrix.nonzeros();
    if (same_shape) by_row = united(by_row, matrix.by_column_.transposed(matrix.rows()), columns);
    matrix.assign(by_row, columns);
    matrix.values_.resize(matrix.nonzeros());
    matrix.grew_ = !same_shape || matrix.nonzeros() > before;
  }
};

}  // namespace fluxion
