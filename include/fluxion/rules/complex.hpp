// Complex functions. The standard library's generic ones take shortcuts on the axes, which lose derivatives.
#pragma once

#include <complex>

#include "linear.hpp"

namespace fluxion::rules {

// The real or imaginary part of a holomorphic f(x + iy), whose slopes follow from f' by the Cauchy-Riemann equations.
template <class F, bool Imaginary> struct Holomorphic {
  static constexpr const char* name = F::name;
  template <class T> static T value(const T& x, const T& y) {
    const std::complex<T> w = F::value(std::complex<T>(x, y));
    return Imaginary ? w.imag() : w.real();
  }
  template <std::size_t I, class T> static T slope(Wrt<I>, const T& x, const T& y, const T& /*v*/) {
    const std::complex<T> s = F::slope(std::complex<T>(x, y));
    if constexpr (I == 0) {
      return Imaginary ? s.imag() : s.real();
    } else {
      return Imaginary ? s.real() : T(-s.imag());
    }
  }
};

// The slopes are written in real functions alone. The sign of a zero says which side of a cut is meant.
template <class T> std::complex<T> reciprocal(const std::complex<T>& z) {
  const T size = hypot(z.real(), z.imag());
  return {z.real() / size / size, -z.imag() / size / size};
}

template <class T> std::complex<T> reciprocal_root(const T& x, const T& y) {
  const T size = hypot(x, y);
  const T larger = sqrt(size / 2 + abs(x) / 2);
  const T smaller = abs(y) / (2 * larger);
  return {choose(x < 0, smaller, larger) / size, -chain(Sign{}, y) * choose(x < 0, larger, smaller) / size};
}

struct ComplexSqrt {
  static constexpr const char* name = "complex sqrt";
  template <class Z> static Z value(const Z& z) { return std::sqrt(z); }
  template <class T> static std::complex<T> slope(const std::complex<T>& z) {
    return reciprocal_root<T>(4 * z.real(), 4 * z.imag());
  }
};

struct ComplexLog {
  static constexpr const char* name = "complex log";
  template <class Z> static Z value(const Z& z) { return std::log(z); }
  template <class Z> static Z slope(const Z& z) { return reciprocal(z); }
};

// tanh' = 4e / (1 + e)^2 with e = exp(-2z), from the half plane where e is small.
struct ComplexTanh {
  static constexpr const char* name = "complex tanh";
  template <class Z> static Z value(const Z& z) { return std::tanh(z); }
  template <class T> static std::complex<T> slope(const std::complex<T>& z) {
    const T size = exp(-2 * abs(z.real()));
    const T angle = -2 * chain(Sign{}, z.real()) * z.imag();
    const std::complex<T> e(size * cos(angle), size * sin(angle));
    const std::complex<T> inverse = reciprocal(T(1) + e);
    return T(4) * e * inverse * inverse;
  }
};

// asin' = 1 / (sqrt(1 - z) sqrt(1 + z))
struct ComplexAsin {
  static constexpr const char* name = "complex asin";
  template <class Z> static Z value(const Z& z) { return std::asin(z); }
  template <class T> static std::complex<T> slope(const std::complex<T>& z) {
    return reciprocal_root<T>(1 - z.real(), -z.imag()) * reciprocal_root<T>(1 + z.real(), z.imag());
  }
};

struct ComplexAcos {
  static constexpr const char* name = "complex acos";
  template <class Z> static Z value(const Z& z) { return std::acos(z); }
  template <class Z> static Z slope(const Z& z) { return -ComplexAsin::slope(z); }
};

// acosh' = 1 / (sqrt(z - 1) sqrt(z + 1))
struct ComplexAcosh {
  static constexpr const char* name = "complex acosh";
  template <class Z> static Z value(const Z& z) { return std::acosh(z); }
  template <class T> static std::complex<T> slope(const std::complex<T>& z) {
    return reciprocal_root<T>(z.real() - 1, z.imag()) * reciprocal_root<T>(z.real() + 1, z.imag());
  }
};

// atanh' = 1 / ((1 - z) (1 + z))
struct ComplexAtanh {
  static constexpr const char* name = "complex atanh";
  template <class Z> static Z value(const Z& z) { return std::atanh(z); }
  template <class T> static std::complex<T> slope(const std::complex<T>& z) {
    return reciprocal(T(1) - z) * reciprocal(T(1) + z);
  }
};

}  // namespace fluxion::rules
