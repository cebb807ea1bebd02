// `derivative` and `jvp`: one direction, in one pass.
#pragma once

#include "forward.hpp"
#include "results.hpp"

namespace fluxion {
namespace FLUXION_DETAIL {

inline void check_direction_size(std::size_t point, std::size_t direction) {
  if (point != direction)
    fail<std::invalid_argument>("the point has ", point, " entries but the direction has ", direction);
}

// `direction` points to the direction, or holds it. `rescued` has it as it was before the result was filled.
template <class Result, class Direction, class Saved> struct OneDirection {
  Result* result;
  Direction direction;
  [[no_unique_address]] std::conditional_t<std::is_void_v<Saved>, Flat, const Saved*> rescued{};

  [[nodiscard]] auto values() const { return values_of(result->value); }
  [[nodiscard]] bool moves(std::size_t j) const { return !every_part_is_zero(at(*direction, j)); }

  [[nodiscard]] auto repeatable() const {
    if constexpr (std::is_void_v<Saved>) {
      return *this;
    } else {
      auto copy = std::make_shared<const decltype(rescued->get(*direction))>(rescued->get(*direction));
      return OneDirection<Result, decltype(copy), void>{result, std::move(copy)};
    }
  }

  template <class X, Memory M, class F, class P> FLUXION_CONDUIT bool run(F& f, const P& x) const {
    const auto seeded = [&](std::size_t i) FLUXION_CONDUIT_LAMBDA {
      X input = as_input<X>(at(x, i));
      input.set_tangent(0, as_input<X>(at(*direction, i)).primal());
      return input;
    };
    const auto collect = [&](const auto& outputs) FLUXION_CONDUIT_LAMBDA {
      resize(result->value, length(outputs));
      resize(result->derivative, length(outputs));
      return each_output<X>(outputs, [&](std::size_t i, const X& y) FLUXION_CONDUIT_LAMBDA {
        entries(result->value)[i] = y.primal();
        entries(result->derivative)[i] = y.tangent(0);
      });
    };
    return with_inputs<X, P, M>(length(x), seeded, [&](const auto& inputs) FLUXION_CONDUIT_LAMBDA {
      return with_outputs<P>(f, inputs, collect);
    });
  }
};

template <class F, class P, class Direction> struct Directional {
  using Driver = Forward<F, Common<Element<P>, Element<Direction>>, P, 1, true>;
  using T = typename Driver::Primal;
  using Outputs = typename Driver::Results::template Vector<T, Kind<typename Driver::Output>::extent>;
  using Result = DerivativeResult<std::conditional_t<Real<typename Driver::Output>, T, Outputs>>;

  template <Memory M> FLUXION_CONDUIT static void fill(F& f, const P& x, const Direction& v, Result& result) {
    check_direction_size(length(x), length(v));
    if constexpr (Driver::optimistic || M == Memory::fresh) {
      const auto& direction = preserved<M, Kind<P>::extent>(v);
      Driver::template run<M>(OneDirection<Result, decltype(&direction), void>{&result, &direction}, f, x);
    } else {
      const Rescued<M, Direction, T> rescued(v, result);
      Driver::template run<M>(OneDirection<Result, const Direction*, decltype(rescued)>{&result, &v, &rescued}, f, x);
    }
  }
};

}  // namespace FLUXION_DETAIL

namespace drivers {

/// The value of f at x, and its derivative along v: the Jacobian times v, without the Jacobian.
template <class F, Point P, Point V> [[nodiscard]] auto jvp(F&& f, const P& x, const V& v) {
  using Job = detail::Directional<F, P, V>;
  typename Job::Result result;
  Job::template fill<detail::Memory::fresh>(f, x, v, result);
  return result;
}

/// Refills an earlier result.
template <class F, Point P, Point V, class Outputs>
DerivativeResult<Outputs>& jvp(F&& f, const P& x, const V& v, DerivativeResult<Outputs>& earlier) {
  detail::Directional<F, P, V>::template fill<detail::Memory::kept>(f, x, v, earlier);
  return earlier;
}

template <class F, Real T, Real V> [[nodiscard]] auto jvp(F&& f, const T& x, const V& v) {
  return jvp(f, detail::scalars(x), std::array{static_cast<Common<T, V>>(v)});
}

/// The value and derivative of a function of one number. It may return a number or a vector.
template <class F, Real T> [[nodiscard]] auto derivative(F&& f, const T& x) { return jvp(f, x, 1); }

template <class F, Real T, class Outputs>
DerivativeResult<Outputs>& derivative(F&& f, const T& x, DerivativeResult<Outputs>& earlier) {
  return jvp(f, detail::scalars(x), std::array{Common<T>(1)}, earlier);
}

}  // namespace drivers
}  // namespace fluxion
