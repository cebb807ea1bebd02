// Puts a circuit's needed gates in order. Arithmetic is done just before its first use, so that its result is still in
// the accumulator, and a product joins the sum that it is for.
#pragma once

#include <span>

#include "routine.hpp"

namespace fluxion::FLUXION_DETAIL {

inline constexpr GateId no_gate = ~GateId{0};

// An instruction whose operands have no places yet.
struct Task {
  unsigned code;
  GateId gate;
  std::array<GateId, most_operands> in{no_gate, no_gate, no_gate, no_gate};
  Join join = Join::sum;
  std::uint32_t entry = 0;  // For `put`.
};

class Schedule {
  using Op = Gate::Op;

  // How far a gate may be put off. Beyond that, keeping its operands costs more than keeping its result.
  static constexpr GateId reach = 256;

  struct State {
    std::uint32_t uses = 0;
    GateId due = no_gate;  // The gate at which its first user is computed.
    std::uint32_t first_entry = no_gate;
    bool pending = false;
  };

 public:
  Roomy<Task> tasks;

  void order(std::span<const Gate> gates, std::span<const Wire> entries) {
    gates_ = gates;
    survey(entries);
    tasks.clear();
    for (GateId i = 0; i < gates.size(); ++i) {
      const Gate& gate = gates[i];
      if (!is_needed(i) || state_[i].pending) continue;
      if (gate.is_arithmetic() && !is_uniform(i)) accumulate(i);
      if (gate.op == Op::call) call(i);
      for (std::uint32_t entry = state_[i].first_entry; entry != no_gate; entry = next_entry_[entry]) {
        if (held() != i) tasks.push_back({Instruction::arithmetic, i, {i, no_gate, no_gate, no_gate}});
        tasks.push_back({.code = Instruction::put, .gate = i, .entry = entry});
      }
    }
  }

  [[nodiscard]] bool is_needed(GateId i) const { return state_[i].uses > 0 || state_[i].first_entry != no_gate; }

  // The gate whose result is in the accumulator when this task starts.
  [[nodiscard]] GateId held_before(std::size_t task) const {
    return task == 0 || tasks[task - 1].code == Instruction::call ? no_gate : tasks[task - 1].gate;
  }

 private:
  [[nodiscard]] bool is_uniform(GateId i) const { return gates_[i].kind == Gate::Kind::uniform; }
  [[nodiscard]] bool is_pending(GateId i) const { return i != no_gate && state_[i].pending; }
  [[nodiscard]] GateId held() const { return held_before(tasks.size()); }

  void survey(std::span<const Wire> entries) {
    state_.assign(gates_.size(), {});
    next_entry_.resize(entries.size());
    for (std::uint32_t k = 0; k < entries.size(); ++k)
      next_entry_[k] = std::exchange(state_[entries[k].gate()].first_entry, k);
    for (auto i = static_cast<GateId>(gates_.size()); i-- > 0;) {
      if (!is_needed(i)) continue;
      const Gate& gate = gates_[i];
      State& state = state_[i];
      state.pending = gate.is_arithmetic() && !is_uniform(i) && state.first_entry == no_gate && state.due - i < reach;
      for (std::size_t k = 0; k < gate.arity; ++k) {
        State& operand = state_[gate.in[k]];
        ++operand.uses;
        operand.due = std::min(operand.due, state.pending ? state.due : i);
      }
    }
  }

  void call(GateId i) {
    Task task{Instruction::call, i};
    std::copy_n(gates_[i].in.begin(), gates_[i].arity, task.in.begin());
    add(task);
  }

  void accumulate(GateId i) {  // NOLINT(*-no-recursion): no deeper than `reach`.
    const Gate& gate = gates_[i];
    state_[i].pending = false;
    if (gate.op == Op::multiply) {
      add({Instruction::arithmetic, i, {gate.in[0], gate.in[1], no_gate, no_gate}});
    } else if (gate.op == Op::select) {
      add({Instruction::arithmetic, i, {gate.in[1], gate.in[0], gate.in[2], no_gate}, Join::select});
    } else {
      accumulate_sum(i);
    }
  }

  void accumulate_sum(GateId i) {  // NOLINT(*-no-recursion)
    const Gate& gate = gates_[i];
    const bool second = merit(gate.in[1]) >= merit(gate.in[0]);
    const GateId product = gate.in[second ? 1 : 0];
    const GateId term = gate.in[second ? 0 : 1];
    const Join minus = second ? Join::minus_product : Join::minus_term;
    const bool fused = merit(product) >= 2;
    add({Instruction::arithmetic,
         i,
         {fused ? gates_[product].in[0] : product, fused ? gates_[product].in[1] : no_gate, term, no_gate},
         gate.op == Op::add ? Join::sum : minus});
  }

  // Of a gate as the product in a sum: best if it is one, and leaves the accumulator to the term.
  [[nodiscard]] int merit(GateId i) const {
    if (!is_pending(i) || gates_[i].op != Op::multiply || state_[i].uses > 1) return is_uniform(i) ? 0 : 1;
    const auto wants_accumulator = [&](GateId factor) { return is_pending(factor) || factor == held(); };
    return wants_accumulator(gates_[i].in[0]) || wants_accumulator(gates_[i].in[1]) ? 2 : 3;
  }

  // Operands that have other uses go first: they have to be kept anyway.
  void add(const Task& task) {  // NOLINT(*-no-recursion)
    for (const bool shared : {true, false}) {
      for (const GateId operand : task.in) {
        if (is_pending(operand) && (state_[operand].uses > 1) == shared) accumulate(operand);
      }
    }
    tasks.push_back(task);
  }

  std::span<const Gate> gates_;
  Roomy<State> state_;
  Roomy<std::uint32_t> next_entry_;
};

}  // namespace fluxion::FLUXION_DETAIL
