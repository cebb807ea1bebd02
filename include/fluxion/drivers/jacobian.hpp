// `gradient` and `jacobian`: every direction, by forward chunks or on the tape.
#pragma once

#include "chunks.hpp"
#include "reverse.hpp"

namespace fluxion {
namespace FLUXION_DETAIL {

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
  check_dense_size("Jacobian", rows, columns, "sparse_jacobian, or jvp");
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
  std::size_t begin = 0, end = dynamic;  // The columns to fill.
  bool leads = true;                     // Whether its first pass sizes the result and brings the value.

  [[nodiscard]] auto values() const { return values_of(result->value); }
  [[nodiscard]] static bool moves(std::size_t /*input*/) { return true; }
  [[nodiscard]] AllColumns repeatable() const { return *this; }

  template <class X, Memory M, class F, class P> FLUXION_CONDUIT bool run(F& f, const P& x) const {
    using T = typename X::Primal;
    constexpr std::size_t width = X::directions;
    const std::size_t size = length(x);
    Strided<T> matrix = entries_of(*result);
    std::size_t rows = leads ? 0 : rows_of(*result);

    const auto pass = [&](const auto& inputs, std::size_t first, std::size_t count, const auto& compare)
                          FLUXION_CONDUIT_LAMBDA {
                            return with_outputs<P>(f, inputs, [&](const auto& outputs) FLUXION_CONDUIT_LAMBDA {
                              const bool leading = most_entries<P> <= width || (leads && first == begin);
                              if (leading) {
                                rows = length(outputs);
                                prepare(*result, rows, size);
                                matrix = entries_of(*result);
                              }
                              check_same_outputs(rows, length(outputs));
                              if (!leading) compare(outputs);
                              return each_output<X>(outputs, [&](std::size_t i, const X& y) FLUXION_CONDUIT_LAMBDA {
                                if (leading) entries(result->value)[i] = y.primal();
                                if (count > 0)
                                  Algebra<X>::tangents(y).store(&matrix(i, first), count, matrix.column_step);
                              });
                            });
                          };

    if constexpr (most_entries<P> <= width) {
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
        return pass(inputs, 0, size, [](const auto& /*outputs*/) {});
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
    using T = typename X::Primal;
    Agreement<T> agreement;
    const auto compare = [&](const auto& outputs) FLUXION_CONDUIT_LAMBDA {
      agreement.compare_all(
          values(), [&](std::size_t i) FLUXION_CONDUIT_LAMBDA { return as_output<X>(at(outputs, i)).primal(); });
    };
    const std::size_t step = balanced(stop - begin, X::directions);
    for (std::size_t first = begin; first == 0 || first < stop; first += step) {
      const std::size_t left = stop - first;
      const std::size_t count = left < step ? left : step;
      for (std::size_t k = 0; k < count; ++k) seed(at(inputs, first + k), k);
      if (pass(inputs, first, count, compare)) return true;
      if (count == left) break;
      for (std::size_t j = first; j < first + count; ++j) at(inputs, j) = T(at(inputs, j).primal());
    }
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

// Forward mode for the columns in which the tape gave something that is not finite, a chunk at a time.
template <class Driver, Memory M, class F, class P, class Result>
void redo_columns(F& f, const P& x, Result& result, const Checksum<typename Driver::Primal>& checksum) {
  using X = typename Driver::X;
  const auto is_finite = [&](std::size_t j) {
    for (std::size_t i = 0; i < rows_of(result); ++i) {
      if (!finite_bits(entries_of(result)(i, j))) return false;
    }
    return true;
  };
  std::vector<std::size_t> starts;
  for (std::size_t j = 0; j < length(x); ++j) {
    if (!is_finite(j) && (starts.empty() || j >= starts.back() + X::directions)) starts.push_back(j);
  }
  // Where the value itself has no meaning, as after too long a step, its derivatives are not worth a pass for each
  // chunk.
  constexpr std::size_t most_in_vain = 128;
  if (starts.size() > most_in_vain && rows_of(result) == 1 && !finite_bits(entries(result.value)[0])) return;

  const Claim<X> claim;
  for (const std::size_t first : starts) {
    const AllColumns<Result> job{&result, first, first + X::directions, first == starts.front()};
    job.leads ? run_after<X, M>(checksum, job, f, x) : static_cast<void>(job.template run<X, M>(f, x));
  }
}

// in_chunks(driver) does the whole job in forward mode. fall_back(driver, point, result) does too, but mends nothing.
template <std::size_t Width, Memory M, class F, class P, class Result, class InChunks, class FallBack>
FLUXION_CONDUIT void fill_columns(F& f, const P& x, Result& result, const InChunks& in_chunks,
                                  const FallBack& fall_back) {
  const auto on_tape = [&]<class Driver>(Driver driver) {
    const auto sweep = [](const TapeSweeps<1>& sweeps, const auto& outputs, Result& into) {
      prepare(into, outputs.values.size(), sweeps.inputs());
      std::ranges::copy(outputs.values, entries(into.value));
      if (outputs.places.size() == 1) return sweep_gradient(sweeps, outputs.places[0], entries_of(into).data);
      return sweep_jacobian(sweeps, outputs.places, entries_of(into));
    };
    const auto forward = [&](Fallback reason, const auto& point, const auto& checksum, Result& into) {
      if (reason == Fallback::not_finite) return redo_columns<Driver, M>(f, point, into, *checksum);
      fall_back(driver, point, into);
    };
    run_on_tape<1, M, typename Driver::X>(f, x, result, sweep, forward);
  };
  with_mode<Width, F>(x, in_chunks, on_tape);
}

template <std::size_t Width, Memory M, class F, class P, class Result>
FLUXION_CONDUIT void fill_columns(F& f, const P& x, Result& result) {
  fill_columns<Width, M>(
      f, x, result,
      [&]<class Driver>(Driver /*driver*/)
          FLUXION_CONDUIT_LAMBDA { Driver::template run<M>(AllColumns<Result>{&result}, f, x); },
      [&]<class Driver>(Driver /*driver*/, const auto& point, Result& into) {
        Driver::template run<M, Mending::by_caller>(AllColumns<Result>{&into}, f, point);
      });
}

}  // namespace FLUXION_DETAIL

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
