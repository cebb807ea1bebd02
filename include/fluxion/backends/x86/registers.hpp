// Register allocation for code without branches, by Belady's rule: the value whose next use is farthest gives way.
#pragma once

#include "assembler.hpp"
#include "fluxion/backends/frame.hpp"

namespace fluxion::FLUXION_DETAIL::x86 {

// rbx holds the frame, and rax a vector's offset within each row. The frame's bases are loaded as a stage needs them.
template <class T> class Registers {
 public:
  // Spilled values go after the `rows` of memory, and are one register wide.
  Registers(Assembler<T>& code, const Dag<T>& body, std::span<const Location> locations, std::size_t rows)
      : code_(&code),
        body_(&body),
        locations_(locations),
        rows_(rows),
        values_(body.size()),
        next_reads_(body.size()) {}

  [[nodiscard]] std::size_t memory_bytes() const { return rows_ * row_bytes() + spills_ * code_->bytes(); }
  [[nodiscard]] std::size_t row_bytes() const { return code_->scalar ? sizeof(T) : run_length * sizeof(T); }

  // After a call, which may have changed their registers.
  void forget_bases() { loaded_bases_ = 0; }

  // No register outlives a stage.
  void start_stage(NodeId first, NodeId end) {
    holders_.fill(no_node);
    free_ = ~std::uint32_t{0} >> (32 - code_->registers());
    forget_bases();
    for (NodeId i = end; i-- > first;) {
      const OperandList x = body_->operands(i);
      for (std::size_t k = 0; k < x.size(); ++k) next_reads_[i][k] = values_[x[k]].next_read;
      for (const NodeId operand : x) values_[operand].next_read = i;
    }
  }

  [[nodiscard]] bool is_loaded(NodeId node) const { return values_[node].index >= 0; }
  // When operand k of the instruction is read again.
  [[nodiscard]] NodeId next_read(NodeId instruction, std::size_t k) const { return next_reads_[instruction][k]; }

  Register loaded(NodeId node) {
    if (!is_loaded(node)) hold(node, fetched(node));
    return code_->vector(values_[node].index);
  }

  // Calls `use` with the node as a register, or in memory if loading it would not pay.
  template <class Use> void with_source(NodeId node, bool is_read_again, const Use& use) {
    const bool spreads = locations_[node].base == Location::uniforms && !code_->scalar;
    if (is_loaded(node) || (spreads && !code_->avx512) || (is_read_again && free_ != 0)) return use(loaded(node));
    use(spreads ? code_->ptr_b[home(node)] : code_->ptr[home(node)]);
  }

  // Moves on from the instruction's operands, whose registers are free for its result if they are not read again.
  void finish_reads(NodeId instruction) {
    const OperandList x = body_->operands(instruction);
    for (std::size_t k = 0; k < x.size(); ++k) {
      Value& value = values_[x[k]];
      value.next_read = next_read(instruction, k);
      if (value.next_read != no_node) continue;
      if (value.index >= 0) release(x[k]);
      if (value.spill != no_node) dead_spills_.push_back(std::exchange(value.spill, no_node));
    }
  }

  Register result(NodeId instruction) {
    finish_reads(instruction);
    hold(instruction, vacant());
    return code_->vector(values_[instruction].index);
  }

  // A register with operand k, for the instruction to overwrite with its result. Then it is `finish_reads`' turn.
  Register overwritten(NodeId instruction, std::size_t k) {
    const NodeId node = body_->operands(instruction)[k];
    const bool takes_over = is_loaded(node) && next_read(instruction, k) == no_node;
    const auto another = [&] { return is_loaded(node) ? vacant() : fetched(node); };
    const int index = takes_over ? values_[node].index : another();
    if (!takes_over && is_loaded(node)) code_->vmovaps(code_->vector(index), code_->vector(values_[node].index));
    overwritten_ = index;
    if (!takes_over) free_ &= ~(1U << static_cast<unsigned>(index));
    return code_->vector(index);
  }

  // Keeps the result, in memory too if another stage or a call reads it.
  void finish(NodeId instruction) {
    if (overwritten_ >= 0) {
      finish_reads(instruction);
      hold(instruction, std::exchange(overwritten_, -1));
    }
    free_ |= std::exchange(borrowed_, 0);
    free_spills_.insert(free_spills_.end(), dead_spills_.begin(), dead_spills_.end());
    dead_spills_.clear();
    if (!is_loaded(instruction)) return;
    if (locations_[instruction].row != no_node) code_->store(code_->ptr[home(instruction)], loaded(instruction));
    if (values_[instruction].next_read == no_node) release(instruction);
  }

  // A register with one of the prologue's fixed numbers, for the present instruction alone.
  Register fixed(NodeId uniform) {
    const int index = vacant();
    const Register to = code_->vector(index);
    borrowed_ |= 1U << static_cast<unsigned>(index);
    free_ &= ~borrowed_;
    code_->broadcast(to, code_->ptr[address({Location::uniforms, uniform})]);
    return to;
  }

  Xbyak::RegExp address(Location location) {
    if (location.base == Location::uniforms || code_->scalar) return base(location.base) + location.row * sizeof(T);
    return base(location.base) + code_->rax + location.row * row_bytes();
  }

 private:
  struct Value {
    NodeId next_read = no_node, spill = no_node;
    int index = -1;
  };

  Xbyak::Reg64 base(NodeId which) {
    constexpr std::array indices{Source::RSI, Source::RDX, Source::RCX, Source::RDI,
                                 Source::R8,  Source::R9,  Source::R10, Source::R11};
    const Xbyak::Reg64 holder(indices[which]);
    if ((loaded_bases_ >> which & 1U) == 0) code_->mov(holder, code_->ptr[code_->rbx + which * sizeof(T*)]);
    loaded_bases_ |= 1U << which;
    return holder;
  }

  Xbyak::RegExp home(NodeId node) {
    if (locations_[node].row != no_node) return address(locations_[node]);
    return base(Location::memory) + rows_ * row_bytes() + values_[node].spill * code_->bytes();
  }

  int fetched(NodeId node) {
    const int index = vacant();
    const Xbyak::Address from = code_->ptr[home(node)];
    locations_[node].base == Location::uniforms ? code_->broadcast(code_->vector(index), from)
                                                : code_->load(code_->vector(index), from);
    return index;
  }

  void hold(NodeId node, int index) {
    values_[node].index = index;
    holders_[static_cast<std::size_t>(index)] = node;
    free_ &= ~(1U << static_cast<unsigned>(index));
  }

  void release(NodeId node) {
    const auto index = static_cast<unsigned>(std::exchange(values_[node].index, -1));
    holders_[index] = no_node;
    free_ |= 1U << index;
  }

  // The operands of the present instruction are the nearest, so they stay.
  int vacant() {
    if (free_ == 0) {
      const NodeId victim =
          std::ranges::max(holders_, {}, [&](NodeId node) { return node == no_node ? 0 : values_[node].next_read; });
      if (locations_[victim].row == no_node && values_[victim].spill == no_node) {
        if (free_spills_.empty()) free_spills_.push_back(spills_++);
        values_[victim].spill = free_spills_.back();
        free_spills_.pop_back();
        code_->store(code_->ptr[home(victim)], code_->vector(values_[victim].index));
      }
      release(victim);
    }
    return std::countr_zero(free_);
  }

  Assembler<T>* code_;
  const Dag<T>* body_;
  std::span<const Location> locations_;
  std::size_t rows_;
  std::vector<Value> values_;
  std::vector<std::array<NodeId, 3>> next_reads_;
  std::array<NodeId, 32> holders_{};
  std::uint32_t free_ = 0, borrowed_ = 0, loaded_bases_ = 0;
  int overwritten_ = -1;
  NodeId spills_ = 0;
  std::vector<NodeId> free_spills_, dead_spills_;
};

}  // namespace fluxion::FLUXION_DETAIL::x86
