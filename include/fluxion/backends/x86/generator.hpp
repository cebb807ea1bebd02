// Writes a scheduled graph as a function `void(Frame*)`. For a batch, each stage is a loop over the vectors of a run of
// points; for one point it is scalar code.
#pragma once

#include "call_writer.hpp"

namespace fluxion::FLUXION_DETAIL::x86 {

template <class T> class Generator {
  using enum Opcode;
  using Fixed = Schedule<T>;

 public:
  // Tools that check calls through pointers read the bytes before a function.
  static constexpr std::size_t entry = 64;

  // An instruction may load three operands, spill as many, and store its result; a call may fill a vector too.
  static std::size_t most_bytes(const Dag<T>& body) { return 4096 + 256 * std::size_t{body.size()}; }

  // The code will point into the stages.
  Generator(Assembler<T>& code, const Dag<T>& body, std::size_t inputs, std::vector<Stage<T>>& stages)
      : code_(&code),
        body_(&body),
        stages_(stages),
        locations_(body.size()),
        registers_(code, body, locations_, lay_out(inputs)) {
    locate_calls<T>(body, locations_, stages);
  }

  // Returns the bytes of memory that the code needs.
  std::size_t write() {
    Assembler<T>& code = *code_;
    while (code.getSize() < entry) code.int3();
    code.dd(0xfa1e0ff3);  // endbr64, which marks the target of an indirect call.
    code.push(code.rbx);
    code.mov(code.rbx, code.rdi);
    for (const Stage<T>& stage : stages_) {
      if (stage.first < stage.end) write_arithmetic(stage.first, stage.end);
      CallWriter<T>(code, registers_).write(stage.calls);
    }
    code.pop(code.rbx);
    code.ret();
    return registers_.memory_bytes();
  }

 private:
  // A node needs a row of memory if a call or another stage reads it. Returns the number of rows.
  NodeId lay_out(std::size_t inputs) {
    Flags kept(body_->size());
    const Stage<T>* stage = stages_.data();
    for (NodeId i = 0; i < body_->size(); ++i) {
      while (stage != &stages_.back() && i >= stage[1].first) ++stage;
      body_->each_operand(body_->nodes[i], [&](NodeId operand) {
        kept[operand] = kept[operand] || i >= stage->end || operand < stage->first;
      });
    }
    const NodeId rows = code_->scalar ? CallWriter<T>::reserve_vectors(*body_, stages_, locations_) : 0;
    return assign_locations(*body_, inputs, kept, locations_, rows);
  }

  void write_arithmetic(NodeId first, NodeId end) {
    Assembler<T>& code = *code_;
    registers_.start_stage(first, end);
    if (!code.scalar) code.xor_(code.eax, code.eax);
    const std::uint8_t* const loop = code.getCurr();
    for (NodeId i = first; i < end; ++i) {
      if (is_leaf(body_->nodes[i].opcode)) continue;
      write_instruction(i);
      registers_.finish(i);
      prefetch_code();
    }
    if (code.scalar) return;
    code.add(code.eax, static_cast<std::uint32_t>(code.bytes()));
    code.cmp(code.eax, static_cast<std::uint32_t>(registers_.row_bytes()));
    code.jb(loop);
    code.vzeroupper();
  }

  // The processor does not fetch code ahead from beyond its level 2 cache, as it does data.
  void prefetch_code() {
    if (body_->size() < 50'000) return;
    for (; prefetched_ + 64 <= code_->getSize(); prefetched_ += 64)
      code_->prefetcht1(code_->ptr[code_->rip + static_cast<int>(prefetched_ + 4096 - code_->getSize())]);
  }

  void write_instruction(NodeId i) {
    Assembler<T>& code = *code_;
    const Operation& node = body_->nodes[i];
    const OperandList x = body_->operands(i);
    if (is_arithmetic(node.opcode) || is_comparison(node.opcode)) {
      const bool commutes = node.opcode == add || node.opcode == multiply || node.opcode == equal;
      const std::size_t last = commutes && !registers_.is_loaded(x[0]) ? 0 : 1;
      const Register a = registers_.loaded(x[1 - last]);
      return with_source(i, last, [&](const Source& b) {
        const Register to = registers_.result(i);
        is_arithmetic(node.opcode) ? code.arithmetic(node.opcode, to, a, b) : code.compare(node.opcode, to, a, b);
      });
    }
    if (node.opcode >= multiply_add && node.opcode <= subtract_product) return write_fused(i, x);
    if (node.opcode == select) {
      const Register a = registers_.loaded(x[1]);
      const Register b = registers_.loaded(x[2]);
      return code.select(registers_.overwritten(i, 0), a, b);
    }
    const Register a = registers_.loaded(x[0]);
    if (node.opcode == store) {
      const auto [array, index] = OutputPlace::of(node);
      code.store(code.ptr[registers_.address({Location::outputs + array, index})], a);
      return registers_.finish_reads(i);
    }
    if (node.opcode == both || node.opcode == either) {
      const Register b = registers_.loaded(x[1]);
      return node.opcode == both ? code.vandps(registers_.result(i), a, b) : code.vorps(registers_.result(i), a, b);
    }
    if (node.opcode == call) return write_intrinsic(i, body_->callee(node).intrinsic, a);
    const Register bits = registers_.fixed(node.opcode == negate ? Fixed::minus_zero : Fixed::all_bits);
    code.vxorps(registers_.result(i), a, bits);
  }

  void write_intrinsic(NodeId i, Intrinsic which, const Register& a) {
    Assembler<T>& code = *code_;
    if (which == Intrinsic::sqrt) return code.root(registers_.result(i), a);
    if (which != Intrinsic::abs && which != Intrinsic::sign) return code.round(which, registers_.result(i), a);
    const Register sign = registers_.fixed(Fixed::minus_zero);
    if (which == Intrinsic::abs) return code.vandnps(registers_.result(i), sign, a);
    const Register one = registers_.fixed(Fixed::one);
    code.vandps(sign, sign, a);
    code.vorps(registers_.result(i), sign, one);
  }

  // It overwrites one of its three numbers: best one that is in a register and is not read again.
  void write_fused(NodeId i, const OperandList& x) {
    const auto rank = [&](std::size_t k) {
      if (!registers_.is_loaded(x[k])) return 1;
      return registers_.next_read(i, k) == no_node ? 2 : 0;
    };
    const std::size_t overwritten = std::ranges::max({2U, 0U, 1U}, {}, rank);
    std::size_t held = overwritten == 0 ? 1 : 0;
    std::size_t last = 3 - overwritten - held;
    if (!registers_.is_loaded(x[held])) std::swap(held, last);
    const Overwrite factor = last == 2 ? Overwrite::factor : Overwrite::factor_with_term_in_register;
    const Overwrite form = overwritten == 2 ? Overwrite::term : factor;
    const Register a = registers_.loaded(x[held]);
    with_source(i, last, [&](const Source& b) {
      code_->fused(body_->nodes[i].opcode, form, registers_.overwritten(i, overwritten), a, b);
    });
  }

  template <class Use> void with_source(NodeId i, std::size_t k, const Use& use) {
    registers_.with_source(body_->operands(i)[k], registers_.next_read(i, k) != no_node, use);
  }

  Assembler<T>* code_;
  const Dag<T>* body_;
  std::span<Stage<T>> stages_;
  std::vector<Location> locations_;
  Registers<T> registers_;
  std::size_t prefetched_ = 0;  // Bytes of code.
};

}  // namespace fluxion::FLUXION_DETAIL::x86
