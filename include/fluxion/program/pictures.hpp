// A graph as a tree, a table, a formula or Graphviz text. Each shows a node once, so its size follows the graph's.
#pragma once

#include "derivatives.hpp"

namespace fluxion {
namespace FLUXION_DETAIL {

// What a node is computed from, and how often each of those is used.
template <class T> struct Ancestry {
  explicit Ancestry(const Node<T>& y)
      : graph(&graph_of(y)), root(y.id_in(*graph)), needed(graph->ancestors({&root, 1})), uses(needed.size()) {
    each([&](NodeId node) { graph->each_operand(graph->nodes[node], [&](NodeId operand) { ++uses[operand]; }); });
  }

  template <class Visit> void each(const Visit& visit) const {
    for (NodeId node = 0; node <= root; ++node) {
      if (needed[node]) visit(node);
    }
  }

  [[nodiscard]] const Operation& operation(NodeId node) const { return graph->nodes[node]; }
  [[nodiscard]] bool is_leaf(NodeId node) const { return detail::is_leaf(operation(node).opcode); }
  [[nodiscard]] std::string value(NodeId node) const { return graph->update(node) ? digits(graph->values[node]) : "?"; }

  [[nodiscard]] std::string label(NodeId node) const {
    if (operation(node).opcode == Opcode::input) return graph->input_name(node);
    if (operation(node).opcode == Opcode::constant) return value(node);
    const bool has_parameter =
        operation(node).opcode == Opcode::call && !graph->callees[operation(node).b]->parameter.empty();
    return operation_name(*graph, operation(node)) +
           (has_parameter ? ' ' + graph->callees[operation(node).b]->parameter : "");
  }

  Recording<T>* graph;
  NodeId root;
  Flags needed;
  std::vector<NodeId> uses;
};

// How tightly a node's text holds together, from 0 for a condition to 4 for a name or a call.
inline int binding(Opcode opcode) {
  using enum Opcode;
  if (opcode == add || opcode == subtract) return 1;
  if (opcode == multiply || opcode == divide) return 2;
  if (opcode == negate || opcode == negation) return 3;
  return is_infix(opcode) ? 0 : 4;
}

}  // namespace FLUXION_DETAIL

/// Each operation with its value, above its operands. One that is used again is numbered, and then named by that.
template <Plain T> [[nodiscard]] std::string tree(const Node<T>& y) {
  if (y.is_constant()) return detail::digits(y.value()) + '\n';
  const detail::Ancestry<T> nodes(y);
  constexpr std::size_t deepest = 32;  // Deeper levels are numbered, so that a long chain is not a wide one.
  std::vector<std::size_t> numbers(nodes.needed.size());
  std::size_t numbered = 0;
  std::string text;
  for (std::vector<std::pair<detail::NodeId, std::size_t>> pending{{nodes.root, 0}}; !pending.empty();) {
    const auto [node, depth] = pending.back();
    pending.pop_back();
    text +=
        std::string(2 * std::min(depth, deepest), ' ') + (depth > deepest ? '(' + std::to_string(depth) + ") " : "");
    if (numbers[node] != 0) {
      text += '#' + std::to_string(numbers[node]) + '\n';
      continue;
    }
    if (nodes.uses[node] > 1 && !nodes.is_leaf(node)) text += '#' + std::to_string(numbers[node] = ++numbered) + ' ';
    text += nodes.label(node) +
            (nodes.operation(node).opcode == detail::Opcode::constant ? "" : " = " + nodes.value(node)) + '\n';
    const detail::OperandList operands = nodes.graph->operands(node);
    for (std::size_t k = operands.size(); k-- > 0;) pending.emplace_back(operands[k], depth + 1);
  }
  return text;
}

/// The steps to y in order, each with its primal, its derivative in x, and y's derivative in it.
template <Plain T> [[nodiscard]] std::string table(const Node<T>& y, const Node<T>& x) {
  const detail::Ancestry<T> nodes(y);
  const Adjoints<T> adjoints = backward(y);
  const detail::NodeId seeded = x.id_in(*nodes.graph);
  if (nodes.operation(seeded).opcode != detail::Opcode::input)
    detail::fail<std::invalid_argument>("a table's tangents are in a variable or a placeholder");
  const auto duals = detail::forward_sweep(*nodes.graph, nodes.needed,
                                           [&](detail::NodeId input) { return T(input == seeded ? 1 : 0); });

  std::vector<std::string> names(nodes.needed.size());
  std::vector<std::array<std::string, 4>> rows{{"step", "primal", "tangent", "adjoint"}};
  std::size_t temporaries = 0;
  nodes.each([&](detail::NodeId node) {
    std::vector<std::string> operands;
    nodes.graph->each_operand(nodes.operation(node),
                              [&](detail::NodeId operand) { operands.push_back(names[operand]); });
    names[node] = nodes.is_leaf(node) ? nodes.label(node) : 't' + std::to_string(++temporaries);
    if (nodes.operation(node).opcode == detail::Opcode::constant) return;
    rows.push_back(
        {names[node] +
             (nodes.is_leaf(node) ? "" : " = " + detail::applied(*nodes.graph, nodes.operation(node), operands)),
         nodes.value(node), detail::digits(T(duals[node].tangent() + 0)),
         detail::digits(adjoints[Node<T>(*nodes.graph, node)])});
  });

  std::array<std::size_t, 4> widths{};
  for (const auto& row : rows) {
    for (std::size_t k = 0; k < 3; ++k) widths[k] = std::max(widths[k], std::min<std::size_t>(row[k].size(), 60) + 2);
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t k = 0; k < 3; ++k)
      text += row[k] + std::string(std::max(widths[k], row[k].size() + 2) - row[k].size(), ' ');
    text += row[3] + '\n';
  }
  return text;
}

