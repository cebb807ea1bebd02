// Derivatives of a node: as numbers by a sweep, and as more nodes.
#pragma once

#include "fluxion/backends/careful_sweep.hpp"
#include "fluxion/graph/graph.hpp"
#include "fluxion/transforms/differentiate.hpp"

namespace fluxion {

namespace FLUXION_DETAIL {

template <class T> Recording<T>& graph_of(const Node<T>& node) {
  if (node.is_constant()) fail<std::invalid_argument>("this node is a constant, which belongs to no graph");
  return *node.recording();
}

// The values of the needed nodes, with the tangents that `seed(input node)` gives the inputs.
template <class T, class Seed>
std::vector<Dual<T>> forward_sweep(const Recording<T>& graph, const Flags& needed, const Seed& seed) {
  std::vector<Dual<T>> duals(graph.values.begin(), graph.values.end());
  for (NodeId i = 0; i < needed.size(); ++i) {
    const Operation& node = graph.nodes[i];
    if (node.opcode == Opcode::input) duals[i].set_tangent(0, seed(i));
    if (needed[i] && !is_leaf(node.opcode)) duals[i] = graph.evaluate(node, duals.data());
  }
  return duals;
}

}  // namespace FLUXION_DETAIL

/// The derivatives of one node in all others.
template <Plain T> class Adjoints {
 public:
  Adjoints(detail::Recording<T>& graph, std::vector<T> adjoints) : graph_(&graph), adjoints_(std::move(adjoints)) {}

  T operator[](const Node<T>& node) const {
    if (node.is_constant()) return T(0);
    const detail::NodeId id = node.id_in(*graph_);
    return id < adjoints_.size() ? adjoints_[id] : T(0);
  }

 private:
  detail::Recording<T>* graph_;
  std::vector<T> adjoints_;
};

/// One backward sweep from y.
template <Plain T> [[nodiscard]] Adjoints<T> backward(const Node<T>& y) {
  detail::Recording<T>& graph = detail::graph_of(y);
  const detail::NodeId root = y.id_in(graph);
  graph.value(root);
  detail::CarefulSweep<T, T> sweep;
  sweep.seeds = {{root, T(1)}};
  sweep.run(graph, graph.values.data(), root + 1, root + 1);
  return {graph, std::move(sweep.adjoints)};
}

/// The derivative of y in x, as a node of the same graph.
template <Plain T> [[nodiscard]] Node<T> differentiate(const Node<T>& y, const Node<T>& x) {
  using namespace detail;
  if (y.is_constant()) return 0;
  Recording<T>& graph = graph_of(x);
  const NodeId root = y.id_in(graph);
  const NodeId input = x.id_in(graph);
  const NodeId guards = graph.follow(root);
  Simplifier<T> make(graph, Style::readable);
  Linearization<T> linear(make, false);
  Differentiator<T> differentiator(linear);
  differentiator.tests_tangents = true;
  const NodeId slope = differentiator.jacobian({&root, 1}, {&input, 1}, Mode::forward)[0];
  graph.follow(guards);
  return make.is_literal(slope) ? Node<T>(graph.values[slope]) : Node<T>(graph, slope);
}

}  // namespace fluxion
