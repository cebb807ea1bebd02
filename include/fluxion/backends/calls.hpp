// Makes the calls that stand between two stages of a kernel, for the interpreter and for machine code alike.
#pragma once

#include <map>

#include "frame.hpp"
#include "vector_functions.hpp"

namespace fluxion::FLUXION_DETAIL {

// Calls of one rule that are ready together.
template <class T> struct CallGroup {
  const Callee<T>* callee;
  VectorFunction<T> vector;
  std::vector<NodeId> calls;
  std::vector<Location> locations;  // For each call, its arguments and then its result.

  // No exception leaves these two, since it could not pass through generated code.
  static void on_lanes(const CallGroup* group, Frame<T>* frame) noexcept {
    for (std::size_t k = 0; k < group->size(); ++k) {
      T* const out = frame->memory + group->result(k).row * run_length;
      if (group->vector.apply == nullptr) {
        for (std::size_t lane = 0; lane < run_length; ++lane) out[lane] = group->scalar(k, *frame, run_length, lane);
        continue;
      }
      alignas(64) std::array<T, run_length> spread;
      const auto row = [&](Location location) {
        const T* const first = frame->at(location, run_length);
        if (location.base != Location::uniforms) return first;
        spread.fill(*first);
        return std::as_const(spread).data();
      };
      group->vector.apply(group->vector, row(group->argument(k, 0)), row(group->argument(k, group->callee->arity - 1U)),
                          out, run_length);
    }
  }

  static void at_point(const CallGroup* group, Frame<T>* frame) noexcept {
    for (std::size_t k = 0; k < group->size(); ++k)
      frame->memory[group->result(k).row] = group->scalar(k, *frame, 1, 0);
  }

  [[nodiscard]] std::size_t size() const { return calls.size(); }
  [[nodiscard]] Location argument(std::size_t call, std::size_t k) const {
    return locations[call * (callee->arity + 1U) + k];
  }
  [[nodiscard]] Location result(std::size_t call) const { return argument(call, callee->arity); }

 private:
  // A first argument of NaN marks a point that does not need the call.
  FLUXION_CONDUIT T scalar(std::size_t call, Frame<T>& frame, std::size_t lanes, std::size_t lane) const {
    std::array<T, most_arguments + 1> x;
    x[0] = 0;
    for (std::size_t k = 0; k < callee->arity; ++k) {
      const Location from = argument(call, k);
      x[k] = frame.at(from, lanes)[from.base == Location::uniforms ? 0 : lane];
    }
    if (nan_bits(x[0])) return x[0];
    T value = 0;
    frame.threw |= throws([&] { value = callee->value(x.data(), in_order.data()); });
    return value;
  }
};

// Arithmetic from `first` to `end`, and then calls.
template <class T> struct Stage {
  NodeId first = 0, end = 0;
  std::vector<CallGroup<T>> calls;
};

template <class T> std::vector<Stage<T>> find_stages(const Dag<T>& body, std::size_t vector_bytes) {
  std::vector<Stage<T>> stages(1);
  std::map<std::pair<NodeId, bool>, std::size_t> groups;  // Of the last stage, by callee and exactness.
  for (NodeId i = 0; i < body.size(); ++i) {
    const Operation& node = body.nodes[i];
    if (is_leaf(node.opcode)) continue;
    const bool calls = leaves_kernel(body, node);
    bool waits = false;
    body.each_operand(node, [&](NodeId operand) {
      waits = waits || (operand >= stages.back().end && !is_leaf(body.nodes[operand].opcode));
    });
    if (!groups.empty() && (!calls || waits)) {
      stages.push_back({i, i, {}});
      groups.clear();
    }
    Stage<T>& stage = stages.back();
    if (!calls) {
      stage.end = i + 1;
      continue;
    }
    const Callee<T>& callee = body.callee(node);
    const auto [entry, is_new] = groups.try_emplace({node.b, node.exact}, stage.calls.size());
    const bool vectorized = callee.may_be_vectorized() && !node.exact;
    if (is_new)
      stage.calls.push_back(
          {&callee,
           vectorized ? vector_function<T>(callee.name, callee.arity, vector_bytes) : VectorFunction<T>{},
           {},
           {}});
    stage.calls[entry->second].calls.push_back(i);
  }
  return stages;
}

template <class T>
void locate_calls(const Dag<T>& body, std::span<const Location> locations, std::vector<Stage<T>>& stages) {
  for (Stage<T>& stage : stages) {
    for (CallGroup<T>& group : stage.calls) {
      for (const NodeId call : group.calls) {
        body.each_operand(body.nodes[call], [&](NodeId operand) { group.locations.push_back(locations[operand]); });
        group.locations.push_back(locations[call]);
      }
    }
  }
}

}  // namespace fluxion::FLUXION_DETAIL
