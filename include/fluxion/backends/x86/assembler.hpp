// The x86-64 instructions that kernels are made of, in whichever form suits the precision, the width and the processor.
// A condition is a register with all of a lane's bits set or clear.
#pragma once

#if !defined(__cpp_exceptions) && !defined(XBYAK_NO_EXCEPTION)
#define XBYAK_NO_EXCEPTION
#endif
#include <xbyak/xbyak.h>

#include "fluxion/backends/instruction_set.hpp"
#include "fluxion/graph/callee.hpp"

#define FLUXION_PACKED(name, ...) \
  if constexpr (single)           \
    name##ps(__VA_ARGS__);        \
  else                            \
    name##pd(__VA_ARGS__)
#define FLUXION_SCALAR(name, ...) \
  if constexpr (single)           \
    name##ss(__VA_ARGS__);        \
  else                            \
    name##sd(__VA_ARGS__)
#define FLUXION_ANY_WIDTH(name, ...)   \
  if (scalar) {                        \
    FLUXION_SCALAR(name, __VA_ARGS__); \
  } else {                             \
    FLUXION_PACKED(name, __VA_ARGS__); \
  }

namespace fluxion::FLUXION_DETAIL::x86 {

using Register = Xbyak::Xmm;
using Source = Xbyak::Operand;  // A register or memory.

// Which of a fused instruction's three numbers is in the register that it overwrites.
// The values are those of a field of the opcode.
enum class Overwrite : std::uint8_t { term = 0x20, factor = 0x10, factor_with_term_in_register = 0 };

// Its memory is writable while code is added, and executable after `seal`; never both.
template <class T> class Assembler : public Xbyak::CodeGenerator {
  static constexpr bool single = sizeof(T) == 4;

 public:
  const bool avx512, scalar;  // NOLINT(*-ref-data-members)

  Assembler(std::size_t most_bytes, InstructionSet set, bool in_lanes)
      : CodeGenerator(most_bytes, Xbyak::DontSetProtectRWE), avx512(set == InstructionSet::avx512), scalar(!in_lanes) {}

  // False where the system refuses executable memory.
  bool seal() { return setProtectModeRE(false); }

  [[nodiscard]] int registers() const { return avx512 ? 32 : 16; }
  [[nodiscard]] std::size_t bytes() const { return scalar ? sizeof(T) : vector(0).getBit() / 8; }
  [[nodiscard]] Register vector(int index) const {
    const Source::Kind widest = avx512 ? Source::ZMM : Source::YMM;
    return {scalar ? Source::XMM : widest, index};
  }

  void load(const Register& to, const Xbyak::Address& from) {
    if (!scalar) return vmovups(to, from);
    FLUXION_SCALAR(vmov, to, from);
  }

  void store(const Xbyak::Address& to, const Register& from) {
    if (!scalar) return vmovups(to, from);
    FLUXION_SCALAR(vmov, to, from);
  }

  void broadcast(const Register& to, const Xbyak::Address& from) {
    if (scalar) return load(to, from);
    const Xbyak::Ymm wide(to.getIdx(), to.getKind(), static_cast<int>(to.getBit()));
    FLUXION_SCALAR(vbroadcast, wide, from);
  }

  void arithmetic(Opcode opcode, const Register& to, const Register& a, const Source& b) {
    if (opcode == Opcode::add) {
      FLUXION_ANY_WIDTH(vadd, to, a, b)
    }
    if (opcode == Opcode::subtract) {
      FLUXION_ANY_WIDTH(vsub, to, a, b)
    }
    if (opcode == Opcode::multiply) {
      FLUXION_ANY_WIDTH(vmul, to, a, b)
    }
    if (opcode == Opcode::divide) {
      FLUXION_ANY_WIDTH(vdiv, to, a, b)
    }
  }

  // The nine instructions differ only in fields of their opcode: 132, 213 or 231, and the signs.
  void fused(Opcode opcode, Overwrite form, const Register& to, const Register& a, const Source& b) {
    const std::size_t start = getSize();
    FLUXION_ANY_WIDTH(vfmadd132, to, a, b)
    const std::size_t at = start + (getCode()[start] == 0x62 ? 4 : 3);  // After an EVEX or a VEX prefix.
    const auto order = static_cast<unsigned>(form);
    const unsigned signs = 2 * (static_cast<unsigned>(opcode) - static_cast<unsigned>(Opcode::multiply_add));
    rewrite(at, getCode()[at] + order + signs, 1);
  }

  // A NaN compares false, and quietly.
  void compare(Opcode opcode, const Register& to, const Register& a, const Source& b) {
    const std::uint8_t ordering = opcode == Opcode::less ? 0x11 : 0x12;
    const std::uint8_t predicate = opcode == Opcode::equal ? 0 : ordering;
    if (avx512) {
      FLUXION_ANY_WIDTH(vcmp, k1, a, b, predicate)
      single ? vpmovm2d(to, k1) : vpmovm2q(to, k1);
    } else {
      FLUXION_ANY_WIDTH(vcmp, to, a, b, predicate)
    }
  }

  // It overwrites the condition.
  void select(const Register& condition, const Register& a, const Register& b) {
    avx512 ? vpternlogd(condition, a, b, 0xca) : vblendvps(condition, b, a, condition);
  }

  void root(const Register& to, const Register& a) {
    if (scalar) {
      FLUXION_SCALAR(vsqrt, to, a, a);
    } else {
      FLUXION_PACKED(vsqrt, to, a);
    }
  }

  void round(Intrinsic how, const Register& to, const Register& a) {
    // Modes 9, 10 and 11 round down, up and toward zero.
    const auto mode = static_cast<std::uint8_t>(9 + static_cast<int>(how) - static_cast<int>(Intrinsic::floor));
    if (avx512) {
      FLUXION_PACKED(vrndscale, to, a, mode);
    } else {
      FLUXION_PACKED(vround, to, a, mode);
    }
  }
};

}  // namespace fluxion::FLUXION_DETAIL::x86
