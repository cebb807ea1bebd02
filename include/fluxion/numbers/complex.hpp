// std::complex over our numbers. It is part of the core because without it std::sqrt(z) would compile, and be wrong.
#pragma once

#include "fluxion/rules/complex.hpp"
#include "functions.hpp"
#include "planes.hpp"

namespace fluxion {
namespace FLUXION_DETAIL {

template <class F, class X> std::complex<X> holomorphic(const std::complex<X>& z) {
  return {chain(rules::Holomorphic<F, false>{}, z.real(), z.imag()),
          chain(rules::Holomorphic<F, true>{}, z.real(), z.imag())};
}

// -i f(iz), which makes tan of tanh and asinh of asin.
template <class F, class X> std::complex<X> rotated(const std::complex<X>& z) {
  const std::complex<X> w = holomorphic<F>(std::complex<X>(-z.imag(), z.real()));
  return {w.imag(), -w.real()};
}

template <class X> std::complex<X> whole_power(std::complex<X> z, int n) {
  if (n < 0) z = rules::reciprocal(z);
  std::complex<X> power(1);
  for (; n != 0; n /= 2, z *= z) {
    if (n % 2 != 0) power *= z;
  }
  return power;
}

template <class X> std::complex<X> complex_power(const std::complex<X>& z, const std::complex<X>& w) {
  const X& n = w.real();
  const bool at_zero = z.real() == 0 && z.imag() == 0;
  if (is_constant(n) && is_zero(w.imag()) && abs(n) <= 16 && trunc(n) == n) return whole_power(z, static_cast<int>(n));
  if (at_zero && n > Parts<X>::order) return {};
  if (at_zero && n > 0) return holomorphic<rules::ComplexSqrt>(z);  // 0, with no derivative where z moves.
  return exp(w * holomorphic<rules::ComplexLog>(z));
}

template <class T> struct RealOf {
  using type = T;
};
template <class T> struct RealOf<std::complex<T>> {
  using type = T;
};
template <class T> using RealPart = typename RealOf<T>::type;

template <class A, class B> using CommonComplex = std::complex<Common<RealPart<A>, RealPart<B>>>;

}  // namespace FLUXION_DETAIL

/// A complex and a real number, or two complex numbers, whose real types differ and may meet in an operation.
template <class B, class A>
concept MixesWith =
    !(Real<A> && Real<B>) && !std::same_as<detail::RealPart<A>, detail::RealPart<B>> && Real<detail::RealPart<A>> &&
    Real<detail::RealPart<B>> && Operands<detail::RealPart<A>, detail::RealPart<B>>;

namespace FLUXION_DETAIL {

template <class Z, class U> Z lifted(const U& u) {
  if constexpr (Real<U>) {
    return Z(typename Z::value_type(u));
  } else {
    return Z(u.real(), u.imag());
  }
}

template <class A, class B, class Operation> auto mixed(const A& a, const B& b, const Operation& operation) {
  return operation(lifted<CommonComplex<A, B>>(a), lifted<CommonComplex<A, B>>(b));
}

}  // namespace FLUXION_DETAIL

template <class A, MixesWith<A> B> auto operator+(const A& a, const B& b) {
  return detail::mixed(a, b, [](const auto& z, const auto& w) { return z + w; });
}
template <class A, MixesWith<A> B> auto operator-(const A& a, const B& b) {
  return detail::mixed(a, b, [](const auto& z, const auto& w) { return z - w; });
}
template <class A, MixesWith<A> B> auto operator*(const A& a, const B& b) {
  return detail::mixed(a, b, [](const auto& z, const auto& w) { return z * w; });
}
template <class A, MixesWith<A> B> auto operator/(const A& a, const B& b) {
  return detail::mixed(a, b, [](const auto& z, const auto& w) { return z / w; });
}
template <class A, MixesWith<A> B> bool operator==(const A& a, const B& b) {
  return detail::mixed(a, b, [](const auto& z, const auto& w) { return z == w; });
}

// A number is also a complex number with no imaginary part.
#define FLUXION_DEFINE_AS_COMPLEX(function, result)                                \
  template <class... X>                                                            \
    requires detail::Arguments<1, X...>                                            \
  FLUXION_INLINE constexpr Common<X...> function([[maybe_unused]] const X&... x) { \
    return result;                                                                 \
  }

FLUXION_DEFINE_AS_COMPLEX(real, (x, ...))
FLUXION_DEFINE_AS_COMPLEX(imag, 0)
FLUXION_DEFINE_AS_COMPLEX(conj, (x, ...))
FLUXION_DEFINE_AS_COMPLEX(norm, ((x * x), ...))

}  // namespace fluxion

