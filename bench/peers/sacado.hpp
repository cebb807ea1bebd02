#pragma once

// Only the parts that need neither MPI nor Kokkos.
#include <Sacado_Fad_Exp_SFad.hpp>
#include <Sacado_Fad_SFad.hpp>
#include <numbers>

namespace bench {

// Sacado 13 has no erfc. This one costs what a built-in one would.
template <class Fad> Fad sacado_erfc(Fad x) {
  using Value = typename Fad::value_type;
  const Value slope = -2 * std::numbers::inv_sqrtpi * exp(-x.val() * x.val());
  x.val() = erfc(x.val());
  for (int i = 0; i < x.size(); ++i) x.fastAccessDx(i) *= slope;
  return x;
}

template <template <class, int> class Fad> struct SacadoDesign {
  template <int N> using Number = Fad<double, N>;

  template <int N> static Number<N> variable(double x, int direction) { return Number<N>(N, direction, x); }
  static double value(const auto& y) { return y.val(); }
  static double derivative(const auto& y, int direction) { return y.fastAccessDx(direction); }
};

// Sacado has two implementations of SFad, and neither is always the faster.
struct SacadoClassic : SacadoDesign<Sacado::Fad::SFad> {
  static constexpr const char* name = "Sacado SFad";
};
struct SacadoExp : SacadoDesign<Sacado::Fad::Exp::SFad> {
  static constexpr const char* name = "Sacado Exp";
};

}  // namespace bench

// Only the Black-Scholes kernel, which has five inputs, calls erfc.
namespace Sacado::Fad {
template <class E> auto erfc(const Expr<E>& x) { return bench::sacado_erfc(SFad<typename Expr<E>::value_type, 5>(x)); }

namespace Exp {
template <class E> auto erfc(const Expr<E>& x) { return bench::sacado_erfc(SFad<typename E::value_type, 5>(x)); }
}  // namespace Exp
}  // namespace Sacado::Fad
