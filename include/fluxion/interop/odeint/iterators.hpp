// Odeint's iterators that stop at given times, for a time that has derivatives. Each extends Odeint's own.
#pragma once

#include <boost/numeric/odeint/stepper/stepper_categories.hpp>
#include <boost/numeric/odeint/util/stepper_traits.hpp>
// The iterators use those two without including them.
#include <boost/numeric/odeint/iterator/impl/adaptive_iterator_impl.hpp>
#include <boost/numeric/odeint/iterator/impl/times_iterator_impl.hpp>
#include <optional>

#include "arrival.hpp"

namespace fluxion::FLUXION_DETAIL {
namespace no_adl {

// A system for which the specialisations below stand aside. Steppers unwrap it as they do a std::ref.
template <class System> struct OurSystem {
  System system;

  operator Unwrapped<System>&() { return system; }  // NOLINT(*-explicit-*)
};

template <class Iterator, class Stepper, class System, class State, class Tag, class Category>
class AdaptiveIterator
    : public odeint::adaptive_iterator_impl<Iterator, Stepper, OurSystem<System>, State, Tag, Category> {
  using Base = typename AdaptiveIterator::adaptive_iterator_impl;
  using Time = typename Unwrapped<Stepper>::time_type;

 public:
  AdaptiveIterator(const Stepper& stepper, const System& system, State& state)
      : Base(stepper, {system}, state), state_(&state) {}
  AdaptiveIterator(const Stepper& stepper, const System& system, State& state, const Time& start, const Time& end,
                   const Time& dt)
      : Base(stepper, {system}, state, start, end, dt), state_(&state), end_(end) {
    arrive();
  }

  [[nodiscard]] const State& get_state() const { return carried_ ? *carried_ : Base::get_state(); }

 protected:
  friend class boost::iterator_core_access;

  void increment() {
    Base::increment();
    arrive();
  }

 private:
  void arrive() {
    if (this->m_at_end || !has_arrived(this->m_t, end_, this->m_dt)) return;
    Unwrapped<Stepper>& stepper = this->m_stepper;
    // With dense output the state belongs to the stepper.
    State& state = DenseOutputStepper<Stepper> ? carried_.emplace(Base::get_state()) : *state_;
    carry(stepper, this->m_system.system, state, this->m_t, end_);
    this->m_t += remaining(this->m_t, end_);
  }

  State* state_;
  Time end_;
  std::optional<State> carried_;
};

template <class Iterator, class Stepper, class System, class State, class Times, class Tag, class Category>
class TimesIterator
    : public odeint::times_iterator_impl<Iterator, Stepper, OurSystem<System>, State, Times, Tag, Category> {
  using Base = typename TimesIterator::times_iterator_impl;
  using Time = typename Unwrapped<Stepper>::time_type;

 public:
  TimesIterator(const Stepper& stepper, const System& system, State& state)
      : Base(stepper, {system}, state), state_(&state) {}
  TimesIterator(const Stepper& stepper, const System& system, State& state, Times first, Times last, const Time& dt)
      : Base(stepper, {system}, state, first, last, dt), state_(&state), time_(first) {}

 protected:
  friend class boost::iterator_core_access;

  void increment() {
    Base::increment();
    if (this->m_at_end) return;
    const Time target = *++time_;
    if (!has_arrived(this->m_t, target, this->m_dt)) return;
    Unwrapped<Stepper>& stepper = this->m_stepper;
    carry(stepper, this->m_system.system, *state_, this->m_t, target);
    this->m_t += remaining(this->m_t, target);
  }

 private:
  State* state_;
  Times time_{};
};

}  // namespace no_adl

template <class System> inline constexpr bool is_our_system = false;
template <class System> inline constexpr bool is_our_system<OurSystem<System>> = true;

template <class Stepper, class System>
concept IteratesInNumbers = Number<typename Unwrapped<Stepper>::time_type> && !is_our_system<System>;

}  // namespace fluxion::FLUXION_DETAIL

namespace boost::numeric::odeint {

template <class System> struct unwrap_reference<fluxion::detail::OurSystem<System>> : unwrap_reference<System> {};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define FLUXION_ADAPTIVE_ITERATOR(Category)                                                                     \
  template <class Iterator, class Stepper, class System, class State, class Tag>                                \
    requires fluxion::detail::IteratesInNumbers<Stepper, System>                                                \
  class adaptive_iterator_impl<Iterator, Stepper, System, State, Tag, Category>                                 \
      : public fluxion::detail::AdaptiveIterator<Iterator, Stepper, System, State, Tag, Category> {             \
    using fluxion::detail::AdaptiveIterator<Iterator, Stepper, System, State, Tag, Category>::AdaptiveIterator; \
  };

#define FLUXION_TIMES_ITERATOR(Category)                                                                         \
  template <class Iterator, class Stepper, class System, class State, class Times, class Tag>                    \
    requires fluxion::detail::IteratesInNumbers<Stepper, System>                                                 \
  class times_iterator_impl<Iterator, Stepper, System, State, Times, Tag, Category>                              \
      : public fluxion::detail::TimesIterator<Iterator, Stepper, System, State, Times, Tag, Category> {          \
    using fluxion::detail::TimesIterator<Iterator, Stepper, System, State, Times, Tag, Category>::TimesIterator; \
  };
// NOLINTEND(bugprone-macro-parentheses)

FLUXION_ADAPTIVE_ITERATOR(controlled_stepper_tag)
FLUXION_ADAPTIVE_ITERATOR(dense_output_stepper_tag)
// With dense output, a state is interpolated at each of the times.
FLUXION_TIMES_ITERATOR(stepper_tag)
FLUXION_TIMES_ITERATOR(controlled_stepper_tag)

#undef FLUXION_ADAPTIVE_ITERATOR
#undef FLUXION_TIMES_ITERATOR

}  // namespace boost::numeric::odeint
