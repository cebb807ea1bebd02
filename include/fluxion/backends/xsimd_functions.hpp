// The built-in rules' values on arrays from xsimd, where it is within 4 ulp, as measured. Its erf, erfc and pow never
// are.
#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <string_view>
#include <xsimd/xsimd.hpp>

#include "fluxion/core/number.hpp"

// The function's vector form `v`, with the scalar one in the lanes where that is not `trusted`.
#define FLUXION_XSIMD_FORM(function, vector, trusted, ...)                                                       \
  if (name == #function) {                                                                                       \
    return +[](const Self& /*self*/, const T* xs, const T* ys, T* out, std::size_t count) {                      \
      for (std::size_t first = 0; first < count; first += B::size) {                                             \
        const B x = B::load_unaligned(xs + first);                                                               \
        [[maybe_unused]] const B y = B::load_unaligned(ys + first);                                              \
        const B v = vector;                                                                                      \
        v.store_unaligned(out + first);                                                                          \
        patch(trusted, first, [&](std::size_t k) { out[k] = std::function(xs[k] __VA_OPT__(, ) __VA_ARGS__); }); \
      }                                                                                                          \
    };                                                                                                           \
  }
#define FLUXION_PLAIN_FORM(function, trusted) FLUXION_XSIMD_FORM(function, xsimd::function(x), trusted, )
#define FLUXION_BOUNDED_FORM(function, trusted) FLUXION_XSIMD_FORM(function, xsimd::function(bounded(x)), trusted, )

namespace fluxion::FLUXION_DETAIL {

// Under GCC at -O0, the AVX-512BW code of xsimd 8 does not compile. Floating point does not need it.
using NativeArch =
    std::conditional_t<std::same_as<xsimd::default_arch, xsimd::avx512bw>, xsimd::avx512dq, xsimd::default_arch>;

template <class T, class Arch = NativeArch> class XsimdFunctions {
  using B = xsimd::batch<T, Arch>;
  using Mask = xsimd::batch_bool<T, Arch>;
  using Limits = std::numeric_limits<T>;

 public:
  template <class Self>
  static auto named(std::string_view name) -> void (*)(const Self&, const T*, const T*, T*, std::size_t) {
    FLUXION_BOUNDED_FORM(exp, moderate(x) | (x < B(-800)))
    FLUXION_BOUNDED_FORM(exp2, moderate(x))
    FLUXION_BOUNDED_FORM(expm1, moderate(x) & (x != B(0)))
    FLUXION_BOUNDED_FORM(sinh, moderate(x))
    FLUXION_BOUNDED_FORM(cosh, moderate(x))
    FLUXION_BOUNDED_FORM(tanh, is_bounded(x))
    FLUXION_BOUNDED_FORM(sin, clear_of_zeros(x, v))
    FLUXION_BOUNDED_FORM(cos, clear_of_zeros(x, v))
    FLUXION_BOUNDED_FORM(tan, clear_of_zeros(x, v))
    FLUXION_PLAIN_FORM(log, normal(x))
    FLUXION_PLAIN_FORM(log2, normal(x))
    FLUXION_PLAIN_FORM(log10, normal(x))
    FLUXION_PLAIN_FORM(log1p, finite(v) & (x != B(0)))
    FLUXION_PLAIN_FORM(cbrt, normal(x))
    FLUXION_PLAIN_FORM(asin, finite(v))
    FLUXION_PLAIN_FORM(acos, finite(v))
    FLUXION_PLAIN_FORM(atan, finite(x))
    FLUXION_PLAIN_FORM(asinh, finite(v))
    FLUXION_PLAIN_FORM(acosh, (x >= B(1)) & (x < B(500)))
    FLUXION_PLAIN_FORM(atanh, finite(v))
    FLUXION_XSIMD_FORM(atan2,
                       xsimd::atan(x / y) + xsimd::select(y < B(0), (x & B(-T(0))) | B(std::numbers::pi_v<T>), B(0)),
                       normal(x / y), ys[k])
    return nullptr;
  }

 private:
  template <class Redo> static void patch(const Mask& trusted, std::size_t first, const Redo& redo) {
    if (xsimd::all(trusted)) return;
    std::array<T, B::size> keep;
    xsimd::select(trusted, B(1), B(0)).store_unaligned(keep.data());
    for (std::size_t lane = 0; lane < B::size; ++lane) {
      if (keep[lane] == 0) redo(first + lane);
    }
  }

  static Mask finite(const B& x) { return xsimd::abs(x) <= B((Limits::max)()); }
  static Mask normal(const B& x) { return finite(x) & (xsimd::abs(x) >= B((Limits::min)())); }

  // Some functions convert a multiple of their argument to an integer, which is undefined for a huge one.
  static Mask is_bounded(const B& x) { return xsimd::abs(x) < B(T(0x1p28)); }
  static B bounded(const B& x) { return xsimd::select(is_bounded(x), x, B(-800)); }

  // Short of where an exponential leaves the normal range.
  static Mask moderate(const B& x) { return xsimd::abs(x) < B(T(sizeof(T) == 4 ? 80 : 700)); }

  // Near a zero or a pole, xsimd's reduction of the angle is too short.
  static Mask clear_of_zeros(const B& x, const B& v) {
    return (xsimd::abs(v) >= (xsimd::min)(xsimd::abs(x), B(1)) * B(T(0x1p-16))) & (xsimd::abs(v) < B(T(0x1p16))) &
           is_bounded(x) & (x != B(0));
  }
};

}  // namespace fluxion::FLUXION_DETAIL
