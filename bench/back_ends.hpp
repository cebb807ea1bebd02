#pragma once

#include <fluxion/backends/kernel_cache.hpp>

#include "contest.hpp"

namespace bench {

// The same work, with machine code limited to an instruction set.
inline Work on_instructions(fluxion::InstructionSet most, Work work) {
  work.run = [most, run = work.run] {
    fluxion::limit_machine_code(most);
    run();
    fluxion::limit_machine_code(fluxion::InstructionSet::avx512);
  };
  return work;
}

// Makes the next call a first call.
inline void forget_kernels() { fluxion::detail::KernelCache<double>::instance().clear(); }

}  // namespace bench
