#pragma once

#include "toolkit.hpp"

namespace fluxion::rules {

// (c x^y)' = c y x^(y-1), given v = c x^y. Dividing v saves a call to pow, and the rounding of y - 1.
template <class T, class C, class Y> FLUXION_INLINE T power_slope(const C& c, const T& x, const Y& y, const T& v) {
  const auto product_first = [&] { return T(y * v / x); };
  const auto quotient_first = [&] {
    const T ratio = v / x;
    return choose(isnormal(ratio), [&] { return T(y * ratio); }, product_first);
  };
  const auto out_of_range = [&] {
    const auto afresh = [&] {
      const T factor = c * y;  // Where it is 0 the function is constant, also at x = 0.
      return choose(detail::every_part_is_zero(factor), 0, [&] { return T(factor * pow(x, y - 1)); });
    };
    return choose(both(isnormal(v), both(x != 0, isfinite(x))), product_first, afresh);
  };
  return choose(both(isnormal(v), isnormal(x)), quotient_first, out_of_range);
}

// d(x^y) = y x^(y-1) dx + x^y ln x dy
struct Pow {
  static constexpr const char* name = "pow";
  template <class T> FLUXION_INLINE static bool is_pole(const T& x, const T& y) {
    return x == 0 && (y <= 0 || trunc(y) != y);
  }

  template <class T> FLUXION_INLINE static T value(const T& x, const T& y) { return pow(x, y); }
  template <class T> FLUXION_INLINE static T slope(Wrt<0>, const T& x, const T& y, const T& v) {
    return power_slope(Scalar<T>(1), x, y, v);
  }
  template <class T> FLUXION_INLINE static T slope(Wrt<1>, const T& x, const T& /*y*/, const T& v) {
    return times_log(v, x);
  }

  // Differentiating y v/x cancels near y = 1, and the branches at x = 0 would hide the mixed term.
  template <class T> FLUXION_INLINE static T curvature(Wrt<0>, Wrt<0>, const T& x, const T& y, const T&, const T& s) {
    return power_slope(y, x, T(y - 1), s);
  }
  template <class T> FLUXION_INLINE static T curvature(Wrt<1>, Wrt<1>, const T& x, const T&, const T&, const T& s) {
    return times_log(s, x);
  }
  template <std::size_t I, class T>
  FLUXION_INLINE static T curvature(Wrt<I>, Wrt<1 - I>, const T& x, const T& y, const T& v, const T&) {
    const T lowered = choose(isnormal(v), [&] { return T(v / x); }, [&] { return T(pow(x, y - 1)); });
    return lowered + y * times_log(lowered, x);
  }

 private:
  // A power of x vanishes faster than ln x grows.
  template <class T> FLUXION_INLINE static T times_log(const T& power, const T& x) {
    return choose(both(detail::every_part_is_zero(power), x >= 0), 0, [&] { return T(power * log(x)); });
  }
};

// (x^n)' = n x^(n-1), by multiplication alone. Beyond these exponents a float would be more than 2 ulp off.
struct SmallPower {
  static constexpr const char* name = "pow";
  static constexpr bool has_poles = false;
  static constexpr int lowest = -1;
  static constexpr int highest = 4;
  int exponent;

  template <class T> FLUXION_INLINE constexpr T value(const T& x) const { return power(x, exponent); }
  template <class T> FLUXION_INLINE constexpr T slope(const T& x, const T& v) const {
    if (exponent == 0) return T(0);
    if (exponent == -1) return -v / x;
    return static_cast<Scalar<T>>(exponent) * power(x, exponent - 1);
  }

 private:
  template <class T> FLUXION_INLINE static constexpr T power(const T& x, int n) {
    if (n == -1) return 1 / x;
    if (n == 0) return T(1);
    if (n == 1) return x;
    T square = x * x;
    if (n == 2) return square;
    return square * (n == 3 ? x : square);
  }
};

}  // namespace fluxion::rules
