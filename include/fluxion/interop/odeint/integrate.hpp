// Odeint's integrate functions for a time that has derivatives. Each runs Odeint's own with another observer, so the
// steps and the observations are those of plain numbers.
#pragma once

#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/integrate/integrate_const.hpp>
#include <boost/numeric/odeint/integrate/integrate_n_steps.hpp>
#include <boost/numeric/odeint/integrate/integrate_times.hpp>
#include <functional>
#include <optional>

#include "arrival.hpp"

namespace fluxion::FLUXION_DETAIL {
namespace no_adl {

// An observer for which the overloads below stand aside.
template <class Observe> struct OurObserver : Observe {};

// A stepper that notes the time that it has reached.
template <class Stepper> struct Clocked {
  using state_type = typename Stepper::state_type;
  using value_type = typename Stepper::value_type;
  using deriv_type = typename Stepper::deriv_type;
  using time_type = typename Stepper::time_type;
  using stepper_category =
      std::conditional_t<FixedStepper<Stepper>, odeint::stepper_tag, odeint::controlled_stepper_tag>;

  Stepper* stepper;
  std::optional<time_type>* reached;

  template <class System, class State>
  void do_step(System system, State& state, const time_type& time, const time_type& step) {
    stepper->do_step(system, state, time, step);
    *reached = time + step;
  }
  template <class System, class State> auto try_step(System system, State& state, time_type& time, time_type& step) {
    const auto outcome = stepper->try_step(system, state, time, step);
    *reached = time;
    return outcome;
  }
};

}  // namespace no_adl

template <class Observer> inline constexpr bool is_our_observer = false;
template <class Observe> inline constexpr bool is_our_observer<OurObserver<Observe>> = true;

template <class Observe> OurObserver<Observe> our_observer(const Observe& observe) { return {observe}; }

template <class Stepper, class Time, class Observer>
concept NeedsCarrying =
    Number<Time> && std::same_as<Time, typename Unwrapped<Stepper>::time_type> && !is_our_observer<Observer>;

// integrate_adaptive, whose last observation waits until the state has been carried to the end.
template <class Stepper, class System, class State, class Time, class Observer>
std::size_t integrate_to_end(Stepper& given_stepper, const System& system, State& state, const Time& start,
                             const Time& end, const Time& step, Observer& given_observer) {
  Unwrapped<Stepper>& stepper = given_stepper;
  Unwrapped<Observer>& observer = given_observer;
  std::optional<Time> reached;
  const auto all_but_last = our_observer([&](auto& seen, const Time& time) {
    if (has_arrived(time, end, step)) {
      reached = time;
    } else {
      observer(seen, time);
    }
  });
  const std::size_t steps =
      odeint::integrate_adaptive(std::ref(stepper), system, state, start, end, step, all_but_last);
  if (reached) {
    carry(stepper, system, state, *reached, end);
    observer(state, Time(*reached + remaining(*reached, end)));
  }
  return steps;
}

// Calls `integrate(stepper, observer)`, and carries the state to the time of each observation.
template <class Stepper, class System, class State, class Observer, class Integrate>
auto integrate_to_each(Stepper& given_stepper, const System& system, State& state, Observer& given_observer,
                       const Integrate& integrate) {
  using Time = typename Unwrapped<Stepper>::time_type;
  Unwrapped<Stepper>& stepper = given_stepper;
  Unwrapped<Observer>& observer = given_observer;
  if constexpr (DenseOutputStepper<Stepper>) {
    // An interpolated state is on time already.
    const auto on_time = our_observer([&](auto& seen, const Time& time) {
      if (static_cast<const void*>(std::addressof(seen)) == std::addressof(stepper.current_state())) {
        auto carried = stepper.current_state();
        carry(stepper, system, carried, stepper.current_time(), time);
        observer(carried, time);
      } else {
        observer(seen, time);
      }
    });
    return integrate(std::ref(stepper), on_time);
  } else {
    std::optional<Time> reached;
    const auto on_time = our_observer([&](auto& /*seen*/, const Time& time) {
      if (reached) carry(stepper, system, state, *reached, time);
      reached = time;
      observer(state, time);
    });
    return integrate(Clocked<Unwrapped<Stepper>>{&stepper, &reached}, on_time);
  }
}

}  // namespace fluxion::FLUXION_DETAIL

