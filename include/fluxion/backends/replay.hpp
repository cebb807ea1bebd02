// The scalar interpreter: it runs a graph forward on numbers or duals, and sweeps it backward.
#pragma once

#include "careful_sweep.hpp"
#include "fluxion/drivers/sweeps.hpp"
#include "fluxion/graph/branch_changed.hpp"

namespace fluxion::FLUXION_DETAIL {

// A graph with its constants first and its operations in runs of one kind is faster, once it has been put so.
template <class T> struct Replayable : Function<T> {
  std::vector<NodeId> run_ends;

  explicit Replayable(Function<T> f, bool is_in_runs = false) : Function<T>(std::move(f)) {
    for (NodeId end = first_operation() + 1; is_in_runs && end <= this->size(); ++end) {
      if (end == this->size() || this->nodes[end].opcode != this->nodes[end - 1].opcode) run_ends.push_back(end);
    }
  }

  [[nodiscard]] NodeId leaves() const { return static_cast<NodeId>(this->inputs + this->parameters); }
  [[nodiscard]] NodeId first_operation() const { return leaves() + static_cast<NodeId>(this->constants.size()); }
};

// Calls `use` with the opcode: as a constant if it is a common one, so that its code has no choice left to make.
template <class Use> FLUXION_INLINE void with_opcode(Opcode opcode, const Use& use) {
  using enum Opcode;
  if (opcode == multiply) return use(multiply);
  if (opcode == add) return use(add);
  if (opcode == subtract) return use(subtract);
  if (opcode == call) return use(call);
  if (opcode == divide) return use(divide);
  use(opcode);
}

// One replay, in memory that its thread keeps for the next. The adjoints are all zero between sweeps.
template <class T, class S> class Replay {
 public:
  template <class Input> Replay(const Replayable<T>& f, std::span<const T> parameters, const Input& input) : f_(&f) {
    if constexpr (!std::floating_point<T>) *memory_ = {};  // The precision may have changed.
    if (memory_->values.size() < f.size()) memory_->values.resize(f.size());
    for (std::size_t i = 0; i < f.inputs; ++i) memory_->values[i] = input(i);
    std::ranges::copy(parameters, memory_->values.data() + f.inputs);
    has_tie_ = evaluate();
  }

  ~Replay() {
    if (memory_->values.size() * sizeof(S) > most_kept_bytes) *memory_ = {};
  }
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;

  [[nodiscard]] bool has_tie() const { return has_tie_; }
  [[nodiscard]] const S* values() const { return memory_->values.data(); }
  [[nodiscard]] const S& output(std::size_t i) const { return memory_->values[f_->outputs[i]]; }

  // Calls store(j, derivative in input j) for the sum of weight(i) times output i, over i from `first` to `end`.
  template <class Weight, class Store>
  Fallback pull_back(std::size_t first, std::size_t end, const Weight& weight, const Store& store) {
    std::vector<S> adjoints = std::move(memory_->adjoints);
    if (adjoints.size() < f_->size()) adjoints.resize(f_->size());
    for (std::size_t i = first; i < end; ++i) adjoints[f_->outputs[i]] += static_cast<S>(weight(i));
    bool plain = true;
    {
      const UnderflowWatch watch;
      sweep(adjoints.data());
      for (std::size_t j = 0; j < f_->inputs; ++j) {
        store(j, adjoints[j]);
        plain &= all_finite(adjoints[j]);
      }
      plain = plain && !UnderflowWatch::seen();
    }
    std::fill_n(adjoints.begin(), f_->first_operation(), S(0));
    memory_->adjoints = std::move(adjoints);
    if (plain) return Fallback::none;
    CarefulSweep<T, S>& careful = memory_->careful;
    careful.seeds.clear();
    for (std::size_t i = first; i < end; ++i) careful.seeds.push_back({f_->outputs[i], S(weight(i))});
    careful.run(*f_, memory_->values.data(), f_->size(), f_->inputs);
    for (std::size_t j = 0; j < f_->inputs; ++j) store(j, careful.adjoints[j]);
    return careful.fallback;
  }

 private:
  FLUXION_INLINE static Operation as(Opcode opcode, Operation node) {
    node.opcode = opcode;
    return node;
  }

  // Returns whether there was a tie.
  [[gnu::noinline]] bool evaluate() const {
    const Replayable<T>& f = *f_;
    const Operation* const nodes = f.nodes.data();
    S* const v = memory_->values.data();
    bool tie = false;
    const auto compute = [&](Opcode opcode, std::size_t i) FLUXION_INLINE_LAMBDA {
      v[i] = opcode == Opcode::constant ? S(f.constants[nodes[i].a]) : f.evaluate(as(opcode, nodes[i]), v);
      tie |= f.is_tied(as(opcode, nodes[i]), v[i], v);
      if (opcode == Opcode::guard && v[i] == 0) [[unlikely]]
        branch_changed(f, nodes[i], v);
    };
    if (f.run_ends.empty()) {
      for (std::size_t i = f.leaves(), end = f.size(); i < end; ++i)
        with_opcode(nodes[i].opcode, [&](auto opcode) FLUXION_INLINE_LAMBDA { compute(opcode, i); });
      return tie;
    }
    std::ranges::copy(f.constants, v + f.leaves());
    std::size_t i = f.first_operation();
    for (const std::size_t end : f.run_ends) {
      with_opcode(nodes[i].opcode, [&](auto opcode) FLUXION_INLINE_LAMBDA {
        for (; i < end; ++i) compute(opcode, i);
      });
    }
    return tie;
  }

  [[gnu::noinline]] void sweep(S* const adjoints) const {
    const Replayable<T>& f = *f_;
    const Operation* const nodes = f.nodes.data();
    const S* const v = memory_->values.data();
    const auto pull_back = [&](Opcode opcode, std::size_t i, const auto& add) FLUXION_INLINE_LAMBDA {
      const S adjoint = adjoints[i];
      adjoints[i] = 0;
      f.pull_back(as(opcode, nodes[i]), v[i], adjoint, v, add);
    };
    const auto add = [adjoints](NodeId operand, const S& adjoint, const S& slope)
                         FLUXION_INLINE_LAMBDA { adjoints[operand] += adjoint * slope; };
    if (f.run_ends.empty()) {
      for (std::size_t i = f.size(), first = f.leaves(); i-- > first;)
        with_opcode(nodes[i].opcode, [&](auto opcode) FLUXION_INLINE_LAMBDA { pull_back(opcode, i, add); });
      return;
    }
    // A constant is shared by many operations, each of which would wait for the last one's sum.
    const auto add_unless_constant = [&add, inputs = f.inputs, constants = f.first_operation() - f.inputs](
                                         NodeId operand, const S& adjoint, const S& slope) FLUXION_INLINE_LAMBDA {
      if (operand - inputs >= constants) add(operand, adjoint, slope);
    };
    std::size_t i = f.size();
    for (std::size_t run = f.run_ends.size(); run-- > 0;) {
      const std::size_t first = run == 0 ? f.first_operation() : f.run_ends[run - 1];
      with_opcode(nodes[first].opcode, [&](auto opcode) FLUXION_INLINE_LAMBDA {
        for (; i > first; --i) pull_back(opcode, i - 1, add_unless_constant);
      });
    }
  }

  struct Memory {
    std::vector<S> values, adjoints;
    CarefulSweep<T, S> careful;
  };

  const Replayable<T>* f_;
  Kept<Memory> memory_;
  bool has_tie_ = false;
};

}  // namespace fluxion::FLUXION_DETAIL
