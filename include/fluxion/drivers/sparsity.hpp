// Finds a function's sparsity pattern, and checks that one still holds.
#pragma once

#include "fluxion/numbers/dependence.hpp"
#include "fluxion/numbers/functions.hpp"
#include "jacobian.hpp"
#include "sparse_matrix.hpp"

namespace fluxion::detail {

// For each output, the inputs that it depends on.
template <class T, class F, class P> Lists detect(F& f, const P& x) {
  using X = Dependence<T, 1, Level<std::decay_t<F>>>;
  const Claim<X> claim;
  typename Algebra<X>::Detection detection(length(x));
  const auto input = [&](std::size_t i) { return X(static_cast<T>(at(x, i)), static_cast<IndexSets::Id>(i + 1)); };
  const auto collect = [&](const auto& outputs) {
    Lists by_row;
    by_row.starts.reserve(length(outputs) + 1);
    for (const auto& y : outputs) {
      detection.sets.each(as_output<X>(y).inputs(),
                          [&](IndexSets::Id j) { by_row.entries.push_back(static_cast<int>(j)); });
      by_row.end_list();
    }
    return by_row;
  };
  return with_inputs<X, P, Memory::fresh>(length(x), input,
                                          [&](const auto& inputs) { return with_outputs<P>(f, inputs, collect); });
}

// A function of one dual type takes no other. A NaN tangent reaches all that depends on it, but needs a direction.
template <class T, Concrete F, class P> Lists detect(F& f, const P& x) {
  using X = ConcreteNumber<F>;
  const Claim<X> claim;
  Lists by_column;
  std::size_t rows = 0;
  with_inputs<X, P, Memory::fresh>(
      length(x), [&](std::size_t i) { return as_input<X>(at(x, i)); },
      [&](auto& inputs) {
        for (std::size_t first = 0; first == 0 || first < length(x); first += X::directions) {
          const std::size_t count = std::min(X::directions, length(x) - first);
          for (std::size_t k = 0; k < count; ++k)
            at(inputs, first + k).set_tangent(k, std::numeric_limits<T>::quiet_NaN());
          with_outputs<P>(f, inputs, [&](const auto& outputs) {
            if (first > 0) check_same_outputs(rows, length(outputs));
            rows = length(outputs);
            for (std::size_t k = 0; k < count; ++k) {
              for (std::size_t i = 0; i < rows; ++i) {
                if (!is_zero(as_output<X>(at(outputs, i)).tangent(k))) by_column.entries.push_back(Lists::checked(i));
              }
              by_column.end_list();
            }
          });
          for (std::size_t k = 0; k < count; ++k) at(inputs, first + k).set_tangent(k, 0);
        }
      });
  return by_column.transposed(rows);
}

// Holds a pattern to account. The Jacobian times random weights, as one more direction, must be what the stored
// entries give; and a row must not move in a colour that has no entry in it.
template <class T> class PatternCheck {
  using S = Scalar<T>;

 public:
  bool holds = true;

  explicit PatternCheck(std::size_t rows) : rows_(rows) {}

  // From 1 to 2, scaled up for a large input, whose small derivative would otherwise hide among the others.
  static S weight(std::size_t j, const S& coordinate) {
    using std::abs;
    std::uint64_t bits = (j + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 31U) * 0xbf58476d1ce4e5b9U;
    const auto random = static_cast<S>(1 + static_cast<double>(static_cast<std::int64_t>(bits >> 12U)) * 0x1p-52);
    return abs(coordinate) > 1 ? S(random * abs(coordinate)) : random;
  }

  void count(std::size_t i, std::size_t direction, const T& entry, const S& weight) {
    using std::abs;
    const S term = fluxion::primal(entry) * weight;
    rows_[i].sum += term;
    rows_[i].size += abs(term);
    rows_[i].directions |= std::uint64_t{1} << direction % 64;
  }

  // The weights are in the direction after the `colours` of the last pass.
  template <class X> void close(std::size_t i, const X& y, std::size_t colours, bool last) {
    using std::abs;
    Row& row = rows_[i];
    for (std::size_t k = 0; k < colours; ++k) holds &= (row.directions >> k % 64 & 1U) != 0 || is_zero(y.tangent(k));
    row.directions = 0;
    if (last)
      holds &=
          abs(fluxion::primal(y.tangent(colours)) - row.sum) <= 32 * std::numeric_limits<S>::epsilon() * row.size &&
          all_finite(row.size);
  }

 private:
  struct Row {
    S sum{}, size{};
    std::uint64_t directions = 0;
  };
  std::vector<Row> rows_;
};

}  // namespace fluxion::detail
