// What depends on the compiler and its flags.
#pragma once

#if defined(__GNUC__) && !defined(__CUDACC__) && !defined(FLUXION_NO_SIMD)
#define FLUXION_SIMD 1
#else
#define FLUXION_SIMD 0
#endif

// The internal types differ from target to target, and so does the way that functions pass them. Each target has its
// own namespace for them, so that files built with different flags link into a correct program. An inline namespace
// round `detail` would not do: Clang leaves it out of the symbols. The public types have one name and one layout
// everywhere.
#if !FLUXION_SIMD
#define FLUXION_DETAIL detail_scalar
#elif defined(__AVX512F__)
#define FLUXION_DETAIL detail_vector64
#elif defined(__AVX__)
#define FLUXION_DETAIL detail_vector32
#else
#define FLUXION_DETAIL detail_vector16
#endif

namespace fluxion {
namespace FLUXION_DETAIL {

// For the tags and bases of the types that users' code handles. Argument-dependent lookup searches their namespace, so
// it must hold no functions: a user's own `length(v)` would otherwise meet ours.
namespace no_adl {}
using namespace no_adl;

}  // namespace FLUXION_DETAIL

namespace detail = FLUXION_DETAIL;

// The drivers have names that users' own templates have too. Argument-dependent lookup ignores a using-directive.
namespace drivers {}
using namespace drivers;

}  // namespace fluxion

#ifdef __CUDACC__
#define FLUXION_HOST_DEVICE __host__ __device__
#else
#define FLUXION_HOST_DEVICE
#endif

// A tangent that crosses a call goes through memory, and the compiler forgets which parts of it are zero.
// A debug build would only take three times as long to compile.
// GCC leaves calls from these to ordinary functions, even std::array::operator[], until it is too late to keep numbers
// in registers. So the hot paths use C arrays, built-ins and each other alone.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define FLUXION_INLINE [[gnu::always_inline]] FLUXION_HOST_DEVICE inline
#define FLUXION_INLINE_LAMBDA __attribute__((always_inline))
#else
#define FLUXION_INLINE FLUXION_HOST_DEVICE inline
#define FLUXION_INLINE_LAMBDA
#endif

// The same for the drivers, which run on the host alone.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define FLUXION_CONDUIT [[gnu::always_inline]] inline
#else
#define FLUXION_CONDUIT inline
#endif
#define FLUXION_CONDUIT_LAMBDA FLUXION_INLINE_LAMBDA

// At -O2, GCC keeps a short loop, and with it keeps in memory the numbers that the loop indexes.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#define FLUXION_UNROLL _Pragma("GCC unroll 24")
#else
#define FLUXION_UNROLL
#endif

// The standard's functions are ordinary ones, which GCC inlines too late and device code cannot call.
#ifdef __GNUC__
#define FLUXION_BIT_CAST(To, from) __builtin_bit_cast(To, from)
#define FLUXION_IS_CONSTANT_EVALUATED() __builtin_is_constant_evaluated()
#define FLUXION_PREFETCH(address) __builtin_prefetch(address, 0, 2)
#define FLUXION_UNREACHABLE() __builtin_unreachable()
#else
#define FLUXION_BIT_CAST(To, from) std::bit_cast<To>(from)
#define FLUXION_IS_CONSTANT_EVALUATED() std::is_constant_evaluated()
#define FLUXION_PREFETCH(address) static_cast<void>(address)
#define FLUXION_UNREACHABLE() static_cast<void>(0)
#endif
