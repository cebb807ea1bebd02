// Cuts a recording down to what its outputs and decisions need.
#pragma once

#include <map>
#include <numeric>

#include "derive.hpp"

namespace fluxion::FLUXION_DETAIL {

// The inputs come first, then the constants, then the operations. The first constants are the parameters.
template <class T> struct Compiled {
  Tape<T> tape;
  std::vector<T> constants;
  std::vector<NodeId> outputs;
  std::vector<std::string> names;  // Of the inputs, if they have any.
  std::size_t inputs = 0;
  std::vector<NodeId> run_ends;  // Of the stretches of operations of one kind.

  [[nodiscard]] std::size_t first_operation() const { return inputs + constants.size(); }
};

// Copies the nodes in the order of their keys, which are below `keys`. Equal ones keep their order.
template <class Key>
void counting_sort(std::span<const NodeId> from, std::span<NodeId> to, std::size_t keys, const Key& key) {
  std::vector<NodeId> starts(keys + 1);
  for (const NodeId node : from) ++starts[key(node) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const NodeId node : from) to[starts[key(node)]++] = node;
}

// The needed operations, in an order with long runs of one kind, since choosing an operation costs more than doing it.
// Within a window that suits the cache, they are sorted by their distance from its start.
template <class T> std::vector<NodeId> schedule(const Tape<T>& tape, const Flags& needed, std::size_t window) {
  constexpr std::size_t kinds = 2 * (static_cast<std::size_t>(Operation::call) + 1);
  const auto kind = [&](NodeId i) {
    const Step& step = tape.steps[i];
    const bool on_constant = step.operation < Operation::select && tape.steps[step.a].operation == Operation::constant;
    return 2 * static_cast<std::size_t>(step.operation) + (on_constant ? 1 : 0);
  };
  std::vector<NodeId> order;
  std::vector<NodeId> by_kind;
  std::vector<NodeId> level(tape.steps.size());
  order.reserve(level.size());
  for (std::size_t first = 0; first < level.size(); first += window) {
    const std::size_t start = order.size();
    NodeId last_decision = 0;
    NodeId deepest = 0;
    for (auto i = static_cast<NodeId>(first); i < std::min(first + window, level.size()); ++i) {
      const Step& step = tape.steps[i];
      if (!needed[i] || step.operation <= Operation::constant) continue;
      // A user's rule may rely on the decisions before it.
      NodeId below = step.operation == Operation::call && tape.callees[step.b]->source.empty() ? last_decision : 0;
      tape.each_operand(step, [&](NodeId operand) { below = std::max(below, operand < first ? 0 : level[operand]); });
      level[i] = below + 1;
      deepest = std::max(deepest, level[i]);
      if (step.operation == Operation::expect) last_decision = std::max(last_decision, level[i]);
      order.push_back(i);
    }
    by_kind.resize(order.size() - start);
    counting_sort(std::span(order).subspan(start), by_kind, kinds, kind);
    counting_sort(by_kind, std::span(order).subspan(start), deepest + 1, [&](NodeId i) { return level[i]; });
  }
  return order;
}

// A variable that is not among the inputs counts as a constant, with its present value. So does each of the
// `parameters`, which get places of their own.
template <class T>
Compiled<T> compile(Recording<T>& graph, std::span<const NodeId> inputs, std::span<const NodeId> outputs,
                    std::span<const NodeId> parameters = {}, std::size_t window = 2048) {
  constexpr NodeId none = ~NodeId{0};
  const std::vector<Step>& steps = graph.tape.steps;
  const Flags needed = graph.tape.ancestors(outputs, true);
  Compiled<T> program{{{}, {}, graph.tape.callees}, {}, {}, {}, inputs.size(), {}};
  program.tape.steps.reserve(static_cast<std::size_t>(std::ranges::count_if(needed, std::identity{})) + inputs.size());
  std::vector<NodeId> place(steps.size(), none);
  const auto add = [&](const Step step) FLUXION_INLINE_LAMBDA {
    program.tape.steps.emplace_back() = step;
    return static_cast<NodeId>(program.tape.steps.size() - 1);
  };
  for (const NodeId input : inputs) {
    if (steps[input].operation != Operation::input || place[input] != none)
      fail<std::invalid_argument>("a program's inputs must be different variables or placeholders");
    place[input] = add({Operation::input, static_cast<NodeId>(program.tape.steps.size())});
    if (!graph.inputs.empty()) program.names.push_back(graph.inputs[steps[input].a].name);
  }
  if (!graph.inputs.empty())
    graph.refuse_unfed(needed, [&](NodeId input) { return place[input] == none && graph.waiting[input]; });

  for (const NodeId parameter : parameters) {
    place[parameter] = add({Operation::constant});
    program.constants.push_back(graph.values[parameter]);
  }
  std::map<T, NodeId> equal_constants;
  for (NodeId i = 0; i < steps.size(); ++i) {
    if (!needed[i] || steps[i].operation > Operation::constant || place[i] != none) continue;
    const T& value = graph.values[i];
    const auto next = static_cast<NodeId>(program.tape.steps.size());
    place[i] = IsNan::of(value) || (value == 0 && SignBit::of(value))
                   ? next
                   : equal_constants.try_emplace(value, next).first->second;
    if (place[i] != next) continue;
    add({Operation::constant});
    program.constants.push_back(value);
  }
  for (const NodeId i : schedule(graph.tape, needed, window)) {
    const Step& step = steps[i];
    if (step.operation < Operation::select) {
      place[i] = add({step.operation, place[step.a], place[step.b]});
    } else if (step.operation == Operation::call && graph.tape.callees[step.b]->is_square) {
      place[i] = add({Operation::multiply, place[graph.tape.lists[step.a]], place[graph.tape.lists[step.a]]});
    } else {
      place[i] = add({step.operation, static_cast<NodeId>(program.tape.lists.size()), step.b});
      graph.tape.each_operand(step, [&](NodeId operand) { program.tape.lists.push_back(place[operand]); });
    }
  }
  const std::vector<Step>& placed = program.tape.steps;
  for (std::size_t end = program.first_operation() + 1; end <= placed.size(); ++end) {
    if (end == placed.size() || placed[end].operation != placed[end - 1].operation)
      program.run_ends.push_back(static_cast<NodeId>(end));
  }
  for (const NodeId output : outputs) program.outputs.push_back(place[output]);
  return program;
}

}  // namespace fluxion::FLUXION_DETAIL
