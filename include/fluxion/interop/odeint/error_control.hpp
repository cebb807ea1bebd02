// Error control that covers the derivatives of a state.
#pragma once

#include <algorithm>
#include <boost/numeric/odeint/algebra/algebra_dispatcher.hpp>
#include <boost/numeric/odeint/algebra/default_operations.hpp>
#include <boost/version.hpp>

#include "fluxion/fluxion.hpp"

static_assert(BOOST_VERSION >= 107400 && BOOST_VERSION < 200000, "fluxion: odeint.hpp is for Boost 1.74 and later 1.x");

// A state may be a single number.
template <fluxion::Number X> struct boost::numeric::odeint::algebra_dispatcher<X> {
  using algebra_type = vector_space_algebra;
};

namespace fluxion::FLUXION_DETAIL {

// Odeint's own operations, under a name that selects the error checker below.
struct OdeintDualOperations : boost::numeric::odeint::default_operations {};

template <class State>
  requires holds_numbers<State>
struct OdeintOperations<State> {
  using operations_type = OdeintDualOperations;
};

// Odeint's error norm, with each derivative as one more component of the state. It sees only primals by itself, and
// from an equilibrium would take steps far too long for the derivatives.
template <Real Value, class Algebra, class Operations> struct OdeintErrorChecker<Value, Algebra, Operations> {
  using value_type = Value;
  using algebra_type = Algebra;
  using operations_type = Operations;

  // NOLINTNEXTLINE(*-explicit-*): as Odeint's.
  OdeintErrorChecker(const Value& absolute = Value(1e-6), const Value& relative = Value(1e-6),
                     const Value& state_weight = Value(1), const Value& rate_weight = Value(1))
      : absolute_(primal(absolute)),
        per_state_(primal(relative) * primal(state_weight)),
        per_change_(primal(relative) * primal(rate_weight)) {}

  template <class State, class Rate, class Error, class Time>
  Value error(const State& x, const Rate& rate, Error& estimate, const Time& step) const {
    return worst(x, rate, estimate, static_cast<S>(primal(step)));
  }
  template <class State, class Rate, class Error, class Time>
  Value error(Algebra& /*algebra*/, const State& x, const Rate& rate, Error& estimate, const Time& step) const {
    return error(x, rate, estimate, step);
  }

 private:
  using S = Scalar<Value>;

  template <class State, class Rate, class Error>
  S worst(const State& x, const Rate& rate, const Error& estimate, const S& step) const {
    S largest = 0;
    const auto include = [&](const S& ratio) { largest = std::max(largest, ratio); };
    if constexpr (Real<State>) {
      using std::abs;
      for (std::size_t part = 0; part < Parts<State>::count; ++part) {
        const auto size = [&](const State& number) { return S(abs(Parts<State>::get(number, part))); };
        include(size(estimate) / (absolute_ + per_state_ * size(x) + per_change_ * abs(step) * size(rate)));
      }
    } else if constexpr (requires { x.reshaped(); }) {
      for (auto i = x.size(); i-- > 0;) include(worst(x(i), rate(i), estimate(i), step));
    } else if constexpr (requires { x.imag(); }) {
      include(worst(x.real(), rate.real(), estimate.real(), step));
      include(worst(x.imag(), rate.imag(), estimate.imag(), step));
    } else {
      for (std::size_t i = 0; i < length(x); ++i) include(worst(at(x, i), at(rate, i), at(estimate, i), step));
    }
    return largest;
  }

  S absolute_, per_state_, per_change_;
};

}  // namespace fluxion::FLUXION_DETAIL
