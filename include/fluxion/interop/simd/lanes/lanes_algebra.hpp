// Lanes as a number type, on which the built-in rules run. They carry no derivatives.
#pragma once

#include "vector_forms.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class T, std::size_t N, class Arch> struct Algebra<Lanes<T, N, Arch>> {
  using X = Lanes<T, N, Arch>;
  using Mask = typename X::Mask;

  FLUXION_INLINE static X negate(const X& a) { return X(a.batch ^ X(-0.0).batch); }
  FLUXION_INLINE static X add(const X& a, const X& b) { return X(a.batch + b.batch); }
  FLUXION_INLINE static X subtract(const X& a, const X& b) { return X(a.batch - b.batch); }
  FLUXION_INLINE static X multiply(const X& a, const X& b) { return X(a.batch * b.batch); }
  FLUXION_INLINE static X divide(const X& a, const X& b) { return X(a.batch / b.batch); }

  template <class R, class... Args> FLUXION_INLINE static X apply(const R& rule, const Args&... args) {
    if constexpr (requires { vector_form(rule, X(args)...); }) {
      return vector_form(rule, X(args)...);
    } else {
      return lane_by_lane(rule, X(0), X(0), X(args)...);
    }
  }

  FLUXION_INLINE static Mask ask(Less /*question*/, const X& a, const X& b) { return {a.batch < b.batch}; }
  FLUXION_INLINE static Mask ask(LessOrEqual /*question*/, const X& a, const X& b) { return {a.batch <= b.batch}; }
  FLUXION_INLINE static Mask ask(Equal /*question*/, const X& a, const X& b) { return {a.batch == b.batch}; }
  FLUXION_INLINE static Mask ask(IsNan /*question*/, const X& x) { return !ask(Equal{}, x, x); }
  FLUXION_INLINE static Mask ask(IsInf /*question*/, const X& x) { return abs(x) > std::numeric_limits<T>::max(); }
  FLUXION_INLINE static Mask ask(IsFinite /*question*/, const X& x) { return abs(x) <= std::numeric_limits<T>::max(); }
  FLUXION_INLINE static Mask ask(IsNormal /*question*/, const X& x) {
    return both(isfinite(x), abs(x) >= std::numeric_limits<T>::min());
  }
  FLUXION_INLINE static Mask ask(SignBit /*question*/, const X& x) { return chain(rules::Sign{}, x) < 0; }

  static constexpr bool is_indefinite = true;
  static constexpr std::size_t size = 0;
  static constexpr int order = 0;
};

}  // namespace fluxion::FLUXION_DETAIL
