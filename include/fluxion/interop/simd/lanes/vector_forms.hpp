// The rules' values on lanes. A rule that has no form here is taken lane by lane.
#pragma once

#include "lane_by_lane.hpp"

// glibc's functions are up to two and a half times as fast as xsimd's, and accurate everywhere.
#if defined(__x86_64__) && defined(__LP64__) && defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 235 && \
    !defined(FLUXION_NO_LIBMVEC)
#include "glibc_forms.hpp"
#else
#include "xsimd_forms.hpp"
#endif

namespace fluxion::FLUXION_DETAIL {

template <class L> FLUXION_INLINE L vector_form(const rules::Abs& /*rule*/, const L& x) {
  return L(xsimd::abs(x.batch));
}
template <class L> FLUXION_INLINE L vector_form(const rules::Sqrt& /*rule*/, const L& x) {
  return L(xsimd::sqrt(x.batch));
}

template <class L> FLUXION_INLINE L with_sign_of(const L& x, const typename L::Batch& magnitude) {
  return L((x.batch & L(-0.0).batch) | magnitude);
}
template <class L> FLUXION_INLINE L vector_form(const rules::Sign& /*rule*/, const L& x) {
  return with_sign_of(x, L(1).batch);
}

#define FLUXION_ROUNDING_FORM(function, Rule)                                             \
  template <class L> FLUXION_INLINE L vector_form(const rules::Rule& rule, const L& x) {  \
    return patched(rule, is_bounded(x), with_sign_of(x, xsimd::function(bounded(x))), x); \
  }
FLUXION_ROUNDING_FORM(floor, Floor)
FLUXION_ROUNDING_FORM(ceil, Ceil)
FLUXION_ROUNDING_FORM(trunc, Trunc)

template <class L> FLUXION_INLINE L vector_form(const rules::Hypot& rule, const L& x, const L& y) {
  const L square = x * x + y * y;
  return patched(rule, isnormal(square), sqrt(square), x, y);
}

// These values are written in other functions, and so work on lanes as they stand.
template <OneOf<rules::Logistic, rules::Log1pExp> R, class L> FLUXION_INLINE L vector_form(const R& rule, const L& x) {
  return rule.value(x);
}

// Near its zero, this one magnifies the errors of its parts.
template <class L> FLUXION_INLINE L vector_form(const rules::LogAddExp& rule, const L& x, const L& y) {
  const L v = rules::LogAddExp::value(x, y);
  return patched(rule, abs(v) >= v - max(x, y), v, x, y);
}

}  // namespace fluxion::FLUXION_DETAIL
