// Bessel functions and their kin. A rule with `derivative` k is the k-th derivative: a sum over neighbouring orders
// that, unlike the forms with n/x, is right at 0.
#pragma once

#include <boost/math/special_functions/airy.hpp>
#include <boost/math/special_functions/bessel.hpp>
#include <string>
#include <vector>

#include "toolkit.hpp"

namespace fluxion::rules {

// For emitted code, from f_n' = n f_n / x + up f_(n+1). The standard library has no negative orders.
inline std::string bessel_source(const std::string& name, const std::string& order, int up, int derivative) {
  const auto f = [&](const char* shift) { return name + '(' + order + shift + ", $1)"; };
  const std::string sign = up > 0 ? " + " : " - ";
  if (derivative == 0) return f("");
  if (derivative == 1) return "$0 / $1 * " + f("") + sign + f(" + 1");
  if (derivative > 2) return "";
  return "$0 * ($0 - 1) / $1 / $1 * " + f("") + sign + "(2 * $0 + 1) / $1 * " + f(" + 1") + " + " + f(" + 2");
}

// f_n' = (Down f_(n-1) + Up f_(n+1)) / 2
template <class Family, int Down, int Up> struct Cylindrical {
  static constexpr const char* name = Family::name;
  int derivative = 0;

  template <class T> [[nodiscard]] T value(const T& n, const T& x) const {
    if (!isfinite(n)) return std::numeric_limits<T>::quiet_NaN();
    T sum = 0;
    T weight = pow(T(Down) / 2, T(derivative));
    for (int j = 0; j <= derivative; ++j) {
      sum += weight * Family::at(T(n + T(2 * j - derivative)), x);
      weight = weight * T(Down * Up * (derivative - j)) / T(j + 1);
    }
    return sum;
  }
  template <class T> [[nodiscard]] T slope(Wrt<1>, const T& n, const T& x, const T& v) const {
    return within_domain(v, chain(Cylindrical{derivative + 1}, primal(n), x));
  }
  [[nodiscard]] std::string source() const { return bessel_source(name, "$0", Up, derivative); }
};

// At x = 0 a negative fractional order has a pole, with the sign of Gamma(n + 1). Boost gives 0 there, or aborts.
template <class T, class Compute> T unless_pole(const T& n, const T& x, const Compute& compute) {
  if (x != 0 || n >= 0 || trunc(n) == n) return compute();
  return floor(n) == 2 * floor(n / 2) ? T(-infinity<T>()) : infinity<T>();
}

struct FirstKind {
  static constexpr const char* name = "cyl_bessel_j";
  template <class T> static T at(const T& n, const T& x) {
    const auto regular = [&] { return boost::math::cyl_bessel_j(n, x, Quiet{}); };
    return with_limit<T>(x, 0, [&] { return unless_pole(n, x, regular); });
  }
};
struct SecondKind {
  static constexpr const char* name = "cyl_neumann";
  template <class T> static T at(const T& n, const T& x) {
    return with_limit<T>(x, 0, [&] { return boost::math::cyl_neumann(n, x, Quiet{}); });
  }
};
struct ModifiedFirstKind {
  static constexpr const char* name = "cyl_bessel_i";
  template <class T> static T at(const T& n, const T& x) {
    const auto regular = [&] { return boost::math::cyl_bessel_i(n, x, Quiet{}); };
    return with_limit(x, x, [&] { return unless_pole(n, x, regular); });
  }
};
struct ModifiedSecondKind {
  static constexpr const char* name = "cyl_bessel_k";
  template <class T> static T at(const T& n, const T& x) {
    return with_limit<T>(x, 0, [&] { return boost::math::cyl_bessel_k(n, x, Quiet{}); });
  }
};

using BesselJ = Cylindrical<FirstKind, 1, -1>;
using BesselY = Cylindrical<SecondKind, 1, -1>;
using BesselI = Cylindrical<ModifiedFirstKind, 1, 1>;
using BesselK = Cylindrical<ModifiedSecondKind, -1, -1>;

// f_n' = (n f_(n-1) - (n + 1) f_(n+1)) / (2n + 1)
template <class Family> struct Spherical {
  static constexpr const char* name = Family::name;
  int derivative = 0;

  template <class T> [[nodiscard]] T value(const T& order, const T& x) const {
    if (!isfinite(x)) return 1 / x;
    if (derivative == 0) return Family::at(static_cast<unsigned>(degree(order)), x);
    int lowest = degree(order) - derivative;
    std::vector<T> row;  // Every other order from `lowest` up. A negative one has weight 0.
    for (int n = lowest; n <= lowest + 2 * derivative; n += 2) {
      row.push_back(n < 0 ? T(0) : Family::at(static_cast<unsigned>(n), x));
    }
    for (; row.size() > 1; row.pop_back()) {
      int n = ++lowest;
      for (std::size_t i = 0; i + 1 < row.size(); ++i, n += 2) {
        row[i] = (T(n) * row[i] - T(n + 1) * row[i + 1]) / T(2 * n + 1);
      }
    }
    return row[0];
  }
  template <class T> [[nodiscard]] T slope(Wrt<1>, const T& n, const T& x, const T& /*v*/) const {
    return chain(Spherical{derivative + 1}, primal(n), x);
  }
  [[nodiscard]] std::string source() const { return bessel_source(name, "static_cast<unsigned>($0)", -1, derivative); }
};

struct SphericalFirstKind {
  static constexpr const char* name = "sph_bessel";
  template <class T> static T at(unsigned n, const T& x) {
    if constexpr (std::floating_point<T>) {
      return boost::math::sph_bessel(n, x, Quiet{});
    } else {
      // Boost 1.74's sph_bessel does not compile for numbers with expression templates.
      if (x == 0) return T(n == 0 ? 1 : 0);
      return sqrt(pi(x) / (2 * x)) * FirstKind::at(T(n + 0.5), x);
    }
  }
};
struct SphericalSecondKind {
  static constexpr const char* name = "sph_neumann";
  template <class T> static T at(unsigned n, const T& x) { return boost::math::sph_neumann(n, x, Quiet{}); }
};

using SphericalJ = Spherical<SphericalFirstKind>;
using SphericalY = Spherical<SphericalSecondKind>;

// sin(x)/x = j_0(|x|). The closed slope is quick, but cancels near 0.
struct Sinc {
  static constexpr const char* name = "sinc";
  int derivative = 0;

