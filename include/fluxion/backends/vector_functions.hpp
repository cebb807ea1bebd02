// The built-in rules' values on arrays, from a vector library.
#pragma once

#include <array>
#include <cstring>
#include <string_view>

#include "fluxion/rules/table.hpp"
#include "instruction_set.hpp"

namespace fluxion::FLUXION_DETAIL {

// `apply` takes arrays with room for whole vectors of 64 bytes. A function of one argument gets x as y too.
template <class T> struct VectorFunction {
  void (*apply)(const VectorFunction& self, const T* x, const T* y, T* out, std::size_t count) = nullptr;
  void (*library_function)() = nullptr;
  bool is_exp = false;
};

}  // namespace fluxion::FLUXION_DETAIL

// glibc's functions are up to two and a half times as fast as xsimd's, and accurate everywhere. They are in libmvec,
// which is linked as a part of libm.
#if FLUXION_X86 && defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 235 && !defined(FLUXION_NO_LIBMVEC)

// ENTRY(function, a `v` for each argument)
// clang-format off
#define FLUXION_LIBMVEC(ENTRY) \
  ENTRY(acos, v) ENTRY(acosh, v) ENTRY(asin, v) ENTRY(asinh, v) ENTRY(atan, v) \
  ENTRY(atan2, vv) ENTRY(atanh, v) ENTRY(cbrt, v) ENTRY(cos, v) ENTRY(cosh, v) \
  ENTRY(erf, v) ENTRY(erfc, v) ENTRY(exp, v) ENTRY(exp2, v) ENTRY(expm1, v) \
  ENTRY(hypot, vv) ENTRY(log, v) ENTRY(log10, v) ENTRY(log1p, v) ENTRY(log2, v) \
  ENTRY(pow, vv) ENTRY(sin, v) ENTRY(sinh, v) ENTRY(tan, v) ENTRY(tanh, v)
// clang-format on

// For doubles and for floats, in vectors of 16, 32 and 64 bytes. Only their addresses are taken here.
#define FLUXION_DECLARE_VECTOR_FORMS(function, arguments)            \
  void function##_d16() asm("_ZGVbN2" #arguments "_" #function);     \
  void function##_d32() asm("_ZGVdN4" #arguments "_" #function);     \
  void function##_d64() asm("_ZGVeN8" #arguments "_" #function);     \
  void function##_f16() asm("_ZGVbN4" #arguments "_" #function "f"); \
  void function##_f32() asm("_ZGVdN8" #arguments "_" #function "f"); \
  void function##_f64() asm("_ZGVeN16" #arguments "_" #function "f");

#define FLUXION_LIST_VECTOR_FORMS(function, arguments) \
  Forms{#function,                                     \
        sizeof #arguments - 1,                         \
        {function##_d16, function##_d32, function##_d64, function##_f16, function##_f32, function##_f64}},

// call_N(x, y, function) replaces the vector at x by the function's value. It is assembly because Clang passes wide
// vectors in memory unless the whole file is compiled for them, where the library expects them in registers.
// The far tail of a bell curve is common, and glibc's exp would take it lane by lane.
#define FLUXION_DEFINE_VECTOR_CALL(bytes, instructions, move, registers)                                            \
  [[gnu::naked, gnu::noinline]] inline void call_##bytes(void* /*x*/, const void* /*y*/, void (* /*function*/)()) { \
    asm("push %rdi;" move " (%rdi), %" registers "0;" move " (%rsi), %" registers "1; call *%rdx; pop %rdi;" move   \
        " %" registers "0, (%rdi); ret");                                                                           \
  }                                                                                                                 \
  template <class T>                                                                                                \
  [[gnu::target(instructions)]] void apply_##bytes(const VectorFunction<T>& self, const T* x, const T* y, T* out,   \
                                                   std::size_t count) {                                             \
    using V [[gnu::vector_size(bytes)]] = T;                                                                        \
    for (std::size_t k = 0; k < count; k += (bytes) / sizeof(T)) {                                                  \
      V a;                                                                                                          \
      V b;                                                                                                          \
      std::memcpy(&a, x + k, bytes);                                                                                \
      std::memcpy(&b, y + k, bytes);                                                                                \
      if (self.is_exp) {                                                                                            \
        const auto vanishes = a < static_cast<T>(sizeof(T) == 4 ? -110 : -750);                                     \
        a = vanishes ? V{} : a;                                                                                     \
        FLUXION_CALL_VECTOR_FORM(bytes);                                                                            \
        a = vanishes ? V{} : a;                                                                                     \
      } else {                                                                                                      \
        FLUXION_CALL_VECTOR_FORM(bytes);                                                                            \
      }                                                                                                             \
      std::memcpy(out + k, &a, bytes);                                                                              \
    }                                                                                                               \
  }

#ifdef __clang__
#define FLUXION_CALL_VECTOR_FORM(bytes) call_##bytes(&a, &b, self.library_function)
#else
#define FLUXION_CALL_VECTOR_FORM(bytes) a = reinterpret_cast<V (*)(V, V)>(self.library_function)(a, b)
#endif

namespace fluxion::FLUXION_DETAIL {

namespace libmvec {
FLUXION_LIBMVEC(FLUXION_DECLARE_VECTOR_FORMS)
// NOLINTBEGIN(*-reinterpret-cast)
FLUXION_DEFINE_VECTOR_CALL(16, "sse2", "movups", "xmm")
FLUXION_DEFINE_VECTOR_CALL(32, "avx2", "vmovups", "ymm")
FLUXION_DEFINE_VECTOR_CALL(64, "avx512f", "vmovups", "zmm")
// NOLINTEND(*-reinterpret-cast)
}  // namespace libmvec

template <class T> VectorFunction<T> vector_function(std::string_view name, std::size_t arity, std::size_t bytes) {
  using namespace libmvec;
  struct Forms {
    std::string_view name;
    std::size_t arity;
    std::array<void (*)(), 6> functions;
  };
  static constexpr std::array all{FLUXION_LIBMVEC(FLUXION_LIST_VECTOR_FORMS)};
  const auto found = std::ranges::find(all, name, &Forms::name);
  if (found == all.end() || found->arity != arity) return {};
  const std::size_t width = bytes / 32;
  return {std::array{&apply_16<T>, &apply_32<T>, &apply_64<T>}[width],
          found->functions[(sizeof(T) == 4 ? 3 : 0) + width], name == "exp"};
}

}  // namespace fluxion::FLUXION_DETAIL

#elif __has_include(<xsimd/xsimd.hpp>) && !defined(__CUDACC__)

#include "xsimd_functions.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class T>
VectorFunction<T> vector_function(std::string_view name, std::size_t /*arity*/, std::size_t /*bytes*/) {
  return {XsimdFunctions<T>::template named<VectorFunction<T>>(name)};
}

}  // namespace fluxion::FLUXION_DETAIL

#else

namespace fluxion::FLUXION_DETAIL {

template <class T>
VectorFunction<T> vector_function(std::string_view /*name*/, std::size_t /*arity*/, std::size_t /*bytes*/) {
  return {};
}

}  // namespace fluxion::FLUXION_DETAIL

#endif
