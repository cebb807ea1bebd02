#pragma once

#ifdef __CUDACC__
#define FLUXION_HOST_DEVICE __host__ __device__
#else
#define FLUXION_HOST_DEVICE
#endif

// A tangent that crosses a call goes through memory, and the compiler forgets which parts of it are zero.
// A debug build would only take three times as long to compile.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define FLUXION_INLINE [[gnu::always_inline]] FLUXION_HOST_DEVICE inline
#define FLUXION_INLINE_LAMBDA __attribute__((always_inline))
#else
#define FLUXION_INLINE FLUXION_HOST_DEVICE inline
#define FLUXION_INLINE_LAMBDA
#endif

// At -O2, GCC keeps a short loop, and with it keeps in memory the numbers that the loop indexes.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#define FLUXION_UNROLL _Pragma("GCC unroll 24")
#else
#define FLUXION_UNROLL
#endif
