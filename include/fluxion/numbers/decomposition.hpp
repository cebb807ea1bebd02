// The functions of <cmath> that take or give integers, or have a second result.
#pragma once

#include <cmath>

#include "functions.hpp"

namespace fluxion {

template <Number X> FLUXION_HOST_DEVICE X ldexp(const X& x, int exponent) {
  if constexpr (std::floating_point<Scalar<X>>) {
    // 2^exponent may be out of range when the result is not. The excess goes first, so the value is rounded once.
    constexpr int most = std::numeric_limits<Scalar<X>>::max_exponent - 2;
    const int step = exponent > most ? most : -most;
    if (exponent > most || exponent < -most) {
      return chain(rules::Ldexp{step}, chain(rules::Ldexp{exponent - step}, x));
    }
  }
  return chain(rules::Ldexp{exponent}, x);
}

template <Number X> FLUXION_HOST_DEVICE X scalbn(const X& x, int exponent) {
  if constexpr (std::numeric_limits<Scalar<X>>::radix == 2) {
    return ldexp(x, exponent);
  } else {
    return x * Scalar<X>(scalbn(Scalar<X>(1), exponent));
  }
}

template <Number X> FLUXION_HOST_DEVICE X scalbln(const X& x, long exponent) {
  constexpr long most = 1L << 30;
  if (exponent > most) exponent = most;
  if (exponent < -most) exponent = -most;
  return scalbn(x, static_cast<int>(exponent));
}

template <Number X> FLUXION_HOST_DEVICE X frexp(const X& x, int* exponent) {
  using std::frexp;
  [[maybe_unused]] const Scalar<X> fraction = frexp(fluxion::primal(x), exponent);
  return ldexp(x, -*exponent);
}

/// The whole part is a constant, so it may also be received as a plain number.
template <Number X, class Whole>
  requires std::same_as<Whole, X> || std::same_as<Whole, Scalar<X>>
FLUXION_HOST_DEVICE X modf(const X& x, Whole* whole) {
  X fraction = chain(rules::FractionalPart{}, x);
  *whole = static_cast<Whole>(trunc(x));
  return fraction;
}

template <class A, PairsWith<A> B> FLUXION_HOST_DEVICE Common<A, B> remquo(const A& a, const B& b, int* quotient) {
  using std::remquo;
  using S = Scalar<Common<A, B>>;
  [[maybe_unused]] const S rest = remquo(static_cast<S>(a), static_cast<S>(b), quotient);
  return remainder(a, b);
}

template <Number X> X nexttoward(const X& x, long double target) {
  using S = Scalar<X>;
  if constexpr (std::floating_point<S>) {
    return nextafter(x, std::nexttoward(fluxion::primal(x), target));
  } else {
    return nextafter(x, target);
  }
}

template <Number X> FLUXION_HOST_DEVICE auto ilogb(const X& x) {
  using std::ilogb;
  return ilogb(fluxion::primal(x));
}

template <Number X> FLUXION_HOST_DEVICE long lround(const X& x) { return static_cast<long>(round(x)); }
template <Number X> FLUXION_HOST_DEVICE long long llround(const X& x) { return static_cast<long long>(round(x)); }
template <Number X> FLUXION_HOST_DEVICE long lrint(const X& x) { return static_cast<long>(rint(x)); }
template <Number X> FLUXION_HOST_DEVICE long long llrint(const X& x) { return static_cast<long long>(rint(x)); }

}  // namespace fluxion