/// Graphviz text, with each node's value and y's derivative in it.
template <Plain T> [[nodiscard]] std::string dot(const Node<T>& y) {
  const detail::Ancestry<T> nodes(y);
  const auto adjoints = nodes.graph->update(nodes.root) ? std::optional(backward(y)) : std::nullopt;
  std::string text = "digraph {\n  rankdir=LR\n  node [shape=box, style=rounded]\n";
  nodes.each([&](detail::NodeId node) {
    text += "  n" + std::to_string(node) + " [label=\"";
    for (const char c : nodes.label(node)) {
      if (c == '"' || c == '\\') text += '\\';
      text += c == '&' ? "&amp;" : std::string{c};
    }
    if (nodes.operation(node).opcode != detail::Opcode::constant) {
      text += "\\nvalue " + nodes.value(node) +
              (adjoints ? "\\ngradient " + detail::digits((*adjoints)[Node<T>(*nodes.graph, node)]) : "");
    }
    text += "\"]\n";
    nodes.graph->each_operand(nodes.operation(node), [&](detail::NodeId operand) {
      text += "  n" + std::to_string(operand) + " -> n" + std::to_string(node) + '\n';
    });
  });
  return text + "}\n";
}

/// y in the usual notation. A part that is shared or very long comes first, on a line of its own.
template <Plain T> [[nodiscard]] std::string formula(const Node<T>& y) {
  if (y.is_constant()) return detail::digits(y.value());
  const detail::Ancestry<T> nodes(y);
  struct Text {
    std::string text;
    int binding = 4;
  };
  std::vector<Text> texts(nodes.needed.size());
  std::string definitions;
  std::size_t temporaries = 0;
  nodes.each([&](detail::NodeId node) {
    if (nodes.is_leaf(node)) {
      texts[node] = {nodes.label(node), nodes.label(node)[0] == '-' ? 3 : 4};
      return;
    }
    const int binding = detail::binding(nodes.operation(node).opcode);
    std::vector<std::string> operands;
    nodes.graph->each_operand(nodes.operation(node), [&](detail::NodeId operand) {
      Text part = nodes.uses[operand] == 1 ? std::move(texts[operand]) : texts[operand];
      const bool may_tie = operands.empty() && (binding == 1 || binding == 2);
      operands.push_back(binding == 4 || part.binding > binding || (may_tie && part.binding == binding)
                             ? part.text
                             : '(' + part.text + ')');
    });
    texts[node] = {detail::applied(*nodes.graph, nodes.operation(node), operands), binding};
    if (node != nodes.root && (nodes.uses[node] > 1 || texts[node].text.size() > 100)) {
      const std::string name = 't' + std::to_string(++temporaries);
      definitions += name + " = " + std::exchange(texts[node], {name}).text + '\n';
    }
  });
  return definitions + texts[nodes.root].text;
}

}  // namespace fluxion
