// `sparse_jacobian`: columns that share no row share a direction.
#pragma once

#include "fluxion/numbers/marked.hpp"
#include "fluxion/numbers/selection.hpp"
#include "results.hpp"
#include "sparsity.hpp"

namespace fluxion {
namespace FLUXION_DETAIL {

// Calls visit(column, direction) for the columns of `count` colours from `first`.
template <class Visit>
void each_column(const SparsePattern& pattern, std::size_t first, std::size_t count, const Visit& visit) {
  const Lists& by_colour = SparseAccess::by_colour(pattern);
  if (count == by_colour.size()) {
    // In order of columns, which is the order of memory.
    const auto& colour_of = SparseAccess::colour_of(pattern);
    for (std::size_t j = 0; j < colour_of.size(); ++j) visit(j, static_cast<std::size_t>(colour_of[j]));
    return;
  }
  for (std::size_t k = 0; k < count; ++k) {
    for (std::size_t l = by_colour.start(first + k); l < by_colour.start(first + k + 1); ++l)
      visit(by_colour.entry(l), k);
  }
}

// Fills the entries of the pattern, a chunk of colours at a time.
template <class Result> struct AllColours {
  Result* result;
  bool* holds;  // If it is not null, marked duals check the pattern, and the job stops when this is cleared.

  [[nodiscard]] auto values() const { return values_of(result->value); }

  template <class X, Memory M, class F, class P> bool run(F& f, const P& x) const {
    using T = typename X::Primal;
    const SparseMatrix<T>& matrix = result->jacobian;
    const auto passes = [&](auto& inputs) {
      Agreement<T> agreement;
      for (std::size_t first = 0; first == 0 || first < matrix.colours(); first += X::directions) {
        if (first > 0)
          each_column(matrix, first - X::directions, X::directions,
                      [&](std::size_t j, std::size_t /*k*/) { at(inputs, j) = T(at(inputs, j).primal()); });
        const std::size_t count = std::min(X::directions, matrix.colours() - first);
        each_column(matrix, first, count, [&](std::size_t j, std::size_t k) { seed_column(at(inputs, j), j, k); });
        set_passed_pole(false);
        if constexpr (is_marked<X>) Algebra<X>::Tangents::forget_parts();
        if (!with_outputs<P>(f, inputs,
                             [&](const auto& outputs) { return collect<X>(outputs, first, count, agreement); })) {
          *holds = false;
          return false;
        }
      }
      agreement.close(length(x),
                      [&](std::size_t i, std::size_t j) { return T(matrix(i, j) * at(inputs, j).primal()); });
      return false;
    };
    return with_inputs<X, P, M>(length(x), [&](std::size_t i) { return as_input<X>(at(x, i)); }, passes);
  }

 private:
  template <class X> static constexpr bool is_marked = TracksBothSides<X>;

  template <class X> static auto& slopes(X& x) {
    if constexpr (is_marked<std::remove_const_t<X>>) {
      return Algebra<std::remove_const_t<X>>::tangents(x).values;
    } else {
      return Algebra<std::remove_const_t<X>>::tangents(x);
    }
  }

  template <class X> static void seed_column(X& input, [[maybe_unused]] std::size_t column, std::size_t direction) {
    slopes(input).set(direction, 1);
    if constexpr (is_marked<X>) Algebra<X>::tangents(input).marks[direction] = code_of(column);
  }

  // The pattern holds if each mark of an output is that of one of its entries.
  template <class X, class Outputs>
  bool collect(const Outputs& outputs, std::size_t first, std::size_t count,
               Agreement<typename X::Primal>& agreement) const {
    const std::size_t rows = result->jacobian.rows();
    if (holds != nullptr && first == 0 && length(outputs) != rows) return false;
    check_same_outputs(rows, length(outputs));
    const Lists& by_column = SparseAccess::by_column(result->jacobian);
    auto& entries = SparseAccess::values(result->jacobian);
    std::size_t unexplained = 0;
    each_column(result->jacobian, first, count, [&](std::size_t j, std::size_t direction) {
      [[maybe_unused]] const Mark code = code_of(j);
      for (std::size_t k = by_column.start(j); k < by_column.start(j + 1); ++k) {
        const X& y = as_output<X>(at(outputs, by_column.entry(k)));
        entries[k] = slopes(y)[direction];
        if constexpr (is_marked<X>) unexplained -= Algebra<X>::tangents(y).marks[direction] == code ? 1U : 0U;
      }
    });
    resize(result->value, rows);
    for (std::size_t i = 0; i < rows; ++i) {
      const X& y = as_output<X>(at(outputs, i));
      if (first == 0) result->value.data()[i] = y.primal();
      agreement.compare(i, result->value.data()[i], y.primal());
      if constexpr (is_marked<X>) {
        Mark marked = 0;
        for (const Mark mark : Algebra<X>::tangents(y).marks) marked += mark != 0 ? 1 : 0;
        unexplained += marked;
      }
    }
    return holds == nullptr || unexplained == 0;
  }
};

// A function of one dual type cannot carry marks, so NaN tangents carry them, a bit of one colour in each direction.
template <Concrete F, class P> bool pattern_holds(F& f, const P& x, const SparsePattern& pattern) {
  using X = ConcreteNumber<F>;
  const Lists& by_column = SparseAccess::by_column(pattern);
  std::vector<std::pair<std::size_t, Mark>> bits;  // Each colour, with the bits in which its columns' codes differ.
  for (std::size_t colour = 0; colour < pattern.colours(); ++colour) {
    Mark some = 0;
    Mark all = ~Mark{0};
    each_column(pattern, colour, 1, [&](std::size_t j, std::size_t /*k*/) { some |= code_of(j), all &= code_of(j); });
    for (Mark rest = some == all ? std::bit_floor(all) : some ^ all; rest != 0; rest &= rest - 1)
      bits.emplace_back(colour, rest & ~(rest - 1));
  }

  const Claim<X> claim;
  const Unnoted<X> unnoted;
  bool holds = true;
  for (std::size_t first = 0; holds && first < bits.size(); first += X::directions) {
    const auto each_seeded = [&](const auto& visit) {
      for (std::size_t k = 0; k < X::directions && first + k < bits.size(); ++k) {
        each_column(pattern, bits[first + k].first, 1, [&](std::size_t j, std::size_t /*direction*/) {
          if ((code_of(j) & bits[first + k].second) != 0) visit(j, k);
        });
      }
    };
    const auto check = [&](const auto& outputs) {
      if (length(outputs) != pattern.rows()) return false;
      std::size_t unexplained = 0;
      for (const auto& y : outputs)
        each_derivative(as_output<X>(y), [&](const auto& tangent) { unexplained += is_zero(tangent) ? 0U : 1U; });
      each_seeded([&](std::size_t j, std::size_t k) {
        for (std::size_t l = by_column.start(j); l < by_column.start(j + 1); ++l)
          unexplained -= is_zero(as_output<X>(at(outputs, by_column.entry(l))).tangent(k)) ? 0U : 1U;
      });
      return unexplained == 0;
    };
    holds = with_inputs<X, P, Memory::fresh>(
        length(x), [&](std::size_t i) { return as_input<X>(at(x, i)); },
        [&](auto& inputs) {
          each_seeded([&](std::size_t j, std::size_t k) {
            at(inputs, j).set_tangent(k, std::numeric_limits<Scalar<X>>::quiet_NaN());
          });
          return with_outputs<P>(f, inputs, check);
        });
  }
  return holds && !bits.empty();
}

template <class V, class T> struct ResultEntries<JacobianResult<V, SparseMatrix<T>>> {
  template <class Visit> static void each(JacobianResult<V, SparseMatrix<T>>& result, const Visit& visit) {
    each_in_vector(result.value, 0, true, visit);
    std::vector<T>& values = SparseAccess::values(result.jacobian);
    for (std::size_t k = 0; k < values.size(); ++k)
      visit(values[k], SparseAccess::by_column(result.jacobian).entry(k), 1);
  }
};

template <class F, class P> struct Sparse {
  using Driver = Forward<F, Common<Element<P>>, P, 8, false, MarkedDuals>;
  using Unchecked = Forward<F, Common<Element<P>>, P, 8, false>;
  using X = typename Unchecked::X;
  using T = typename Driver::Primal;
  using Result = SparseJacobianResult<T, typename Driver::Results::template Vector<T, dynamic>>;

  template <Memory M> static void fill(F& f, const P& x, Result& result, bool has_pattern) {
    if (length(x) > most_marked_inputs)
      fail<std::length_error>("a sparse Jacobian is limited to 2^27 inputs, not ", length(x));
    if (M == Memory::kept && is_part_of(x, result)) return fill_apart<M>(f, saved<P, T>(x), result, has_pattern);
    fill_apart<M>(f, x, result, has_pattern);
  }

 private:
  template <Memory M, class Point> static void fill_apart(F& f, const Point& x, Result& result, bool has_pattern) {
    SparseAccess::note_unchanged(result.jacobian);
    if constexpr (Concrete<F>) Watch<X>::forget_foreign();
    const Watch<X> watch;
    attempt<M>(f, x, result, has_pattern);
    if (watch.saw_any()) [[unlikely]]
      mend_and_grow<M>(f, saved<P, T>(x), result, watch.sighting());
  }

  template <Memory M, class Point> static void attempt(F& f, const Point& x, Result& result, bool has_pattern) {
    bool holds = has_pattern && SparseAccess::colour_of(result.jacobian).size() == length(x);
    if constexpr (Concrete<F>) holds = holds && pattern_holds(f, x, result.jacobian);
    if (holds) Driver::template run<M, Mending::by_caller>(AllColours<Result>{&result, &holds}, f, x);
    if (holds) return;
    SparseAccess::grow(result.jacobian, detect<T>(f, x), length(x));
    Unchecked::template run<M, Mending::by_caller>(AllColours<Result>{&result, nullptr}, f, x);
  }

  // A shortcut can hide an entry from the pattern. If a sample finds one, the pattern grows and the search starts anew.
  template <Memory M>
  static void mend_and_grow(F& f, const SavedPoint<P, T>& x, Result& result, const Sighting& first) {
    for (std::optional<SparsePattern> wider;; wider.reset()) {
      mend<X, 1>(f, x, result, first, every_input, [&](const SavedPoint<P, T>& point, Result& beside) {
        if (wider) {
          beside = {};
          return;
        }
        attempt<M>(f, point, beside, true);
        const SparseMatrix<T>& found = beside.jacobian;
        if (found.rows() == result.jacobian.rows() && found.nonzeros() > result.jacobian.nonzeros()) wider = found;
      });
      if (!wider) return;
      SparseAccess::grow(result.jacobian, SparseAccess::by_column(*wider).transposed(wider->rows()), x.size());
      Unchecked::template run<M, Mending::by_caller>(AllColours<Result>{&result, nullptr}, f, x);
    }
  }
};

}  // namespace FLUXION_DETAIL

/// The value and Jacobian of f at x, in time and memory that follow the number of non-zeros.
template <class F, Point P> [[nodiscard]] auto sparse_jacobian(F&& f, const P& x) {
  typename detail::Sparse<F, P>::Result result;
  detail::Sparse<F, P>::template fill<detail::Memory::fresh>(f, x, result, false);
  return result;
}

/// Refills an earlier result, whose pattern only grows.
template <class F, Point P, class V, class T>
SparseJacobianResult<T, V>& sparse_jacobian(F&& f, const P& x, SparseJacobianResult<T, V>& earlier) {
  detail::Sparse<F, P>::template fill<detail::Memory::kept>(f, x, earlier, true);
  return earlier;
}

/// Starts from a known pattern, and adds any entry that is missing from it.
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
[[nodiscard]] auto sparse_jacobian(F&& f, const P& x, const SparseJacobianResult<T, V>& earlier) {
  auto result = earlier;
  sparse_jacobian(f, x, result);
  return result;
}

}  // namespace fluxion
