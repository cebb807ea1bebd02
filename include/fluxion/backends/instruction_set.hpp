// Which instructions this process may use, as found while it runs.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>

#include "fluxion/core/attributes.hpp"

#if defined(__x86_64__) && defined(__LP64__) && defined(__GNUC__) && !defined(__CYGWIN__) && !defined(__CUDACC__)
#define FLUXION_X86 1
#else
#define FLUXION_X86 0
#endif

#if FLUXION_X86 && __has_include(<xbyak/xbyak.h>) && !defined(FLUXION_NO_XBYAK)
#define FLUXION_XBYAK 1
#else
#define FLUXION_XBYAK 0
#endif

namespace fluxion {

enum class InstructionSet : unsigned char { none, avx2, avx512 };

namespace state {
inline std::atomic<InstructionSet> instruction_limit = InstructionSet::avx512;
}

/// From now on, batches and programs make machine code with no more than these instructions. `none` turns that off.
inline void limit_machine_code(InstructionSet most) { state::instruction_limit = most; }

namespace FLUXION_DETAIL {

inline InstructionSet processor_instructions() {
#if FLUXION_X86
  __builtin_cpu_init();  // A static constructor may get here first.
  if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) return InstructionSet::avx512;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return InstructionSet::avx2;
#endif
  return InstructionSet::none;
}

struct Target {
  InstructionSet code;
  std::size_t vector_bytes;  // For the vector functions and for gathering points, which the interpreter has too.

  static Target current() {
    const InstructionSet limit = state::instruction_limit;
    const InstructionSet set =
        std::min(processor_instructions(), limit == InstructionSet::none ? InstructionSet::avx512 : limit);
    return {FLUXION_XBYAK ? std::min(set, limit) : InstructionSet::none, std::size_t{16} << static_cast<unsigned>(set)};
  }

  friend bool operator==(const Target&, const Target&) = default;
};

}  // namespace FLUXION_DETAIL

/// The instructions that machine code is made with, or `none` if the interpreters run.
inline InstructionSet machine_code() { return detail::Target::current().code; }

}  // namespace fluxion
