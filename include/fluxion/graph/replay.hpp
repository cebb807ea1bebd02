#pragma once

#include "compile.hpp"
#include "fluxion/drivers/sweeps.hpp"

namespace fluxion::FLUXION_DETAIL {

// Calls `use` with the operation: as a constant if it is a common one, so that its loop has no choice left to make.
template <class Use> FLUXION_INLINE void with_operation(Operation operation, const Use& use) {
  using enum Operation;
  if (operation == multiply) return use(multiply);
  if (operation == add) return use(add);
  if (operation == subtract) return use(subtract);
  if (operation == call) return use(call);
  if (operation == divide) return use(divide);
  use(operation);
}

// One replay, in memory that its thread keeps for the next. The adjoints are all zero between sweeps.
template <class T, class S> class Replay {
 public:
  template <class Input>
  Replay(const Compiled<T>& program, std::span<const T> parameters, std::size_t size, const Input& input)
      : program_(&program) {
    if constexpr (!std::floating_point<T>) *memory_ = {};  // The precision may have changed.
    if (size != program.inputs)
      fail<std::invalid_argument>("the program has ", program.inputs, " inputs but the point has ", size);
    const Tape<T>& tape = program.tape;
    if (memory_->values.size() < tape.steps.size()) memory_->values.resize(tape.steps.size());
    S* const v = memory_->values.data();
    for (std::size_t i = 0; i < size; ++i) v[i] = input(i);
    std::ranges::copy(program.constants, v + size);
    std::ranges::copy(parameters, v + size);
    const Step* const steps = tape.steps.data();
    std::size_t i = program.first_operation();
    for (const std::size_t end : program.run_ends) {
      with_operation(steps[i].operation, [&](auto operation) FLUXION_INLINE_LAMBDA {
        for (; i < end; ++i) {
          v[i] = tape.evaluate(Step{operation, steps[i].a, steps[i].b}, v);
          if (operation == Operation::expect && v[i] == 0) [[unlikely]]
            branch_changed(tape, steps[i], v);
        }
      });
    }
  }

  ~Replay() {
    if (memory_->values.size() * sizeof(S) > most_kept_bytes) *memory_ = {};
  }
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;

  [[nodiscard]] std::span<const S> point() const { return {memory_->values.data(), program_->inputs}; }
  [[nodiscard]] const S& output(std::size_t i) const { return memory_->values[program_->outputs[i]]; }

  // Calls store(j, derivative in input j) for the sum of weight(i) times output i, over i from `first` to `end`.
  template <class Weight, class Store>
  Fallback pull_back(std::size_t first, std::size_t end, const Weight& weight, const Store& store) {
    std::vector<S> adjoints = std::move(memory_->adjoints);
    if (adjoints.size() < program_->tape.steps.size()) adjoints.resize(program_->tape.steps.size());
    for (std::size_t i = first; i < end; ++i) adjoints[program_->outputs[i]] += static_cast<S>(weight(i));
    bool plain = true;
    {
      const UnderflowWatch watch;
      sweep(adjoints.data());
      for (std::size_t j = 0; j < program_->inputs; ++j) {
        store(j, adjoints[j]);
        plain &= all_finite(adjoints[j]);
      }
      plain = plain && !UnderflowWatch::seen();
    }
    std::fill_n(adjoints.begin(), program_->first_operation(), S(0));
    memory_->adjoints = std::move(adjoints);
    if (plain) return Fallback::none;

    CarefulSweep<T, S> careful;
    std::vector<typename CarefulSweep<T, S>::Seed> seeds;
    for (std::size_t i = first; i < end; ++i) seeds.push_back({program_->outputs[i], S(weight(i))});
    careful.run(program_->tape, memory_->values.data(), program_->tape.steps.size(), seeds);
    for (std::size_t j = 0; j < program_->inputs; ++j) store(j, careful.adjoints[j]);
    return careful.fallback;
  }

 private:
  void sweep(S* const adjoints) const {
    const Tape<T>& tape = program_->tape;
    const Step* const steps = tape.steps.data();
    const S* const v = memory_->values.data();
    // A constant is shared by many operations, each of which would wait for the last one's sum.
    const auto add = [adjoints, inputs = program_->inputs, constants = program_->constants.size()](
                         NodeId operand, const S& adjoint, const S& slope) FLUXION_INLINE_LAMBDA {
      if (operand - inputs >= constants) adjoints[operand] += adjoint * slope;
    };
    std::size_t i = tape.steps.size();
    for (std::size_t run = program_->run_ends.size(); run-- > 0;) {
      const std::size_t first = run == 0 ? program_->first_operation() : program_->run_ends[run - 1];
      with_operation(steps[first].operation, [&](auto operation) FLUXION_INLINE_LAMBDA {
        for (; i > first; --i) {
          const S adjoint = adjoints[i - 1];
          adjoints[i - 1] = 0;
          tape.pull_back(Step{operation, steps[i - 1].a, steps[i - 1].b}, v[i - 1], adjoint, v, add);
        }
      });
    }
  }

  struct Memory {
    std::vector<S> values, adjoints;
  };

  const Compiled<T>* program_;
  Kept<Memory> memory_;
};

}  // namespace fluxion::FLUXION_DETAIL
