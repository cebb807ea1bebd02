// Odeint has arrived at a time once the primals agree. If a full step lands there, it never takes the short last step
// that depends on that time. So before anyone sees the state, it is carried over what is left: a step of length 0 that
// has derivatives.
#pragma once

#include <boost/numeric/odeint/stepper/extrapolation_stepper.hpp>
#include <boost/numeric/odeint/util/copy.hpp>

#include "error_control.hpp"

namespace fluxion::FLUXION_DETAIL {

namespace odeint = boost::numeric::odeint;

template <class T> using Unwrapped = typename odeint::unwrap_reference<T>::type;

template <class Stepper>
concept FixedStepper = std::derived_from<typename Unwrapped<Stepper>::stepper_category, odeint::stepper_tag>;

template <class Stepper>
concept DenseOutputStepper =
    std::derived_from<typename Unwrapped<Stepper>::stepper_category, odeint::dense_output_stepper_tag>;

// Whether Odeint, going the way of `step`, stops at `time` because it is `end` within rounding.
template <Number Time> bool has_arrived(const Time& time, const Time& end, const Time& step) {
  const Time gap = end - time;
  const Time rounding = 4 * std::numeric_limits<Time>::epsilon();
  return !odeint::detail::less_with_sign(time, end, step) && gap * gap < rounding * rounding * (1 + end * end);
}

// The step between two times that agree within rounding. Where it can, it leaves every primal as it is.
template <Number Time> Time remaining(const Time& from, const Time& to) {
  if constexpr (has_planes<Time>) return variation(Time(to - from));
  return to - from;
}

// A method of order p is exact in the first p derivatives of a step of length 0.
template <class Time> inline constexpr int exact_order = std::max(4, Parts<Time>::order + Parts<Time>::order % 2);

template <class S> struct Extrapolation {
  using type = odeint::extrapolation_stepper<exact_order<typename S::time_type>, typename S::state_type,
                                             typename S::value_type, typename S::deriv_type, typename S::time_type>;
};
template <class S>
  requires requires {
    typename S::algebra_type;
    typename S::operations_type;
  }
struct Extrapolation<S> {
  using type = odeint::extrapolation_stepper<exact_order<typename S::time_type>, typename S::state_type,
                                             typename S::value_type, typename S::deriv_type, typename S::time_type,
                                             typename S::algebra_type, typename S::operations_type>;
};

template <class Stepper, class System, class State, class Time>
void exact_step(System system, State& state, const Time& time, const Time& step) {
  using Rate = typename Stepper::deriv_type;
  odeint::state_wrapper<Rate> rate;
  odeint::adjust_size_by_resizeability(rate, state, typename odeint::is_resizeable<Rate>::type());
  Unwrapped<System>& rates = system;
  rates(state, rate.m_v, time);
  // This stepper's `do_step` overwrites the state while it still needs it.
  typename Extrapolation<Stepper>::type().do_step_impl_io(system, state, rate.m_v, time, step);
}

// Carries a state from one time to another with the same primal.
template <class Stepper, class System, class State, Number Time>
void carry(Stepper& stepper, const System& system, State& state, const Time& from, const Time& to) {
  const Time gap = remaining(from, to);
  if (is_constant(gap)) return;

  if constexpr (!FixedStepper<Stepper>) {
    exact_step<Stepper>(system, state, from, gap);  // A controller would refuse a step of length 0.
  } else if constexpr (std::copy_constructible<Stepper>) {
    Stepper(stepper).do_step(system, state, from, gap);  // The step stays out of a multistep method's history.
  } else {
    stepper.do_step(system, state, from, gap);
  }

  // Some one-step methods keep the rate at the end of their last step, which is now out of date.
  constexpr bool keeps_rate = requires { stepper.is_initialized(), stepper.reset(); } && !requires { Stepper::steps; };
  if constexpr (keeps_rate) stepper.reset();
}

}  // namespace fluxion::FLUXION_DETAIL
