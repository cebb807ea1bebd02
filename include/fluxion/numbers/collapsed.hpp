// A dual of duals that shows as one level, so that a function which reads `primal()` gets a plain constant.
#pragma once

#include <utility>

#include "fluxion/rules/chain.hpp"
#include "fluxion/rules/parts.hpp"
#include "planes.hpp"

namespace fluxion {

// Only `hessian` makes these. N is unused: every number type has the same template parameters.
template <class T, std::size_t N, class Nested> struct Collapsed;

template <class T, std::size_t N, class Nested> inline constexpr bool detail::is_number<Collapsed<T, N, Nested>> = true;

template <class T, std::size_t N, class Nested> struct Collapsed {
  using Primal = T;

  Nested nested;

  Collapsed() = default;
  template <detail::ConvertsTo<T> U>
  FLUXION_INLINE Collapsed(const U& value) : nested(static_cast<T>(value)) {}  // NOLINT(*-explicit-*): as Dual.
  template <std::invocable Make> FLUXION_INLINE Collapsed(std::in_place_t /*tag*/, const Make& make) : nested(make()) {}

  [[nodiscard]] FLUXION_INLINE const T& primal() const& { return nested.primal().primal(); }
  [[nodiscard]] FLUXION_INLINE T primal() const&& { return nested.primal().primal(); }

  template <detail::PlainCast<T> U> explicit operator U() const { return static_cast<U>(primal()); }
};

template <class T, std::size_t N, class Nested> struct detail::Algebra<Collapsed<T, N, Nested>> {
  using X = Collapsed<T, N, Nested>;

  static X negate(const X& a) {
    return X(std::in_place, [&] { return -a.nested; });
  }
  template <class B> static X add(const X& a, const B& b) {
    return X(std::in_place, [&] { return a.nested + open(b); });
  }
  template <class B> static X multiply(const X& a, const B& b) {
    return X(std::in_place, [&] { return a.nested * open(b); });
  }
  template <class A, class B> static X subtract(const A& a, const B& b) {
    return X(std::in_place, [&] { return open(a) - open(b); });
  }
  template <class A, class B> static X divide(const A& a, const B& b) {
    return X(std::in_place, [&] { return open(a) / open(b); });
  }
  template <class R, class... Args> static X apply(const R& rule, const Args&... args) {
    return X(std::in_place, [&] { return chain(rule, open(args)...); });
  }

  static constexpr std::size_t size = Parts<Nested>::count - 1;
  static constexpr int order = Parts<Nested>::order;

  static bool idle(const X& x) { return is_constant(x.nested); }
  static constexpr int degree(std::size_t i) { return Parts<Nested>::degree(i + 1); }
  static T derivative(const X& x, std::size_t i) { return Parts<Nested>::get(x.nested, i + 1); }

  template <class Derivatives> static X assemble(const T& primal, const Derivatives& at) {
    const auto part = [&](std::size_t i) { return i == 0 ? primal : at(i - 1); };
    return X(std::in_place, [&] { return Parts<Nested>::make(part); });
  }

 private:
  static const Nested& open(const X& x) { return x.nested; }
  static const T& open(const T& constant) { return constant; }
};

}  // namespace fluxion
