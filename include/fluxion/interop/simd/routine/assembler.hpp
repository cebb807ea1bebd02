// Writes a circuit as a routine, by finding a place for each result that the accumulator does not pass on.
#pragma once

#include "schedule.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class L> class Assembler {
  static constexpr std::size_t vector_size = sizeof(L);

  struct Life {
    std::uint32_t reads = 0;  // Those still to come that the accumulator cannot serve.
    std::uint32_t place = 0;
  };

 public:
  // `entries` are the rows of the result, each of `columns`.
  void assemble(std::span<const Gate> gates, std::size_t inputs, std::span<const Wire> entries, std::size_t columns,
                Routine& routine) {
    gates_ = gates;
    routine_ = &routine;
    schedule_.order(gates, entries);
    lives_.assign(gates.size(), {});
    routine.uniforms.clear();
    routine.instructions.clear();
    routine.slots = inputs;
    routine.traffic = 0;
    free_.clear();

    place_uniforms_and_inputs();
    count_reads();
    for (std::size_t time = 0; time < schedule_.tasks.size(); ++time) write(time, columns);
    routine.instructions.emplace_back();
  }

 private:
  // The first uniform is always there, so that no slot has the place 0.
  void place_uniforms_and_inputs() {
    auto& uniforms = routine_->uniforms;
    const auto index = [&](GateId i) { return static_cast<std::uint32_t>(lives_[i].place / vector_size); };
    for (GateId i = 0; i < gates_.size(); ++i) {
      const Gate& gate = gates_[i];
      if (gate.kind != Gate::Kind::uniform || (i > 0 && !schedule_.is_needed(i))) continue;
      lives_[i].place = static_cast<std::uint32_t>(uniforms.size() * vector_size);
      uniforms.push_back(gate.arity == 0 ? Uniform{gate.op, gate.in[0], 0}
                                         : Uniform{gate.op, index(gate.in[0]), index(gate.in[1])});
    }
    for (GateId i = 0; i < gates_.size(); ++i) {
      if (gates_[i].op == Gate::Op::input) lives_[i].place = slot(gates_[i].in[0]);
    }
  }

  [[nodiscard]] Source source(GateId operand, std::size_t time) const {
    if (operand == no_gate) return Source::none;
    if (gates_[operand].kind == Gate::Kind::uniform) return Source::uniform;
    const bool passed_on = schedule_.held_before(time) == operand && schedule_.tasks[time].code != Instruction::call;
    return passed_on ? Source::accumulator : Source::slot;
  }

  void count_reads() {
    for (std::size_t time = 0; time < schedule_.tasks.size(); ++time) {
      for (const GateId operand : schedule_.tasks[time].in) {
        if (source(operand, time) == Source::slot) ++lives_[operand].reads;
      }
    }
  }

  void write(std::size_t time, std::size_t columns) {
    const Task& task = schedule_.tasks[time];
    std::array<Source, most_operands> from{};
    std::array<std::uint32_t, most_operands> at{};
    for (std::size_t k = 0; k < most_operands; ++k) {
      from[k] = source(task.in[k], time);
      at[k] = from[k] == Source::none ? 0 : lives_[task.in[k]].place;
      routine_->traffic += from[k] == Source::slot ? 1U : 0U;
      if (from[k] == Source::slot && --lives_[task.in[k]].reads == 0) free_.push_back(at[k]);
    }
    auto& instructions = routine_->instructions;
    if (task.code == Instruction::put) {
      instructions.push_back({task.code, 0, static_cast<std::uint32_t>(task.entry / columns),
                              static_cast<std::uint32_t>(task.entry % columns)});
    } else if (task.code == Instruction::call) {
      const GateId next = task.gate + 1;
      const bool paired = next < gates_.size() && gates_[next].op == Gate::Op::second_result;
      instructions.push_back({task.code, keep(task.gate), gates_[task.gate].kernel, paired ? keep(next) : 0});
      instructions.push_back({0, at[0], at[1], at[2], at[3]});
      for (GateId i = task.gate; paired && i <= next; ++i) {
        if (lives_[i].reads == 0) free_.push_back(lives_[i].place);
      }
    } else {
      const std::size_t x = task.join != Join::select && from[0] < from[1] ? 1 : 0;
      const Form form{from[x], from[1 - x], from[2], task.join};
      const bool kept = task.in[0] != task.gate && lives_[task.gate].reads > 0;
      instructions.push_back({task.code + form.index(), kept ? keep(task.gate) : 0, at[x], at[1 - x], at[2]});
    }
  }

  // In the slot that was freed last, and so is in the cache.
  std::uint32_t keep(GateId i) {
    Life& life = lives_[i];
    routine_->traffic += 2;
    if (free_.empty()) free_.push_back(slot(routine_->slots++));
    life.place = free_.back();
    free_.pop_back();
    return life.place;
  }

  [[nodiscard]] std::uint32_t slot(std::size_t index) const {
    const std::size_t vectors = routine_->uniforms.size() + index * block_registers<L>;
    return static_cast<std::uint32_t>(vectors * vector_size);
  }

  std::span<const Gate> gates_;
  Routine* routine_ = nullptr;
  Schedule schedule_;
  Roomy<Life> lives_;
  Roomy<std::uint32_t> free_;
};

}  // namespace fluxion::FLUXION_DETAIL
