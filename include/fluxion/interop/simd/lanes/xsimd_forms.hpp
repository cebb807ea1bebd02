// The rules' values on lanes, from xsimd where it is within 4 ulp, as measured. Its erf, erfc and pow never are.
#pragma once

#include "lane_by_lane.hpp"

namespace fluxion::FLUXION_DETAIL {

#define FLUXION_FORM_OF(call, Rule, trusted)                                             \
  template <class L> FLUXION_INLINE L vector_form(const rules::Rule& rule, const L& x) { \
    const L v(xsimd::call);                                                              \
    return patched(rule, trusted, v, x);                                                 \
  }
#define FLUXION_VECTOR_FORM(function, Rule, trusted) FLUXION_FORM_OF(function(x.batch), Rule, trusted)
#define FLUXION_BOUNDED_FORM(function, Rule, trusted) FLUXION_FORM_OF(function(bounded(x)), Rule, trusted)

// Short of where an exponential leaves the normal range.
template <class L> FLUXION_INLINE auto moderate(const L& x) { return abs(x) < (sizeof(Scalar<L>) == 4 ? 80 : 700); }

// Near a zero or a pole, xsimd's reduction of the angle is too short.
template <class L> FLUXION_INLINE auto clear_of_zeros(const L& x, const L& v) {
  return both(both(abs(v) >= min(abs(x), 1) * 0x1p-16, abs(v) < 0x1p16), is_bounded(x));
}

FLUXION_BOUNDED_FORM(exp, Exp, either(moderate(x), x < -800))
FLUXION_BOUNDED_FORM(exp2, Exp2, moderate(x))
FLUXION_BOUNDED_FORM(expm1, Expm1, both(moderate(x), x != 0))
FLUXION_BOUNDED_FORM(sinh, Sinh, moderate(x))
FLUXION_BOUNDED_FORM(cosh, Cosh, moderate(x))
FLUXION_BOUNDED_FORM(tanh, Tanh, is_bounded(x))
FLUXION_VECTOR_FORM(log, Log, isnormal(x))
FLUXION_VECTOR_FORM(log2, Log2, isnormal(x))
FLUXION_VECTOR_FORM(log10, Log10, isnormal(x))
FLUXION_VECTOR_FORM(log1p, Log1p, both(isfinite(v), x != 0))
FLUXION_VECTOR_FORM(cbrt, Cbrt, isnormal(x))
FLUXION_BOUNDED_FORM(tan, Tan, clear_of_zeros(x, v))
FLUXION_VECTOR_FORM(asin, Asin, isfinite(v))
FLUXION_VECTOR_FORM(acos, Acos, isfinite(v))
FLUXION_VECTOR_FORM(atan, Atan, isfinite(x))
FLUXION_VECTOR_FORM(asinh, Asinh, isfinite(v))
FLUXION_VECTOR_FORM(acosh, Acosh, both(x >= 1, x < 500))
FLUXION_VECTOR_FORM(atanh, Atanh, isfinite(v))

template <class L> FLUXION_INLINE L vector_form(const rules::Atan2& rule, const L& y, const L& x) {
  const L ratio = y / x;
  return patched(rule, isnormal(ratio), atan(ratio) + choose(x < 0, chain(rules::Sign{}, y) * rules::pi(x), 0), y, x);
}

template <class L> FLUXION_INLINE SinCos<L> vector_sincos(const L& x) {
  const auto [sine, cosine] = xsimd::sincos(bounded(x));
  return {patched(rules::Sin{}, clear_of_zeros(x, L(sine)), L(sine), x),
          patched(rules::Cos{}, clear_of_zeros(x, L(cosine)), L(cosine), x)};
}

}  // namespace fluxion::FLUXION_DETAIL
