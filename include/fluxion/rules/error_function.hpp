#pragma once

#include "toolkit.hpp"

namespace fluxion::rules {

// 2/sqrt(pi) exp(-x^2). The exponential magnifies the rounding of x^2 by x^2, to hundreds of ulp in the tail.
// So there the rounding is undone: it is found from a head of x so short that its square is exact.
template <class T> FLUXION_INLINE T bell(const T& x) {
  const auto density = [&]() FLUXION_INLINE_LAMBDA {
    const T square = x * x;
    const auto unrounded = [&] {
      const T head = trunc(x * 256) / 256;
      return T(1 - ((head * head - square) + (x - head) * (x + head)));
    };
    return T(exp(-square) * choose(both(square > 4, square < 1e9), unrounded, 1));
  };
  return two_over_root_pi(x) * choose(either(can_square(x), isnan(x)), density, 0);
}

// (erf x)' = 2/sqrt(pi) exp(-x^2)
struct Erf {
  static constexpr const char* name = "erf";
  static constexpr bool has_poles = false;
  template <class T> FLUXION_INLINE static T value(const T& x) { return erf(x); }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& /*v*/) { return bell(x); }
};

// (erfc x)' = -2/sqrt(pi) exp(-x^2)
struct Erfc {
  static constexpr const char* name = "erfc";
  static constexpr bool has_poles = false;
  template <class T> FLUXION_INLINE static T value(const T& x) { return erfc(x); }
  template <class T> FLUXION_INLINE static T slope(const T& x, const T& /*v*/) { return -bell(x); }
};

}  // namespace fluxion::rules
