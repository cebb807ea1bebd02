// Lanes as a number type. They carry no derivatives themselves: a batch is a Dual over them.
#pragma once

#include "vector_forms.hpp"

namespace fluxion {
namespace detail {

template <class T, std::size_t N, class Arch> struct Algebra<Lanes<T, N, Arch>> {
  using X = Lanes<T, N, Arch>;
  using Batch = typename X::Batch;
  using Register = typename X::Register;
  using Mask = typename X::Mask;

  FLUXION_INLINE static X negate(const X& a) {
    return X::map([](const Register& x) FLUXION_INLINE_LAMBDA { return Register{-x.values}; }, a);
  }
  FLUXION_INLINE static X add(const X& a, const X& b) {
    return X::map(
        [](const Register& x, const Register& y) FLUXION_INLINE_LAMBDA {
          FLUXION_FUSE
          return Register{x.values + y.values};
        },
        a, b);
  }
  FLUXION_INLINE static X subtract(const X& a, const X& b) {
    return X::map(
        [](const Register& x, const Register& y) FLUXION_INLINE_LAMBDA {
          FLUXION_FUSE
          return Register{x.values - y.values};
        },
        a, b);
  }
  FLUXION_INLINE static X multiply(const X& a, const X& b) {
    return X::map(
        [](const Register& x, const Register& y) FLUXION_INLINE_LAMBDA {
          FLUXION_FUSE
          return Register{x.values * y.values};
        },
        a, b);
  }
  FLUXION_INLINE static X divide(const X& a, const X& b) {
    return X::map(
        [](const Register& x, const Register& y) FLUXION_INLINE_LAMBDA {
          FLUXION_FUSE
          return Register{x.values / y.values};
        },
        a, b);
  }

  template <class R, class... Args> FLUXION_INLINE static X apply(const R& rule, const Args&... args) {
    if constexpr (requires { vector_form(rule, X(args)...); }) {
      return vector_form(rule, X(args)...);
    } else {
      return lane_by_lane(rule, ~0U, X(0), X(args)...);
    }
  }

  FLUXION_INLINE static X blend(const Mask& condition, const X& a, const X& b) { return X::select(condition, a, b); }

  FLUXION_INLINE static Mask ask(Less /*question*/, const X& a, const X& b) {
    return X::test([](Batch x, Batch y) FLUXION_INLINE_LAMBDA { return x < y; }, a, b);
  }
  FLUXION_INLINE static Mask ask(LessOrEqual /*question*/, const X& a, const X& b) {
    return X::test([](Batch x, Batch y) FLUXION_INLINE_LAMBDA { return x <= y; }, a, b);
  }
  FLUXION_INLINE static Mask ask(Equal /*question*/, const X& a, const X& b) {
    return X::test([](Batch x, Batch y) FLUXION_INLINE_LAMBDA { return x == y; }, a, b);
  }
  FLUXION_INLINE static Mask ask(IsNan /*question*/, const X& x) { return !ask(Equal{}, x, x); }
  FLUXION_INLINE static Mask ask(IsInf /*question*/, const X& x) { return abs(x) > std::numeric_limits<T>::max(); }
  FLUXION_INLINE static Mask ask(IsFinite /*question*/, const X& x) { return abs(x) <= std::numeric_limits<T>::max(); }
  FLUXION_INLINE static Mask ask(IsNormal /*question*/, const X& x) {
    return both(isfinite(x), abs(x) >= std::numeric_limits<T>::min());
  }
  FLUXION_INLINE static Mask ask(SignBit /*question*/, const X& x) { return chain(rules::Sign{}, x) < 0; }

  static constexpr std::size_t size = 0;
  static constexpr int order = 0;

  static constexpr int degree(std::size_t /*i*/) { return 0; }
  static T derivative(const X& /*x*/, std::size_t /*i*/) { return 0; }
  template <class Derivatives> static X assemble(const T& primal, const Derivatives& /*at*/) { return primal; }
};

}  // namespace detail

// A dual's quick tests, which fail if any lane's does.
template <class T, std::size_t N, class Arch> FLUXION_INLINE bool finite_bits(const Lanes<T, N, Arch>& x) {
  return isfinite(x).all();
}
template <class T, std::size_t N, class Arch> FLUXION_INLINE bool normal_bits(const Lanes<T, N, Arch>& x) {
  return isnormal(x).all();
}

}  // namespace fluxion
