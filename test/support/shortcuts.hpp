// Smooth functions, written with the shortcuts and poles that code for `double` has.
#pragma once

#include <fluxion/fluxion.hpp>
#include <numbers>

namespace test {

// Each is a function of one number that is special at u = 0.
inline constexpr std::size_t shortcut_kinds = 12;

template <class X> X with_shortcut(std::size_t kind, const X& u) {
  switch (kind) {
    case 0:
      return u != 0 ? 3 * u * exp(u) : X(0);
    case 1:
      return u == 0 ? X(1) : (exp(u) - 1) / u;
    case 2:
      return u == 0 ? X(1) : sin(u) / u;
    case 3:
      return u == 0 ? X(1) : u / log(1 + u / 2) / 2;
    case 4:
      return cbrt(u * u * u);
    case 5:
      return u * u > 0 ? (1 - cos(u)) / u : X(0);
    case 6:
      return max(u, 0) + min(u, 0);
    case 7:
      return cos(sqrt(u * u));
    case 8:
      return max(0, u) + log1p(exp(-abs(u)));
    case 9:
      return u > 0 || u < 0 ? tan(u / 2) : X(0);
    case 10:
      return sqrt(u * u * u * u) + u;
    default:
      return u == 0 ? X(0) : (u - sin(u)) / (u * u);
  }
}

// The same functions as Taylor series, which are exact at 0 up to the second derivative.
template <class X> X without_shortcut(std::size_t kind, const X& u) {
  using std::numbers::ln2;
  constexpr std::array<std::array<double, 3>, shortcut_kinds> series{{{0, 3, 3},
                                                                      {1, 0.5, 1.0 / 6},
                                                                      {1, 0, -1.0 / 6},
                                                                      {1, 0.25, -1.0 / 48},
                                                                      {0, 1, 0},
                                                                      {0, 0.5, 0},
                                                                      {0, 1, 0},
                                                                      {1, 0, -0.5},
                                                                      {ln2, 0.5, 0.125},
                                                                      {0, 0.5, 0},
                                                                      {0, 1, 1},
                                                                      {0, 1.0 / 6, 0}}};
  return series[kind][0] + u * (series[kind][1] + u * series[kind][2]);
}

}  // namespace test
