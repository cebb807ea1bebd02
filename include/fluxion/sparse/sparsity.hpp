// Finds a function's sparsity pattern.
#pragma once

#include "fluxion/drivers/jacobian.hpp"
#include "fluxion/numbers/dependence.hpp"
#include "fluxion/numbers/functions.hpp"
#include "sparse_matrix.hpp"

namespace fluxion::FLUXION_DETAIL {

// For each output, the inputs that it depends on.
template <class T, class F, class P> Lists detect(F& f, const P& x) {
  using X = Dependence<T, 1, Level<std::decay_t<F>>>;
  const Claim<X> claim;
  const Unnoted<X> unnoted;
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
  const Unnoted<X> unnoted;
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

}  // namespace fluxion::FLUXION_DETAIL
