// Keeps nested differentiations apart, so that one's tangents are never taken for another's.
#pragma once

#include "containers.hpp"
#include "fluxion/core/errors.hpp"
#include "fluxion/core/watch.hpp"

namespace fluxion::FLUXION_DETAIL {

// The tag of the numbers that a driver makes for F. Each lambda has its own type, and so its own tag.
// As a nested class it does not bring F's namespaces into argument-dependent lookup.
namespace no_adl {
template <class F> struct LevelOf {
  struct Tag;
};
}  // namespace no_adl
template <class F> using Level = typename LevelOf<F>::Tag;

template <class Signature> struct FirstParameter {
  using type = void;
};
template <class R, class A, class... Rest, bool E> struct FirstParameter<R (*)(A, Rest...) noexcept(E)> {
  using type = std::remove_cvref_t<A>;
};
template <class R, class C, class... Args, bool E>
struct FirstParameter<R (C::*)(Args...) noexcept(E)> : FirstParameter<R (*)(Args...)> {};
template <class R, class C, class... Args, bool E>
struct FirstParameter<R (C::*)(Args...) const noexcept(E)> : FirstParameter<R (*)(Args...)> {};
template <class F>
  requires requires { &F::operator(); }
struct FirstParameter<F> : FirstParameter<decltype(&F::operator())> {};
template <class F>
  requires requires(F wrapper) { static_cast<typename F::type&>(wrapper.get()); }
struct FirstParameter<F> : FirstParameter<std::decay_t<typename F::type>> {};  // std::ref(f)

template <class Parameter> struct NumberIn {
  using type = Parameter;
};
template <Point Parameter> struct NumberIn<Parameter> {
  using type = Element<Parameter>;
};

template <class C> using NumberOf = typename NumberIn<C>::type;

// The one number type that F is written for, or void if F is generic.
template <class F> using ConcreteNumber = NumberOf<typename FirstParameter<std::decay_t<F>>::type>;

template <class F>
concept Concrete = Number<ConcreteNumber<F>>;

// Marks a number type as in use by a driver on this thread.
template <class X> class Claim {
 public:
  FLUXION_CONDUIT Claim() {
    if (state::claimed<X>) [[unlikely]] {
      fail<std::logic_error>(
          "a nested driver call uses the same number type as the outer one, so their derivatives would be confused. "
          "Make the inner function a generic lambda, and give it its point in the outer variable's type");
    }
    state::claimed<X> = true;
  }
  FLUXION_CONDUIT ~Claim() { state::claimed<X> = false; }

  Claim(const Claim&) = delete;
  Claim(Claim&&) = delete;
  Claim& operator=(const Claim&) = delete;
  Claim& operator=(Claim&&) = delete;
};

}  // namespace fluxion::FLUXION_DETAIL
