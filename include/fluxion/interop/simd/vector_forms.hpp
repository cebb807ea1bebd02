// The rules' values on lanes. xsimd serves where it is within 4 ulp, as measured; other lanes get the scalar function.
#pragma once

#include "fluxion/numbers/selection.hpp"
#include "fluxion/rules/table.hpp"
#include "lanes.hpp"

namespace fluxion::detail {

// Replaces the lanes in `which` by the rule's scalar value. Lanes that have dropped out may hold anything.
template <class R, class L, class... Args>
[[gnu::noinline]] L lane_by_lane(const R& rule, unsigned which, L known, Args... args) {
  auto values = known.array();
  [&](const auto&... arrays) {
    for (which &= Following::now().active; which != 0; which &= which - 1) {
      const auto lane = static_cast<std::size_t>(std::countr_zero(which));
      values[lane] = chain(rule, arrays[lane]...);
    }
  }(args.array()...);
  return L::load(values.data());
}

template <class R, class L, class... Args>
FLUXION_INLINE L patched(const R& rule, const typename L::Mask& trusted, const L& value, const Args&... args) {
  return trusted.all() ? value : lane_by_lane(rule, ~trusted.bits(), value, args...);
}

// Out of line, to keep a function's one body small.
template <class F, class Batch> [[gnu::noinline, gnu::const]] Batch outlined(Batch x) { return F{}(x); }

// Some forms convert a multiple of their argument to an integer, which is undefined for a huge number or a NaN.
inline constexpr double huge_argument = 0x1p28;
template <class Batch> FLUXION_INLINE Batch bounded(Batch b) {
  const Batch limit(static_cast<typename Batch::value_type>(huge_argument));
  return xsimd::select(b < limit, xsimd::max(b, -limit), limit);
}
template <class L> FLUXION_INLINE auto unchanged_by_bound(const L& x) { return abs(x) < huge_argument; }

#define FLUXION_FORM_OF(call, Rule, trusted)                                             \
  template <class L> FLUXION_INLINE L vector_form(const rules::Rule& rule, const L& x) { \
    const auto form = [](typename L::Batch b) { return xsimd::call; };                   \
    const L v = L::map_batches(outlined<decltype(form), typename L::Batch>, x);          \
    return patched(rule, trusted, v, x);                                                 \
  }
#define FLUXION_VECTOR_FORM(function, Rule, trusted) FLUXION_FORM_OF(function(b), Rule, trusted)
#define FLUXION_BOUNDED_FORM(function, Rule, trusted) FLUXION_FORM_OF(function(bounded(b)), Rule, trusted)

#define FLUXION_EXACT_FORM(function, Rule)                                                                  \
  template <class L> FLUXION_INLINE L vector_form(const rules::Rule& /*rule*/, const L& x) {                \
    return L::map_batches([](typename L::Batch b) FLUXION_INLINE_LAMBDA { return xsimd::function(b); }, x); \
  }

// Short of where an exponential leaves the normal range.
template <class L> FLUXION_INLINE auto moderate(const L& x) { return abs(x) < (sizeof(Scalar<L>) == 4 ? 80 : 700); }

// Near a zero or a pole, xsimd's reduction of the angle is too short.
template <class L> FLUXION_INLINE auto clear_of_zeros(const L& x, const L& v) {
  return both(both(abs(v) >= min(abs(x), 1) * 0x1p-16, abs(v) < 0x1p16), unchanged_by_bound(x));
}

FLUXION_EXACT_FORM(abs, Abs)
FLUXION_EXACT_FORM(sqrt, Sqrt)
FLUXION_BOUNDED_FORM(floor, Floor, both(unchanged_by_bound(x), v != 0))
FLUXION_BOUNDED_FORM(ceil, Ceil, both(unchanged_by_bound(x), v != 0))
FLUXION_BOUNDED_FORM(trunc, Trunc, both(unchanged_by_bound(x), v != 0))
FLUXION_BOUNDED_FORM(exp, Exp, either(moderate(x), x < -800))
FLUXION_BOUNDED_FORM(exp2, Exp2, moderate(x))
FLUXION_BOUNDED_FORM(expm1, Expm1, moderate(x))
FLUXION_BOUNDED_FORM(sinh, Sinh, moderate(x))
FLUXION_BOUNDED_FORM(cosh, Cosh, moderate(x))
FLUXION_BOUNDED_FORM(tanh, Tanh, isfinite(x))
FLUXION_VECTOR_FORM(log, Log, isnormal(x))
FLUXION_VECTOR_FORM(log2, Log2, isnormal(x))
FLUXION_VECTOR_FORM(log10, Log10, isnormal(x))
FLUXION_VECTOR_FORM(log1p, Log1p, isfinite(v))
FLUXION_VECTOR_FORM(cbrt, Cbrt, isnormal(x))
FLUXION_BOUNDED_FORM(tan, Tan, clear_of_zeros(x, v))
FLUXION_VECTOR_FORM(asin, Asin, isfinite(v))
FLUXION_VECTOR_FORM(acos, Acos, isfinite(v))
FLUXION_VECTOR_FORM(atan, Atan, isfinite(x))
FLUXION_VECTOR_FORM(asinh, Asinh, isfinite(v))
FLUXION_VECTOR_FORM(acosh, Acosh, both(x >= 1, x < 500))
FLUXION_VECTOR_FORM(atanh, Atanh, isfinite(v))

template <class L> FLUXION_INLINE L vector_form(const rules::Sign& /*rule*/, const L& x) {
  using Batch = typename L::Batch;
  return L::map_batches(
      [](Batch b) FLUXION_INLINE_LAMBDA { return (b & Batch(Scalar<L>(-0.0))) | Batch(Scalar<L>(1)); }, x);
}

template <class L> FLUXION_INLINE L vector_form(const rules::Hypot& rule, const L& x, const L& y) {
  const L square = x * x + y * y;
  return patched(rule, isnormal(square), sqrt(square), x, y);
}

template <class L> FLUXION_INLINE L vector_form(const rules::Atan2& rule, const L& y, const L& x) {
  const L ratio = y / x;
  return patched(rule, isnormal(ratio), atan(ratio) + choose(x < 0, chain(rules::Sign{}, y) * rules::pi(x), 0), y, x);
}

// These values are written in other functions, and so work on lanes as they stand.
template <class R, class... Args>
  requires std::same_as<R, rules::SmallPower> || std::same_as<R, rules::Logistic> || std::same_as<R, rules::Log1pExp> ||
           std::same_as<R, rules::LogAddExp>
FLUXION_INLINE auto vector_form(const R& rule, const Args&... args) {
  return rule.value(args...);
}

template <class Batch> struct SinesAndCosines {
  using T = typename Batch::value_type;
  using Parts = std::array<Batch, 128 / sizeof(Batch)>;
#ifdef __clang__
  using Both = Parts;
#else
  // As one vector, which lets GCC share a call between sin(x) and cos(x). At this size it has one ABI under all flags.
  using Both [[gnu::vector_size(128), gnu::aligned(alignof(Batch))]] = T;
#endif

  [[gnu::noinline, gnu::const]] static Both of(Batch x) {
    const auto [sine, cosine] = xsimd::sincos(bounded(x));
    return __builtin_bit_cast(Both, Parts{sine, cosine});
  }
  FLUXION_INLINE static Batch part(Batch x, std::size_t i) { return __builtin_bit_cast(Parts, of(x))[i]; }
};

template <class R, class L>
  requires std::same_as<R, rules::Sin> || std::same_as<R, rules::Cos>
FLUXION_INLINE L vector_form(const R& rule, const L& x) {
  using Batch = typename L::Batch;
  const L v = L::map_batches(
      [](Batch b)
          FLUXION_INLINE_LAMBDA { return SinesAndCosines<Batch>::part(b, std::same_as<R, rules::Cos> ? 1 : 0); },
      x);
  return patched(rule, clear_of_zeros(x, v), v, x);
}

}  // namespace fluxion::detail
