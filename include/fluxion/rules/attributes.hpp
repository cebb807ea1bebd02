#pragma once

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

// For a driver's way to the user's function, which `flatten` should inline. Clang's needs the help; GCC's would be
// stopped by it, for the reason above.
#ifdef __clang__
#define FLUXION_CONDUIT FLUXION_INLINE
#define FLUXION_CONDUIT_LAMBDA FLUXION_INLINE_LAMBDA
#else
#define FLUXION_CONDUIT inline
#define FLUXION_CONDUIT_LAMBDA
#endif

// At -O2, GCC keeps a short loop, and with it keeps in memory the numbers that the loop indexes.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#define FLUXION_UNROLL _Pragma("GCC unroll 24")
#else
#define FLUXION_UNROLL
#endif
