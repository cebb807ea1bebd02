// The rows or columns of a sparse pattern, and their colouring.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "fluxion/core/errors.hpp"

namespace fluxion::FLUXION_DETAIL {

// Lists laid end to end: list i is entries[starts[i]] up to entries[starts[i + 1]].
struct Lists {
  std::vector<int> starts{0};
  std::vector<int> entries;

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
  [[nodiscard]] std::size_t start(std::size_t i) const { return static_cast<std::size_t>(starts[i]); }
  [[nodiscard]] std::size_t entry(std::size_t k) const { return static_cast<std::size_t>(entries[k]); }

  static int checked(std::size_t count) {
    if (count > 0x7fffffff)
      fail<std::length_error>("a sparse matrix is limited to 2^31 rows, columns and entries, not ", count);
    return static_cast<int>(count);
  }

  void end_list() { starts.push_back(checked(entries.size())); }

  // For each of `count` values, the lists that hold it, in order.
  [[nodiscard]] Lists transposed(std::size_t count) const {
    Lists result{std::vector<int>(count + 2), std::vector<int>(entries.size())};
    for (std::size_t k = 0; k < entries.size(); ++k) ++result.starts[entry(k) + 2];
    std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
    for (std::size_t i = 0; i < size(); ++i) {
      for (std::size_t k = start(i); k < start(i + 1); ++k)
        result.entries[static_cast<std::size_t>(result.starts[entry(k) + 1]++)] = checked(i);
    }
    result.starts.pop_back();
    return result;
  }

  friend bool operator==(const Lists&, const Lists&) = default;
};

// The pattern, by columns, of `count` entries in any order, where entry(k) is a row and a column. An entry may be
// listed more than once. `places` gets the position of each.
template <class Entry>
Lists compressed(std::size_t rows, std::size_t columns, std::size_t count, const Entry& entry,
                 std::vector<int>& places) {
  Lists::checked(std::max({rows, columns, count}));
  // Transposing lists of one number each is a counting sort.
  Lists row_of{std::vector<int>(count + 1), std::vector<int>(count)};
  for (int k = 0; int& start : row_of.starts) start = k++;
  places.resize(count);
  for (std::size_t k = 0; k < count; ++k) {
    const auto [row, column] = entry(k);
    row_of.entries[k] = static_cast<int>(row);
    places[k] = static_cast<int>(column);
  }
  const Lists by_row = row_of.transposed(rows);

  Lists distinct;                        // By row.
  std::vector<int> latest(columns, -1);  // The last of those entries in each column.
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t l = by_row.start(i); l < by_row.start(i + 1); ++l) {
      int& place = places[by_row.entry(l)];
      int& last = latest[static_cast<std::size_t>(place)];
      if (last < distinct.starts.back())
        last = static_cast<int>(distinct.entries.size()), distinct.entries.push_back(place);
      place = last;
    }
    distinct.end_list();
  }
  Lists by_column = distinct.transposed(columns);
  std::vector<int> next = by_column.starts;
  for (int& column : distinct.entries) column = next[static_cast<std::size_t>(column)]++;
  for (int& place : places) place = distinct.entries[static_cast<std::size_t>(place)];
  return by_column;
}

// List by list, the entries of either. They are all below `count`.
inline Lists united(const Lists& a, const Lists& b, std::size_t count) {
  Lists both;
  std::vector<std::size_t> seen_in(count);  // The last list + 1 that had the entry.
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (const Lists* lists : {&a, &b}) {
      for (std::size_t k = lists->start(i); k < lists->start(i + 1); ++k) {
        if (std::exchange(seen_in[lists->entry(k)], i + 1) != i + 1) both.entries.push_back(lists->entries[k]);
      }
    }
    both.end_list();
  }
  return both;
}

// A list of one colour for each column: greedily, the lowest that no column in any of its rows has.
inline Lists colouring(const Lists& by_row, const Lists& by_column) {
  Lists colour_of;
  std::vector<std::size_t> barred_for;  // By colour, the last column + 1 that could not have it.
  for (std::size_t j = 0; j < by_column.size(); ++j) {
    for (std::size_t k = by_column.start(j); k < by_column.start(j + 1); ++k) {
      const std::size_t i = by_column.entry(k);
      for (std::size_t l = by_row.start(i); l < by_row.start(i + 1); ++l) {
        if (by_row.entry(l) < j) barred_for[colour_of.entry(by_row.entry(l))] = j + 1;
      }
    }
    std::size_t colour = 0;
    while (colour < barred_for.size() && barred_for[colour] == j + 1) ++colour;
    if (colour == barred_for.size()) barred_for.push_back(0);
    colour_of.entries.push_back(static_cast<int>(colour));
    colour_of.end_list();
  }
  return colour_of;
}

}  // namespace fluxion::FLUXION_DETAIL
