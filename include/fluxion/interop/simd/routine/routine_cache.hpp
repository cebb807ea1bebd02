// The routines for a function's latest traces. A trace with other constants runs on the same ones.
#pragma once

#include "assembler.hpp"
#include "sweeps.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class L> class RoutineCache {
 public:
  // Valid until the next call. It depends on the arguments alone, so that no result depends on earlier calls.
  const Routines& routines(const Circuit<L>& circuit, const Paths& paths, std::size_t inputs, std::size_t limit) {
    auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
      return entry.limit == limit && entry.inputs == inputs && entry.paths == paths &&
             entry.gates.size() == circuit.gates.size() &&
             std::memcmp(entry.gates.data(), circuit.gates.data(), circuit.gates.size() * sizeof(Gate)) == 0;
    });
    if (found == entries_.end()) {
      found = std::ranges::min_element(entries_, {}, &Entry::last_use);
      found->limit = 0;
      found->inputs = inputs;
      found->paths = paths;
      found->gates = circuit.gates;
      build(circuit, paths, inputs, limit, found->routines);
      found->limit = limit;
    }
    found->last_use = ++uses_;
    return found->routines;
  }

 private:
  static constexpr std::size_t slot_size = block_registers<L> * sizeof(L);
  static constexpr std::size_t most_memory = std::size_t{64} << 20U;

  struct Entry {
    Roomy<Gate> gates;
    Paths paths;
    std::size_t inputs = 0, limit = 0, last_use = 0;
    Routines routines;
  };

  // Slots beyond a level 2 cache take about three times as long.
  static std::size_t cost(const Routine& routine) {
    return (routine.traffic + routine.instructions.size() / 2) * (routine.slots * slot_size > (512U << 10U) ? 3 : 1);
  }

  void build(const Circuit<L>& circuit, const Paths& paths, std::size_t inputs, std::size_t limit, Routines& routines) {
    const auto assemble = [&](bool swept, Routine& routine) {
      if (swept) assembler_.assemble(sweeps_.circuit.gates, inputs, sweeps_.entries, 1 + paths.directions, routine);
      if (!swept || routine.slots * slot_size > most_memory) routine.instructions.clear();
    };
    auto& [forward, backward] = routines;
    assemble(sweeps_.forward(circuit, paths, limit), forward);
    assemble(paths.outputs < paths.directions && sweeps_.backward(circuit, paths, limit), backward);
    if (forward.exists() && cost(forward) <= cost(backward)) backward.instructions.clear();
  }

  std::array<Entry, 2 * most_paths> entries_;
  std::size_t uses_ = 0;
  Sweeps<L> sweeps_;
  Assembler<L> assembler_;
};

}  // namespace fluxion::FLUXION_DETAIL