namespace boost::numeric::odeint {

// Each overload has the signature of one of Odeint's, and wins by its constraint. Odeint's others end in these.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations.
#define FLUXION_SPREAD(...) __VA_ARGS__

// One function, with a checker and without. `Head` is its template parameters, `Span` its parameters for the times.
#define FLUXION_ODEINT_OBSERVED(Result, name, condition, Head, State_, Span, span)                                     \
  template <class Stepper, class System, class State, FLUXION_SPREAD Head, class Observer>                             \
    requires(fluxion::detail::NeedsCarrying<Stepper, Time, Observer> && condition)                                     \
  Result name(Stepper stepper, System system, State_ state, FLUXION_SPREAD Span, Observer observer) {                  \
    return fluxion::detail::integrate_to_each(stepper, system, state, observer, [&](auto clocked, auto ours) {         \
      return odeint::name(clocked, system, state, FLUXION_SPREAD span, ours);                                          \
    });                                                                                                                \
  }                                                                                                                    \
  template <class Stepper, class System, class State, FLUXION_SPREAD Head, class Observer, class Checker>              \
    requires(fluxion::detail::NeedsCarrying<Stepper, Time, Observer> && condition)                                     \
  Result name(Stepper stepper, System system, State_ state, FLUXION_SPREAD Span, Observer observer, Checker checker) { \
    return fluxion::detail::integrate_to_each(stepper, system, state, observer, [&](auto clocked, auto ours) {         \
      return odeint::name(clocked, system, state, FLUXION_SPREAD span, ours, checker);                                 \
    });                                                                                                                \
  }

// Fixed steps of integrate_const and integrate_n_steps end at the observations by construction.
#define FLUXION_ODEINT_OVERLOADS(State_)                                                                          \
  template <class Stepper, class System, class State, class Time, class Observer>                                 \
    requires fluxion::detail::NeedsCarrying<Stepper, Time, Observer>                                              \
  size_t integrate_adaptive(Stepper stepper, System system, State_ state, Time start, Time end, Time dt,          \
                            Observer observer) {                                                                  \
    return fluxion::detail::integrate_to_end(stepper, system, state, start, end, dt, observer);                   \
  }                                                                                                               \
  /* With a checker and no observer, Odeint's integrate_const is integrate_adaptive. */                           \
  template <class Stepper, class System, class State, class Time, class Checker>                                  \
    requires fluxion::detail::NeedsCarrying<Stepper, Time, null_observer>                                         \
  size_t integrate_const(Stepper stepper, System system, State_ state, Time start, Time end, Time dt,             \
                         null_observer observer, Checker /*checker*/) {                                           \
    return fluxion::detail::integrate_to_end(stepper, system, state, start, end, dt, observer);                   \
  }                                                                                                               \
  FLUXION_ODEINT_OBSERVED(size_t, integrate_times, true, (class Times, class Time), State_,                       \
                          (Times first, Times last, Time dt), (first, last, dt))                                  \
  FLUXION_ODEINT_OBSERVED(size_t, integrate_const, !fluxion::detail::FixedStepper<Stepper>, (class Time), State_, \
                          (Time start, Time end, Time dt), (start, end, dt))                                      \
  FLUXION_ODEINT_OBSERVED(Time, integrate_n_steps, !fluxion::detail::FixedStepper<Stepper>, (class Time), State_, \
                          (Time start, Time dt, size_t count), (start, dt, count))

FLUXION_ODEINT_OVERLOADS(State&)
FLUXION_ODEINT_OVERLOADS(const State&)
// NOLINTEND(bugprone-macro-parentheses)

#undef FLUXION_ODEINT_OVERLOADS
#undef FLUXION_ODEINT_OBSERVED
#undef FLUXION_SPREAD

}  // namespace boost::numeric::odeint
