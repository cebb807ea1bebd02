// `sparse_jacobian`: columns that share no row share a direction.
#pragma once

#include "sparsity.hpp"

namespace fluxion {
namespace detail {

template <class Result> struct AllColours {
  Result* result;
  bool* doubtful;  // Whether the pattern is to be checked. It is cleared if the pattern holds.

  [[nodiscard]] auto values() const { return values_of(result->value); }

  template <class X, Memory M, class F, class P> bool run(F& f, const P& x) const {
    const auto passes = [&](auto& inputs) {
      constexpr std::size_t width = X::directions;
      const std::size_t colours = result->jacobian.colours();
      PatternCheck<typename X::Primal> check(*doubtful ? result->jacobian.rows() : 0);
      for (std::size_t first = 0; check.holds && (first == 0 || first < colours + (*doubtful ? 1 : 0));
           first += width) {
        const std::size_t count = std::min(width, colours - first);
        const bool weighted = *doubtful && count < width;
        each_column(first, count, [&](std::size_t j, std::size_t k) { at(inputs, j).set_tangent(k, 1); });
        for (std::size_t j = 0; weighted && j < length(x); ++j)
          at(inputs, j).set_tangent(count, check.weight(j, fluxion::primal(at(inputs, j))));
        with_outputs<P>(f, inputs, [&](const auto& outputs) { collect<X>(inputs, outputs, first, count, check); });
        if (count == width)
          each_column(first, count, [&](std::size_t j, std::size_t k) { at(inputs, j).set_tangent(k, 0); });
      }
      *doubtful = !check.holds;
      return false;
    };
    return with_inputs<X, P, M>(length(x), [&](std::size_t i) { return as_input<X>(at(x, i)); }, passes);
  }

 private:
  // Calls visit(column, direction) for `count` colours from `first`.
  template <class Visit> void each_column(std::size_t first, std::size_t count, const Visit& visit) const {
    const Lists& by_colour = SparseAccess::by_colour(result->jacobian);
    if (count == by_colour.size()) {
      // In order of columns, which is the order of memory.
      const auto& colour_of = SparseAccess::colour_of(result->jacobian);
      for (std::size_t j = 0; j < colour_of.size(); ++j) visit(j, static_cast<std::size_t>(colour_of[j]));
      return;
    }
    for (std::size_t k = 0; k < count; ++k) {
      for (std::size_t l = by_colour.start(first + k); l < by_colour.start(first + k + 1); ++l)
        visit(by_colour.entry(l), k);
    }
  }

  template <class X, class Inputs, class Outputs, class Check>
  void collect(const Inputs& inputs, const Outputs& outputs, std::size_t first, std::size_t count, Check& check) const {
    const std::size_t rows = result->jacobian.rows();
    check.holds = !*doubtful || length(outputs) == rows;
    if (!check.holds) return;
    check_same_outputs(rows, length(outputs));
    const Lists& by_column = SparseAccess::by_column(result->jacobian);
    auto& values = SparseAccess::values(result->jacobian);
    const bool checking = *doubtful;
    each_column(first, count, [&](std::size_t j, std::size_t direction) {
      const auto weight = Check::weight(j, fluxion::primal(at(inputs, j)));
      for (std::size_t k = by_column.start(j); k < by_column.start(j + 1); ++k) {
        values[k] = as_output<X>(at(outputs, by_column.entry(k))).tangent(direction);
        if (checking) check.count(by_column.entry(k), direction, values[k], weight);
      }
    });
    const bool last = count < X::directions;
    for (std::size_t i = 0; checking && i < rows; ++i) check.close(i, as_output<X>(at(outputs, i)), count, last);
    // The point may be the earlier value, which a repair would still need.
    if (!check.holds || (checking && !last)) return;
    resize(result->value, rows);
    for (std::size_t i = 0; i < rows; ++i) result->value.data()[i] = as_output<X>(at(outputs, i)).primal();
  }
};

template <class F, class P> struct Sparse {
  using Driver = Forward<F, Common<Element<P>>, P, 8, false>;
  using T = typename Driver::Primal;
  using Result = JacobianResult<typename Driver::Results::template Vector<T, dynamic>, SparseMatrix<T>>;

  template <Memory M> static void fill(F& f, const P& x, Result& result, bool has_pattern) {
    bool doubtful = true;
    const AllColours<Result> job{&result, &doubtful};
    // The check sees primals only, which is not enough inside another driver.
    if (has_pattern && Plain<T> && result.jacobian.cols() == length(x)) Driver::template run<M>(job, f, x);
    if (!doubtful) return;
    SparseAccess::assign(result.jacobian, detect<T>(f, x), length(x));
    doubtful = false;
    Driver::template run<M>(job, f, x);
  }
};

}  // namespace detail

/// The value and Jacobian of f at x, in time and memory that follow the number of non-zeros.
template <class F, Point P> [[nodiscard]] auto sparse_jacobian(F&& f, const P& x) {
  typename detail::Sparse<F, P>::Result result;
  detail::Sparse<F, P>::template fill<detail::Memory::fresh>(f, x, result, false);
  return result;
}

/// Refills an earlier result, with its pattern if that still holds.
template <class F, Point P, class V, class T>
JacobianResult<V, SparseMatrix<T>>& sparse_jacobian(F&& f, const P& x, JacobianResult<V, SparseMatrix<T>>& earlier) {
  detail::Sparse<F, P>::template fill<detail::Memory::kept>(f, x, earlier, true);
  return earlier;
}

/// Starts from a known pattern, and finds the true one if an entry is missing from it.
template <class F, Point P> [[nodiscard]] auto sparse_jacobian(F&& f, const P& x, SparsePattern pattern) {
  using Job = detail::Sparse<F, P>;
  if (pattern.cols() != detail::length(x))
    detail::fail<std::invalid_argument>("the pattern has ", pattern.cols(), " columns for ", detail::length(x),
                                        " inputs");
  typename Job::Result result{{}, SparseMatrix<typename Job::T>(std::move(pattern))};
  Job::template fill<detail::Memory::fresh>(f, x, result, true);
  return result;
}

/// Takes the pattern of an earlier result that cannot be refilled.
template <class F, Point P, class V, class T>
[[nodiscard]] auto sparse_jacobian(F&& f, const P& x, const JacobianResult<V, SparseMatrix<T>>& earlier) {
  auto result = earlier;
  sparse_jacobian(f, x, result);
  return result;
}

}  // namespace fluxion
