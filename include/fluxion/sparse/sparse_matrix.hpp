#pragma once

#include <algorithm>
#include <memory>

#include "fluxion/drivers/matrix.hpp"
#include "lists.hpp"

namespace fluxion {
namespace FLUXION_DETAIL {

struct SparseAccess;

// What a matrix's pattern was made from, by which a refill knows that it need not be made again.
struct PatternSource {
  bool is_assembly = false;
};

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

  /// Whether it stores a lower triangle, which stands for the upper one too.
  [[nodiscard]] bool is_symmetric() const { return is_symmetric_; }

  /// The number of directions that `sparse_jacobian(f, x)` takes. Other calls need none.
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
    auto i = static_cast<int>(row);
    auto j = static_cast<int>(column);
    if (is_symmetric_ && i < j) std::swap(i, j);
    const auto first = by_column_.entries.begin();
    const auto end = first + by_column_.starts[static_cast<std::size_t>(j) + 1];
    const auto found = std::lower_bound(first + by_column_.starts[static_cast<std::size_t>(j)], end, i);
    return found != end && *found == i ? static_cast<std::size_t>(found - first) : nonzeros();
  }

 private:
  friend struct detail::SparseAccess;

  void assign(const detail::Lists& by_row, std::size_t columns) {
    detail::Lists by_column = by_row.transposed(columns);
    if (by_column != by_column_ || colour_of_.size() != columns) {
      detail::Lists colours = detail::colouring(by_row, by_column);
      by_colour_ =
          colours.transposed(columns == 0 ? 0 : static_cast<std::size_t>(std::ranges::max(colours.entries)) + 1);
      colour_of_ = std::move(colours.entries);
    }
    by_column_ = std::move(by_column);
    rows_ = by_row.size();
    is_symmetric_ = false;
  }

  std::size_t rows_ = 0;
  detail::Lists by_column_, by_colour_;
  std::vector<int> colour_of_;
  bool is_symmetric_ = false;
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
  std::shared_ptr<const detail::PatternSource> source_;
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
    matrix.source_ = nullptr;
  }

  template <class T> static const PatternSource* source(const SparseMatrix<T>& matrix) { return matrix.source_.get(); }

  // Replaces the pattern by one without colours.
  template <class T>
  static void adopt(SparseMatrix<T>& matrix, Lists by_column, std::size_t rows, bool symmetric,
                    std::shared_ptr<const PatternSource> source) {
    matrix.grew_ =
        matrix.grew_ || rows != matrix.rows_ || symmetric != matrix.is_symmetric_ || by_column != matrix.by_column_;
    static_cast<SparsePattern&>(matrix) = {};
    matrix.by_column_ = std::move(by_column);
    matrix.rows_ = rows;
    matrix.is_symmetric_ = symmetric;
    matrix.values_.resize(matrix.nonzeros());
    matrix.source_ = std::move(source);
  }

  // Adds a symmetric matrix's entries to the pattern. One of another shape is replaced.
  template <class T> static void include(SparseMatrix<T>& matrix, const SparseMatrix<T>& other) {
    const std::size_t n = other.rows();
    const bool same_shape = matrix.is_symmetric_ && matrix.rows() == n;
    if (same_shape && matrix.by_column_ == other.by_column_) return;
    adopt(matrix,
          same_shape ? united(matrix.by_column_, other.by_column_, n).transposed(n).transposed(n) : other.by_column_, n,
          true, nullptr);
  }

  // Returns false if `to` lacks an entry. Its other entries become 0.
  template <class T> static bool copy_values(const SparseMatrix<T>& from, SparseMatrix<T>& to) {
    std::ranges::fill(to.values_, T(0));
    for (std::size_t j = 0; j < from.cols(); ++j) {
      for (std::size_t k = from.by_column_.start(j); k < from.by_column_.start(j + 1); ++k) {
        const std::size_t place = to.place(from.by_column_.entry(k), j);
        if (place == to.nonzeros()) return false;
        to.values_[place] = from.values_[k];
      }
    }
    return true;
  }
};

}  // namespace fluxion
