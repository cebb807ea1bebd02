// The rules' values on lanes, from glibc's libmvec, which is linked as a part of its libm.
#pragma once

#include "lane_by_lane.hpp"

// The start of a function's symbol, for doubles and for floats.
#if defined(__AVX512F__)
#define FLUXION_DOUBLES "_ZGVeN8"
#define FLUXION_FLOATS "_ZGVeN16"
#elif defined(__AVX2__)
#define FLUXION_DOUBLES "_ZGVdN4"
#define FLUXION_FLOATS "_ZGVdN8"
#elif defined(__AVX__)
#define FLUXION_DOUBLES "_ZGVcN4"
#define FLUXION_FLOATS "_ZGVcN8"
#else
#define FLUXION_DOUBLES "_ZGVbN2"
#define FLUXION_FLOATS "_ZGVbN4"
#endif

#define FLUXION_UNARY(function)                                                    \
  Doubles vector_##function(Doubles) noexcept asm(FLUXION_DOUBLES "v_" #function); \
  Floats vector_##function(Floats) noexcept asm(FLUXION_FLOATS "v_" #function "f");

#define FLUXION_UNARY_FORM(function, Rule)                                                   \
  FLUXION_UNARY(function)                                                                    \
  template <class L> FLUXION_INLINE L vector_form(const rules::Rule& /*rule*/, const L& x) { \
    return L(typename L::Batch(vector_##function(x.batch.data)));                            \
  }

#define FLUXION_BINARY_FORM(function, Rule)                                                              \
  Doubles vector_##function(Doubles, Doubles) noexcept asm(FLUXION_DOUBLES "vv_" #function);             \
  Floats vector_##function(Floats, Floats) noexcept asm(FLUXION_FLOATS "vv_" #function "f");             \
  template <class L> FLUXION_INLINE L vector_form(const rules::Rule& /*rule*/, const L& x, const L& y) { \
    return L(typename L::Batch(vector_##function(x.batch.data, y.batch.data)));                          \
  }

namespace fluxion::FLUXION_DETAIL {

using Doubles = NativeLanes<double>::Batch::register_type;
using Floats = NativeLanes<float>::Batch::register_type;

FLUXION_UNARY_FORM(acos, Acos)
FLUXION_UNARY_FORM(acosh, Acosh)
FLUXION_UNARY_FORM(asin, Asin)
FLUXION_UNARY_FORM(asinh, Asinh)
FLUXION_UNARY_FORM(atan, Atan)
FLUXION_UNARY_FORM(atanh, Atanh)
FLUXION_UNARY_FORM(cbrt, Cbrt)
FLUXION_UNARY_FORM(cos, Cos)
FLUXION_UNARY_FORM(cosh, Cosh)
FLUXION_UNARY_FORM(erf, Erf)
FLUXION_UNARY_FORM(erfc, Erfc)
FLUXION_UNARY_FORM(exp2, Exp2)
FLUXION_UNARY_FORM(expm1, Expm1)
FLUXION_UNARY_FORM(log, Log)
FLUXION_UNARY_FORM(log10, Log10)
FLUXION_UNARY_FORM(log1p, Log1p)
FLUXION_UNARY_FORM(log2, Log2)
FLUXION_UNARY_FORM(sin, Sin)
FLUXION_UNARY_FORM(sinh, Sinh)
FLUXION_UNARY_FORM(tan, Tan)
FLUXION_UNARY_FORM(tanh, Tanh)
FLUXION_BINARY_FORM(atan2, Atan2)
FLUXION_BINARY_FORM(pow, Pow)

// The far tail of a bell curve is common, and glibc would take it lane by lane.
FLUXION_UNARY(exp)
template <class L> FLUXION_INLINE L vector_form(const rules::Exp& /*rule*/, const L& x) {
  const auto vanishes = x < (sizeof(Scalar<L>) == 4 ? -110 : -750);
  if (!vanishes.any()) [[likely]]
    return L(typename L::Batch(vector_exp(x.batch.data)));
  return choose(vanishes, 0, L(typename L::Batch(vector_exp(choose(vanishes, 0, x).batch.data))));
}

template <class L> FLUXION_INLINE SinCos<L> vector_sincos(const L& x) {
  return {vector_form(rules::Sin{}, x), vector_form(rules::Cos{}, x)};
}

}  // namespace fluxion::FLUXION_DETAIL
