#pragma once

#include <fluxion/backends/instruction_set.hpp>

#include "check.hpp"

namespace test {

// Runs `check` on the interpreters, and with machine code for each instruction set that this processor has.
template <class Check> void on_each_back_end(const Check& check) {
  using enum fluxion::InstructionSet;
  for (const auto set : {none, avx2, avx512}) {
    fluxion::limit_machine_code(set);
    INFO("instruction set ", static_cast<int>(set));
    if (fluxion::machine_code() == set) check();
  }
}

}  // namespace test
