// `gradient` and `jacobian`: every direction, a chunk at a time.
#pragma once

#include "chunks.hpp"
#include "results.hpp"

namespace fluxion {
namespace detail {

template <class T, class V>
FLUXION_CONDUIT void prepare(GradientResult<T, V>& result, std::size_t /*rows*/, std::size_t columns) {
  resize(result.gradient, columns);
}
template <class T, class V> FLUXION_CONDUIT Strided<T> entries_of(GradientResult<T, V>& result) {
  return {result.gradient.data(), 0, 1};
}
template <class T, class V> std::size_t rows_of(const GradientResult<T, V>& /*result*/) { return 1; }

template <class V, class M>
FLUXION_CONDUIT void prepare(JacobianResult<V, M>& result, std::size_t rows, std::size_t columns) {
  resize(result.value, rows);
  resize(result.jacobian, rows, columns);
}
template <class V, class M> FLUXION_CONDUIT auto entries_of(JacobianResult<V, M>& result) {
  return strided(result.jacobian);
}
template <class V, class M> std::size_t rows_of(const JacobianResult<V, M>& result) { return length(result.value); }

// Whole blocks where that is cheap: a vector load would have to wait for the store of a single tangent.
template <class X> FLUXION_CONDUIT void seed(X& constant, std::size_t direction) {
  if constexpr (Algebra<X>::optimistic) {
    static constexpr auto units = []<std::size_t... I>(std::index_sequence<I...> /*indices*/) {
      return std::array{X::variable(-0.0, I)...};
    }(std::make_index_sequence<X::directions>{});
    constant = units[direction] + constant.primal();
  } else {
    constant.set_tangent(direction, typename X::Primal(1));
  }
}

template <class Result> struct AllColumns {
  Result* result;
  std::size_t begin = 0, end = dynamic;  // The columns to fill. Column 0 brings the value and sizes the result.

  [[nodiscard]] auto values() const { return values_of(result->value); }

  template <class X, Memory M, class F, class P> FLUXION_CONDUIT bool run(F& f, const P& x) const {
    using T = typename X::Primal;
    constexpr std::size_t width = X::directions;
    const std::size_t size = length(x);
    Strided<T> matrix = entries_of(*result);
    std::size_t rows = begin == 0 ? 0 : rows_of(*result);

    const auto pass = [&](const auto& inputs, std::size_t first, std::size_t count, const auto& compare)
                          FLUXION_CONDUIT_LAMBDA {
                            return with_outputs<P>(f, inputs, [&](const auto& outputs) FLUXION_CONDUIT_LAMBDA {
                              if (first == 0) {
                                rows = length(outputs);
                                prepare(*result, rows, size);
                                matrix = entries_of(*result);
                              }
                              check_same_outputs(rows, length(outputs));
                              return each_output<X>(outputs, [&](std::size_t i, const X& y) FLUXION_CONDUIT_LAMBDA {
                                if (first == 0) {
                                  entries(result->value)[i] = y.primal();
                                } else {
                                  compare(i, y.primal());
                                }
                                if (count > 0)
                                  Algebra<X>::tangents(y).store(&matrix(i, first), count, matrix.column_step);
                              });
                            });
                          };

    if constexpr (most_entries<P> <= width && !Algebra<X>::wide) {
      const auto seeded = [&](std::size_t i) FLUXION_CONDUIT_LAMBDA {
        if constexpr (is_small<P>) {
          return X::variable(as_input<X>(at(x, i)).primal(), i);
        } else {
          X input = as_input<X>(at(x, i));
          seed(input, i);
          return input;
        }
      };
      return with_inputs<X, P, M>(size, seeded, [&](const auto& inputs) FLUXION_CONDUIT_LAMBDA {
        return pass(inputs, 0, size, [](std::size_t /*i*/, const T& /*value*/) {});
      });
    } else {
      return with_inputs<X, P, M>(
          size, [&](std::size_t i) { return as_input<X>(at(x, i)); },
          [&](auto& inputs) { return passes<X>(inputs, size < end ? size : end, pass); });
    }
  }

 private:
  // Only the chunk's own seeds are touched, so that a pass costs nothing for the inputs that it leaves alone.
  template <class X, class Inputs, class Pass> bool passes(Inputs& inputs, std::size_t stop, const Pass& pass) const {
    [[maybe_unused]] const Pool::Audit audit;
    using T = typename X::Primal;
    Agreement<T> agreement;
    const auto compare = [&](std::size_t i, const T& value)
                             FLUXION_CONDUIT_LAMBDA { agreement.compare(i, entries(result->value)[i], value); };
    const std::size_t step = balanced(stop - begin, X::directions);
    for (std::size_t first = begin; first == 0 || first < stop; first += step) {
      const std::size_t left = stop - first;
      const std::size_t count = left < step ? left : step;
      for (std::size_t k = count; k-- > 0;) seed(at(inputs, first + k), k);  // The longest buffer first.
      if (pass(inputs, first, count, compare)) return true;
      if (count == left && !Algebra<X>::wide) break;
      for (std::size_t j = first; j < first + count; ++j) at(inputs, j) = T(at(inputs, j).primal());
    }
    if constexpr (Algebra<X>::wide) audit.close();
    agreement.close(stop - begin, [&](std::size_t i, std::size_t j) {
      return T(entries_of(*result)(i, begin + j) * at(inputs, begin + j).primal());
    });
    return false;
  }
};

template <class Driver, class P> struct GradientOf {
  static_assert(Real<typename Driver::Output>,
                "fluxion: gradient needs a function that returns one number. For several, use jacobian");
  using T = typename Driver::Primal;
  using type = GradientResult<T, typename Driver::Results::template Vector<T, Kind<P>::extent>>;
};

template <class Driver, class P> struct JacobianOf {
  using T = typename Driver::Primal;
  static constexpr std::size_t rows = Kind<typename Driver::Output>::extent;
  using type = JacobianResult<typename Driver::Results::template Vector<T, rows>,
                              typename Driver::Results::template Matrix<T, rows, Kind<P>::extent>>;
};

template <std::size_t Width, class F, class P> using GradientFor = typename GradientOf<Chunked<Width, F, P>, P>::type;
template <std::size_t Width, class F, class P> using JacobianFor = typename JacobianOf<Chunked<Width, F, P>, P>::type;

template <std::size_t Width, Memory M, class F, class P, class Result>
FLUXION_CONDUIT void fill_columns(F& f, const P& x, Result& result) {
  with_chunks<Width, F>(x, [&]<class Driver>(Driver /*driver*/)
                               FLUXION_CONDUIT_LAMBDA { Driver::template run<M>(AllColumns<Result>{&result}, f, x); });
}

}  // namespace detail

namespace drivers {

/// The value and gradient of f at x, with at most `Width` directions in a pass.
template <std::size_t Width = automatic, class F, Point P> [[nodiscard]] auto gradient(F&& f, const P& x) {
  detail::GradientFor<Width, F, P> result;
  detail::fill_columns<Width, detail::Memory::fresh>(f, x, result);
  return result;
}

/// The same for a function of several scalar arguments.
template <std::size_t Width = automatic, class F, Real First, Real... Rest>
[[nodiscard]] auto gradient(F&& f, const First& first, const Rest&... rest) {
  return gradient<Width>(f, detail::scalars(first, rest...));
}

/// Refills an earlier result.
template <std::size_t Width = automatic, class F, Point P, class T, class V>
GradientResult<T, V>& gradient(F&& f, const P& x, GradientResult<T, V>& earlier) {
  static_assert(std::same_as<GradientResult<T, V>, detail::GradientFor<Width, F, P>>,
                "fluxion: refill a result of the same kind of call");
  detail::fill_columns<Width, detail::Memory::kept>(f, x, earlier);
  return earlier;
}

/// The value and Jacobian of f at x: entry (i, j) is the derivative of output i in input j.
template <std::size_t Width = automatic, class F, Point P> [[nodiscard]] auto jacobian(F&& f, const P& x) {
  detail::JacobianFor<Width, F, P> result;
  detail::fill_columns<Width, detail::Memory::fresh>(f, x, result);
  return result;
}

template <std::size_t Width = automatic, class F, Real First, Real... Rest>
[[nodiscard]] auto jacobian(F&& f, const First& first, const Rest&... rest) {
  return jacobian<Width>(f, detail::scalars(first, rest...));
}

template <std::size_t Width = automatic, class F, Point P, class V, class M>
JacobianResult<V, M>& jacobian(F&& f, const P& x, JacobianResult<V, M>& earlier) {
  static_assert(std::same_as<JacobianResult<V, M>, detail::JacobianFor<Width, F, P>>,
                "fluxion: refill a result of the same kind of call");
  detail::fill_columns<Width, detail::Memory::kept>(f, x, earlier);
  return earlier;
}

}  // namespace drivers
}  // namespace fluxion