// Each has the signature of the standard's template and a constraint besides, so qualified calls reach it too.
// The `auto` gives it a symbol of its own, since GCC 12 leaves constraints out of symbols.
namespace std {

template <fluxion::Number X> auto abs(const complex<X>& z) { return fluxion::hypot(z.real(), z.imag()); }
template <fluxion::Number X> auto arg(const complex<X>& z) { return fluxion::atan2(z.imag(), z.real()); }
template <fluxion::Number X> constexpr auto norm(const complex<X>& z) {
  return z.real() * z.real() + z.imag() * z.imag();
}

template <fluxion::Number X> auto polar(const X& size, const X& angle = X()) {
  const auto [sine, cosine] = fluxion::sincos(angle);
  return complex<X>(size * cosine, size * sine);
}
template <fluxion::Number X> auto proj(const complex<X>& z) {
  if (!fluxion::isinf(z.real()) && !fluxion::isinf(z.imag())) return z;
  return complex<X>(numeric_limits<fluxion::Scalar<X>>::infinity(), fluxion::copysign(0, z.imag()));
}

template <fluxion::Number X> auto exp(const complex<X>& z) { return std::polar(fluxion::exp(z.real()), z.imag()); }
template <fluxion::Number X> auto sinh(const complex<X>& z) {
  const auto [sine, cosine] = fluxion::sincos(z.imag());
  return complex<X>(fluxion::sinh(z.real()) * cosine, fluxion::cosh(z.real()) * sine);
}
template <fluxion::Number X> auto cosh(const complex<X>& z) {
  const auto [sine, cosine] = fluxion::sincos(z.imag());
  return complex<X>(fluxion::cosh(z.real()) * cosine, fluxion::sinh(z.real()) * sine);
}
template <fluxion::Number X> auto sin(const complex<X>& z) {
  const complex<X> w = std::sinh(complex<X>(-z.imag(), z.real()));
  return complex<X>(w.imag(), -w.real());
}
template <fluxion::Number X> auto cos(const complex<X>& z) { return std::cosh(complex<X>(-z.imag(), z.real())); }

template <fluxion::Number X> auto sqrt(const complex<X>& z) {
  return fluxion::detail::holomorphic<fluxion::rules::ComplexSqrt>(z);
}
template <fluxion::Number X> auto log(const complex<X>& z) {
  return fluxion::detail::holomorphic<fluxion::rules::ComplexLog>(z);
}
template <fluxion::Number X> auto log10(const complex<X>& z) {
  return std::log(z) * X(fluxion::rules::log_e<10>(z.real()));
}
template <fluxion::Number X> auto tanh(const complex<X>& z) {
  return fluxion::detail::holomorphic<fluxion::rules::ComplexTanh>(z);
}
template <fluxion::Number X> auto tan(const complex<X>& z) {
  return fluxion::detail::rotated<fluxion::rules::ComplexTanh>(z);
}
template <fluxion::Number X> auto asin(const complex<X>& z) {
  return fluxion::detail::holomorphic<fluxion::rules::ComplexAsin>(z);
}
template <fluxion::Number X> auto asinh(const complex<X>& z) {
  return fluxion::detail::rotated<fluxion::rules::ComplexAsin>(z);
}
template <fluxion::Number X> auto acos(const complex<X>& z) {
  return fluxion::detail::holomorphic<fluxion::rules::ComplexAcos>(z);
}
template <fluxion::Number X> auto acosh(const complex<X>& z) {
  return fluxion::detail::holomorphic<fluxion::rules::ComplexAcosh>(z);
}
template <fluxion::Number X> auto atanh(const complex<X>& z) {
  return fluxion::detail::holomorphic<fluxion::rules::ComplexAtanh>(z);
}
template <fluxion::Number X> auto atan(const complex<X>& z) {
  return fluxion::detail::rotated<fluxion::rules::ComplexAtanh>(z);
}

template <fluxion::Number X> auto pow(const complex<X>& z, const complex<X>& w) {
  return fluxion::detail::complex_power(z, w);
}
template <fluxion::Number X> auto pow(const complex<X>& z, const X& y) {
  return fluxion::detail::complex_power(z, complex<X>(y));
}
template <fluxion::Number X> auto pow(const X& x, const complex<X>& w) {
  return fluxion::detail::complex_power(complex<X>(x), w);
}
template <fluxion::Number X> auto pow(const complex<X>& z, int n) { return fluxion::detail::whole_power(z, n); }

// Before version 20, libc++'s mixed overloads of pow are an error for a class type, where they should stand aside.
#if defined(_LIBCPP_VERSION) && _LIBCPP_VERSION < 200000
template <class A, class B>
  requires fluxion::detail::AnyNumber<A, B>
class __promote<A, B> {};
#endif

// Without it, pow(z, 0.5) would take the overload for an int.
template <class A, fluxion::MixesWith<A> B> auto pow(const A& a, const B& b) {
  return fluxion::detail::mixed(a, b,
                                [](const auto& z, const auto& w) { return fluxion::detail::complex_power(z, w); });
}

}  // namespace std
