// `chain` applies a rule to any number type. docs/rules.md describes what a rule may contain.
#pragma once

#include <utility>

#include "saturation.hpp"

namespace fluxion {

/// Names the argument that a slope belongs to: "with respect to argument I".
template <std::size_t I> struct Wrt {};

/// The slope of a function that is piecewise constant in an argument. Unlike 0, it costs nothing.
struct Flat {};

/// What a rule's optional `value_and_slope` returns.
template <Real T> struct ValueAndSlope {
  T value, slope;
};

template <class R>
concept Rule = std::is_class_v<R> && requires {
  { R::name } -> std::convertible_to<const char*>;
};

/// The rule's function of `args`, with derivatives carried as their type carries them.
template <Rule R, class... Args>
  requires(Operands<Args...> || (Plain<Args> && ...))
FLUXION_INLINE constexpr Common<Args...> chain(const R& rule, const Args&... args) {
  using X = Common<Args...>;
  if constexpr (Number<X>) {
    detail::observe_kink<X, R>(args...);
    return detail::Algebra<X>::apply(rule, detail::operand<X>(args)...);
  } else {
    return static_cast<X>(rule.value(detail::as<X>(args)...));
  }
}

namespace FLUXION_DETAIL {

// `all` is the rule's arguments, then its value. A rule of one argument leaves out the Wrt.
template <std::size_t I, class R, class... All>
FLUXION_INLINE constexpr auto stated_slope(const R& rule, const All&... all) {
  if constexpr (requires { rule.slope(Wrt<I>{}, all...); }) {
    return rule.slope(Wrt<I>{}, all...);
  } else {
    static_assert(
        sizeof...(all) == 2 && requires { rule.slope(all...); },
        "fluxion: the rule has no slope in this argument for this number type. Pass a plain number there, "
        "or give the rule a slope that is a template over the number type");
    return rule.slope(all...);
  }
}

// A slope as a rule of its own, whose slopes are the stated curvatures. Its last argument is the function's value.
template <class R, std::size_t I, std::size_t Arity> struct SlopeRule {
  static constexpr const char* name = R::name;
  [[no_unique_address]] R rule;

  template <class... All> FLUXION_INLINE constexpr auto value(const All&... all) const {
    return stated_slope<I>(rule, all...);
  }
  template <std::size_t J, class... All> FLUXION_INLINE constexpr auto slope(Wrt<J> wrt, const All&... all) const {
    if constexpr (J == Arity) {
      return Flat{};  // A curvature is a total derivative: it has counted the value's change already.
    } else if constexpr (Arity == 1) {
      return rule.curvature(all...);
    } else {
      return rule.curvature(Wrt<I>{}, wrt, all...);
    }
  }
};

template <class T, class> using Repeat = T;

template <class R, std::size_t I, class T, class... Args>
concept StatesCurvature = requires(const R& rule, const T& t, const Repeat<T, Args>&... args) {
  rule.curvature(Wrt<I>{}, Wrt<0>{}, args..., t, t);
} || requires(const R& rule, const T& t) { rule.curvature(t, t, t); };

// The slope in argument I as a T, or Flat. Each argument is a T or a constant of T.
template <std::size_t I, class R, class T, class... Args>
FLUXION_INLINE constexpr auto slope(const R& rule, const T& value, const Args&... args) {
  if constexpr (Number<T> && !Undifferentiated<T> && StatesCurvature<R, I, T, Args...>) {
    const Unnoted<T> unnoted;
    return chain(SlopeRule<R, I, sizeof...(Args)>{rule}, args..., value);
  } else if constexpr (std::same_as<decltype(stated_slope<I>(rule, as<T>(args)..., value)), Flat>) {
    return Flat{};
  } else if constexpr (std::is_class_v<T> && !Undifferentiated<T>) {
    // In a lambda, which the compiler may leave out of line: on duals of duals a slope is a lot of code.
    const Unnoted<T> unnoted;
    return [&] { return static_cast<T>(stated_slope<I>(rule, as<T>(args)..., value)); }();
  } else {
    return static_cast<T>(stated_slope<I>(rule, as<T>(args)..., value));
  }
}

template <std::size_t I, class First, class... Rest>
FLUXION_INLINE constexpr const auto& nth(const First& first, const Rest&... rest) {
  if constexpr (I == 0) {
    return first;
  } else {
    return nth<I - 1>(rest...);
  }
}

// Whether argument I is an X, and the rule is not flat in it.
template <class X, class Arg, std::size_t I, class R, class T, class... Args> consteval bool moves() {
  if constexpr (std::same_as<Arg, X>) {
    return !std::same_as<decltype(stated_slope<I>(std::declval<const R&>(), std::declval<const Repeat<T, Args>&>()...,
                                                  std::declval<const T&>())),
                         Flat>;
  }
  return false;
}

// A rule says so with `static constexpr bool has_poles = false` if its slopes are finite wherever its value is. Any
// other rule's slope is found only for an argument that moves, so that a constant at a pole raises no floating-point
// exception.
template <class R>
concept MayHavePoles = !requires { requires !R::has_poles; };

// The sum of the terms that are not Flat.
template <class Sum> FLUXION_INLINE constexpr Sum sum_of_terms() { return Sum::zero(); }

template <class Sum, class First, class... Rest>
FLUXION_INLINE constexpr Sum sum_of_terms(First&& first, Rest&&... rest) {
  if constexpr (std::same_as<First, Flat>) {
    return sum_of_terms<Sum>(static_cast<Rest&&>(rest)...);
  } else if constexpr ((std::same_as<Rest, Flat> && ...)) {
    return first.taken();
  } else {
    return first + sum_of_terms<Sum>(static_cast<Rest&&>(rest)...);
  }
}

}  // namespace FLUXION_DETAIL
}  // namespace fluxion
