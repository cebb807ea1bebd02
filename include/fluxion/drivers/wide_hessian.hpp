// A Hessian of many inputs: a few columns in a pass, each as a wide dual whose directions are the rows.
#pragma once

#include "chunks.hpp"
#include "fluxion/numbers/collapsed.hpp"
#include "results.hpp"

namespace fluxion::detail {

template <Memory M, class T, class F, class P, class Result> void fill_wide_hessian(F& f, const P& x, Result& result) {
  using Column = typename Unbounded<F, T, automatic>::X;
  using Columns = Dual<Column, 8, Level<std::decay_t<F>>>;
  using X = Collapsed<T, 1, Columns>;
  const Claim<X> claim;
  const Pool::Audit audit;
  const std::size_t size = length(x);
  const auto passes = [&](auto& inputs) {
    resize(result.gradient, size);
    resize(result.hessian, size, size);
    const auto hessian = strided(result.hessian);
    const auto point = [&](std::size_t i) { return fluxion::primal(at(inputs, i)); };
    for (std::size_t top = 0, bottom = 0; top < size; top = bottom) {
      bottom = size - top < Column::directions ? size : top + Column::directions;
      for (std::size_t i = bottom; i-- > top;) at(inputs, i).nested = Column::variable(point(i), i - top);
      for (std::size_t left = 0; left < bottom; left += Columns::directions) {
        const std::size_t right = bottom - left < Columns::directions ? bottom : left + Columns::directions;
        for (std::size_t j = left; j < right; ++j) at(inputs, j).nested.set_tangent(j - left, 1);
        const X y = as_output<X>(call<P>(f, inputs));
        result.value = fluxion::primal(y);
        for (std::size_t j = left; j < right; ++j) {
          const Column column = y.nested.tangent(j - left);
          result.gradient.data()[j] = column.primal();
          for (std::size_t i = j < top ? top : j; i < bottom; ++i)
            hessian(i, j) = hessian(j, i) = column.tangent(i - top);
          at(inputs, j).nested.set_tangent(j - left, 0);
        }
      }
      for (std::size_t i = top; i < bottom; ++i) at(inputs, i) = point(i);
    }
  };
  with_inputs<X, P, M>(size, [&](std::size_t i) { return as_input<X>(at(x, i)); }, passes);
  audit.close();
}

}  // namespace fluxion::detail