  template <class T> [[nodiscard]] T value(const T& x) const {
    if (isinf(x)) return T(0);
    if (derivative == 0) return x == 0 ? T(1) : T(sin(x) / x);
    if (derivative == 1 && abs(x) > 2) return (cos(x) - sin(x) / x) / x;
    return T(x < 0 && derivative % 2 == 1 ? -1 : 1) * SphericalJ{derivative}.value(T(0), T(abs(x)));
  }
  template <class T> [[nodiscard]] T slope(const T& x, const T& /*v*/) const { return chain(Sinc{derivative + 1}, x); }
};

// f'' = x f
template <class Family, bool Prime> struct Airy {
  static constexpr const char* name = Prime ? Family::prime_name : Family::name;
  template <class T> static T value(const T& x) {
    return with_limit(x, Family::template limit<T>(), [&] { return Prime ? Family::prime_at(x) : Family::at(x); });
  }
  template <class T> static T slope(const T& x, const T& /*v*/) {
    const T other = chain(Airy<Family, !Prime>{}, x);
    return Prime ? T(x * other) : other;
  }
};

struct DecayingAiry {
  static constexpr const char* name = "airy_ai";
  static constexpr const char* prime_name = "airy_ai_prime";
  template <class T> static T limit() { return T(0); }
  template <class T> static T at(const T& x) { return boost::math::airy_ai(x, Quiet{}); }
  template <class T> static T prime_at(const T& x) { return boost::math::airy_ai_prime(x, Quiet{}); }
};
struct GrowingAiry {
  static constexpr const char* name = "airy_bi";
  static constexpr const char* prime_name = "airy_bi_prime";
  template <class T> static T limit() { return infinity<T>(); }
  template <class T> static T at(const T& x) { return boost::math::airy_bi(x, Quiet{}); }
  template <class T> static T prime_at(const T& x) { return boost::math::airy_bi_prime(x, Quiet{}); }
};

using AiryAi = Airy<DecayingAiry, false>;
using AiryAiPrime = Airy<DecayingAiry, true>;
using AiryBi = Airy<GrowingAiry, false>;
using AiryBiPrime = Airy<GrowingAiry, true>;

}  // namespace fluxion::rules
