// Instructions for a machine whose accumulator and slots of memory each hold one number of a block of
// points. Loads and stores are what take its time.
#pragma once

#include "fluxion/interop/simd/trace/circuit.hpp"

namespace fluxion::FLUXION_DETAIL {

// Where an operand is. A uniform is one vector for all the points.
enum class Source : std::uint8_t { none, uniform, slot, accumulator };

// x y + z, x y - z, z - x y; or x where y holds, and z where it does not.
enum class Join : std::uint8_t { sum, minus_term, minus_product, select };

// The kind of an arithmetic instruction.
struct Form {
  Source x, y, z;
  Join join;

  [[nodiscard]] constexpr unsigned index() const {
    const auto bits = [](auto field, unsigned first) { return static_cast<unsigned>(field) << first; };
    return bits(x, 0) | bits(y, 2) | bits(z, 4) | bits(join, 6);
  }
  static constexpr Form at(unsigned index) {
    return {static_cast<Source>(index & 3U), static_cast<Source>(index >> 2U & 3U),
            static_cast<Source>(index >> 4U & 3U), static_cast<Join>(index >> 6U)};
  }

  // Factors are sorted, and arithmetic on uniforms alone is done beforehand.
  [[nodiscard]] constexpr bool occurs() const {
    using enum Source;
    if (join == Join::select) return x != none && y > uniform && z != none;
    if (x == uniform) return y == none && z == none && join == Join::sum;
    return x != none && y <= x && (z != none || join == Join::sum);
  }
};

// Places are bytes from the start of the machine's memory.
struct Instruction {
  static constexpr unsigned stop = 0;
  static constexpr unsigned put = 1;   // The accumulator, into row x and column y of the result.
  static constexpr unsigned call = 2;  // Kernel x, with a second result at y. Its operands are the next instruction.

  // Plus a Form's index. The result stays in the accumulator, and also goes to the place `to` unless that is 0.
  static constexpr unsigned arithmetic = 3;

  std::uint32_t code = stop, to = 0, x = 0, y = 0, z = 0;
};

// A constant of the trace, or arithmetic on two earlier uniforms.
struct Uniform {
  Gate::Op op;
  std::uint32_t a, b;
};

// The memory holds the uniforms, then the slots, of which the first are filled with the inputs.
struct Routine {
  Roomy<Uniform> uniforms;
  Roomy<Instruction> instructions;
  std::size_t slots = 0;
  std::size_t traffic = 0;  // Its loads, and twice its stores.

  [[nodiscard]] bool exists() const { return !instructions.empty(); }
};

// Either may not exist. There is a backward one only where it is the faster.
struct Routines {
  Routine forward, backward;
};

}  // namespace fluxion::FLUXION_DETAIL
