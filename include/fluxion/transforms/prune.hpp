// Copies what a graph's outputs and guards need, in an order that suits the scalar interpreter.
#pragma once

#include <numeric>

#include "fluxion/graph/dag.hpp"

namespace fluxion::FLUXION_DETAIL {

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
template <class T> std::vector<NodeId> in_runs(const Dag<T>& dag, const Flags& needed, std::size_t window) {
  constexpr std::size_t kinds = 2 * (static_cast<std::size_t>(Opcode::call) + 1);
  const auto kind = [&](NodeId i) {
    const Operation& node = dag.nodes[i];
    const bool on_constant = !has_list(node.opcode) && dag.nodes[node.a].opcode == Opcode::constant;
    return 2 * static_cast<std::size_t>(node.opcode) + (on_constant ? 1 : 0);
  };
  std::vector<NodeId> order;
  std::vector<NodeId> by_kind;
  std::vector<NodeId> level(dag.size());
  order.reserve(level.size());
  for (std::size_t first = 0; first < level.size(); first += window) {
    const std::size_t start = order.size();
    NodeId last_guard = 0;
    NodeId deepest = 0;
    for (auto i = static_cast<NodeId>(first); i < std::min(first + window, level.size()); ++i) {
      const Operation& node = dag.nodes[i];
      if (!needed[i] || is_leaf(node.opcode)) continue;
      // A user's rule may rely on the guards before it.
      NodeId below = node.opcode == Opcode::call && !dag.callee(node).is_built_in ? last_guard : 0;
      dag.each_operand(node, [&](NodeId operand) { below = std::max(below, operand < first ? 0 : level[operand]); });
      level[i] = below + 1;
      deepest = std::max(deepest, level[i]);
      if (node.opcode == Opcode::guard) last_guard = std::max(last_guard, level[i]);
      order.push_back(i);
    }
    by_kind.resize(order.size() - start);
    if (by_kind.size() < 2) continue;
    counting_sort(std::span(order).subspan(start), by_kind, kinds, kind);
    counting_sort(by_kind, std::span(order).subspan(start), deepest + 1, [&](NodeId i) { return level[i]; });
  }
  return order;
}

// The result has the given `leaves` as its inputs, then the constants, then the operations. Any other input becomes a
// constant, with its entry of `values`. A window of 1 keeps the order.
template <class T>
Function<T> prune(const Dag<T>& dag, const Flags& needed, std::span<const NodeId> leaves,
                  std::span<const NodeId> outputs, std::size_t window = 1, const T* values = nullptr) {
  Function<T> pruned;
  pruned.callees = dag.callees;
  pruned.inputs = leaves.size();
  pruned.nodes.reserve(static_cast<std::size_t>(std::ranges::count_if(needed, std::identity{})) + leaves.size());
  std::vector<NodeId> place(dag.size(), no_node);
  const auto add = [&](NodeId old, const Operation node) FLUXION_INLINE_LAMBDA {
    place[old] = pruned.size();
    pruned.nodes.emplace_back() = node;
  };
  for (const NodeId leaf : leaves) {
    if (dag.nodes[leaf].opcode != Opcode::input || place[leaf] != no_node)
      fail<std::invalid_argument>("a program's inputs must be different variables or placeholders");
    add(leaf, {Opcode::input, pruned.size()});
  }
  for (NodeId i = 0; i < dag.size(); ++i) {
    const Operation& node = dag.nodes[i];
    if (!needed[i] || !is_leaf(node.opcode) || place[i] != no_node) continue;
    add(i, {Opcode::constant, static_cast<NodeId>(pruned.constants.size())});
    pruned.constants.push_back(node.opcode == Opcode::constant ? dag.constants[node.a] : values[i]);
  }
  for (const NodeId i : in_runs(dag, needed, window)) {
    const Operation& node = dag.nodes[i];
    const OperandList x = dag.operands(i, [&](NodeId operand) { return place[operand]; });
    const bool is_square =
        node.opcode == Opcode::call && dag.callee(node).is_small_power && dag.callee(node).state == 2;
    add(i, is_square ? Operation(Opcode::multiply, x[0], x[0]) : pruned.with_operands(node, x));
  }
  for (const NodeId output : outputs) pruned.outputs.push_back(place[output]);
  return pruned;
}

// The nodes from 0 to count - 1.
inline std::vector<NodeId> first_nodes(std::size_t count) {
  std::vector<NodeId> nodes(count);
  for (NodeId i = 0; i < count; ++i) nodes[i] = i;
  return nodes;
}

}  // namespace fluxion::FLUXION_DETAIL
