// `hessian` and `hvp`: second derivatives.
#pragma once

#include "derivative.hpp"
#include "fluxion/numbers/second_order.hpp"
#include "jacobian.hpp"

namespace fluxion {
namespace FLUXION_DETAIL {

template <class T, std::size_t N, class Tag> using SecondOrders = SecondOrder<T, N, Tag>;

template <class Result> struct AllPairs {
  Result* result;

  [[nodiscard]] auto values() const { return values_of(result->value); }
  [[nodiscard]] static bool moves(std::size_t /*input*/) { return true; }
  [[nodiscard]] AllPairs repeatable() const { return *this; }

  template <class X, Memory M, class F, class P> FLUXION_CONDUIT bool run(F& f, const P& x) const {
    constexpr std::size_t width = X::directions;
    const std::size_t size = length(x);

    // Direction k stands for input(k).
    const auto pass = [&](const auto& inputs, std::size_t count, const auto& input) FLUXION_CONDUIT_LAMBDA {
      const auto output = call<P>(f, inputs);
      const X& y = as_output<X>(output);
      resize(result->gradient, size);
      resize(result->hessian, size, size);
      const auto hessian = strided(result->hessian);
      result->value = y.primal();
      FLUXION_UNROLL
      for (std::size_t k = 0; k < count; ++k) {
        result->gradient.data()[input(k)] = y.tangent(k);
        FLUXION_UNROLL
        for (std::size_t l = 0; l <= k; ++l)
          hessian(input(k), input(l)) = hessian(input(l), input(k)) = y.curvature(k, l);
      }
      if constexpr (Algebra<X>::optimistic) return nan_bits(Algebra<X>::total(y));
      return false;
    };

    if constexpr (Kind<P>::extent <= width) {
      return with_inputs<X, P, M>(
          size, [&](std::size_t i) FLUXION_CONDUIT_LAMBDA { return X::variable(as_input<X>(at(x, i)).primal(), i); },
          [&](const auto& inputs)
              FLUXION_CONDUIT_LAMBDA { return pass(inputs, size, [](std::size_t k) { return k; }); });
    } else {
      static_assert(width > 1, "fluxion: a Hessian of several inputs needs a number with at least two directions");
      // Each pass takes two groups of inputs, so that every pair meets in one.
      const auto passes = [&](auto& inputs) {
        Agreement<typename X::Primal> agreement;
        typename X::Primal value{};
        const std::size_t group = width / 2;
        for (std::size_t second = group; second == group || second < size; second += group) {
          for (std::size_t first = 0; first < second; first += group) {
            const auto input = [&](std::size_t k) { return k < group ? first + k : second + k - group; };
            std::size_t count = 0;
            for (; count < 2 * group && input(count) < size; ++count) at(inputs, input(count)).set_tangent(count, 1);
            pass(inputs, count, input);
            if (second == group) value = result->value;
            agreement.compare(0, value, result->value);
            for (std::size_t k = 0; k < count; ++k) at(inputs, input(k)).set_tangent(k, 0);
          }
        }
        agreement.close(size, [&](std::size_t /*i*/, std::size_t j) {
          return decltype(value)(result->gradient.data()[j] * at(inputs, j).primal());
        });
        return false;
      };
      return with_inputs<X, P, M>(size, [&](std::size_t i) { return as_input<X>(at(x, i)); }, passes);
    }
  }
};

// With more inputs than these, second derivatives are faster on the tape.
inline constexpr std::size_t most_pairs_forward = 8;

// A function template that asks for SecondOrder by name keeps getting that.
template <std::size_t Width, class F, class P> consteval bool takes_second_order_tape() {
  if constexpr (may_use_tape<Width, F, P>) return is_callable<P, F, Holder<TapedFor<F, P, 2>, P>>();
  return false;
}

template <std::size_t Width, class F, class P> struct SecondDerivatives {
  static constexpr std::size_t extent = Kind<P>::extent;
  static constexpr bool taped = extent > most_pairs_forward&& takes_second_order_tape<Width, F, P>();
  static constexpr std::size_t usual = extent <= 16 && !Number<Element<P>> ? 16 : 8;
  static constexpr std::size_t widest = Width != automatic ? Width : usual;
  static constexpr std::size_t width = extent <= widest ? balanced(extent, widest) : widest;

  using Driver = Forward<F, Common<Element<P>>, P, width, extent <= width && !taped, SecondOrders, 2>;
  static_assert(Real<typename Driver::Output>, "fluxion: hessian needs a function that returns one number");
  using T = typename Driver::Primal;
  using Result = HessianResult<T, typename Driver::Results::template Vector<T, extent>,
                               typename Driver::Results::template Matrix<T, extent, extent>>;

  template <Memory M> FLUXION_CONDUIT static void fill(F& f, const P& x, Result& result) {
    check_dense_size("Hessian", length(x), length(x), "sparse_hessian, or hvp");
    if constexpr (taped) {
      if (length(x) > most_pairs_forward) return on_tape<M>(f, x, result);
    }
    if constexpr (!taped || extent == dynamic) Driver::template run<M>(AllPairs<Result>{&result}, f, x);
  }

 private:
  template <Memory M> static void on_tape(F& f, const P& x, Result& result) {
    const auto sweep = [](const TapeSweeps<2>& sweeps, const TapedOutputs<T>& outputs, Result& into) {
      into.value = outputs.values[0];
      resize(into.gradient, sweeps.inputs());
      resize(into.hessian, sweeps.inputs(), sweeps.inputs());
      return sweep_hessian(sweeps, outputs.places[0], into.gradient.data(), strided(into.hessian));
    };
    const auto forward = [&](Fallback /*reason*/, const auto& point, const auto& /*checksum*/, Result& into) {
      Driver::template run<M, Mending::by_caller>(AllPairs<Result>{&into}, f, point);
    };
    run_on_tape<2, M, typename Driver::X>(f, x, result, sweep, forward);
  }
};

// The value of f, and its slope along v.
template <class F, class V> struct SlopeAlong {
  F* f;
  const V* v;

  template <class P> auto operator()(const P& point) const {
    // `jvp` mends all orders at a special point. Unless a third driver is about, no other needs to hear of it.
    using X = Element<P>;
    [[maybe_unused]] const std::conditional_t<Plain<typename X::Primal>, Unnoted<X>, Flat> unnoted{};
    const auto [value, slope] = jvp(*f, point, *v);
    static_assert(Real<std::remove_const_t<decltype(value)>>, "fluxion: hvp needs a function that returns one number");
    return std::array{value, slope};
  }
};

// The Hessian times v in forward mode, as the Jacobian of those two.
template <std::size_t Width, class F, class P, class V, class Result>
void forward_hvp(F& f, const P& x, const V& v, Result& result) {
  const auto both = jacobian<Width>(SlopeAlong<F, V>{&f, &v}, x);
  const auto rows = strided(both.jacobian);
  result.value = both.value[0];
  for (std::size_t j = 0; j < length(x); ++j) {
    result.gradient.data()[j] = rows(0, j);
    result.product.data()[j] = rows(1, j);
  }
}

template <class F, class P, class V, class T, class Products>
void hvp_on_tape(F& f, const P& x, const V& v, HvpResult<T, Products>& result) {
  const auto sweep = [&](const TapeSweeps<2>& sweeps, const TapedOutputs<T>& outputs, auto& into) {
    into.value = outputs.values[0];
    const auto direction = [&](std::size_t j) { return static_cast<T>(at(v, j)); };
    return sweep_hvp(sweeps, outputs.places[0], direction, into.gradient.data(), into.product.data());
  };
  const auto forward = [&](Fallback /*reason*/, const auto& point, const auto& /*checksum*/, auto& into) {
    forward_hvp<medium_directions>(f, point, v, into);
  };
  // The numbers that f gets in forward mode, so that it is not compiled once more.
  using Outer = typename Chunked<medium_directions, SlopeAlong<F, V>, P>::X;
  run_on_tape<2, Memory::fresh, typename NumberFor<F, Outer, 1>::type>(f, x, result, sweep, forward);
}

}  // namespace FLUXION_DETAIL

namespace drivers {

/// The value, gradient and Hessian of f at x, with at most `Width` directions in a pass.
template <std::size_t Width = automatic, class F, Point P> [[nodiscard]] auto hessian(F&& f, const P& x) {
  using Job = detail::SecondDerivatives<Width, F, P>;
  typename Job::Result result;
  Job::template fill<detail::Memory::fresh>(f, x, result);
  return result;
}

template <std::size_t Width = automatic, class F, Real First, Real... Rest>
[[nodiscard]] auto hessian(F&& f, const First& first, const Rest&... rest) {
  return hessian<Width>(f, detail::scalars(first, rest...));
}

/// Refills an earlier result.
template <std::size_t Width = automatic, class F, Point P, class T, class V, class M>
HessianResult<T, V, M>& hessian(F&& f, const P& x, HessianResult<T, V, M>& earlier) {
  detail::SecondDerivatives<Width, F, P>::template fill<detail::Memory::kept>(f, x, earlier);
  return earlier;
}

/// The Hessian times v, for a small multiple of the cost of the value.
template <std::size_t Width = automatic, class F, Point P, Point V>
[[nodiscard]] auto hvp(F&& f, const P& x, const V& v) {
  using namespace detail;
  using T = Common<Element<P>>;
  check_direction_size(length(x), length(v));
  HvpResult<T, typename Kind<P>::Results::template Vector<T, Kind<P>::extent>> result;
  resize(result.gradient, length(x));
  resize(result.product, length(x));
  if constexpr (Kind<P>::extent > most_pairs_forward && Plain<Element<V>> && takes_second_order_tape<Width, F, P>()) {
    length(x) > most_pairs_forward ? hvp_on_tape(f, x, v, result) : forward_hvp<medium_directions>(f, x, v, result);
  } else {
    forward_hvp<Width>(f, x, v, result);
  }
  return result;
}

}  // namespace drivers
}  // namespace fluxion
