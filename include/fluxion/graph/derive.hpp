// Derivatives of a graph: as numbers by a sweep, and as more nodes.
#pragma once

#include <optional>

#include "adjoints.hpp"
#include "node_algebra.hpp"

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
  for (NodeId i = 0; i < duals.size(); ++i) {
    const Step& step = graph.tape.steps[i];
    if (step.operation == Operation::input) duals[i].set_tangent(0, seed(i));
    if (needed[i] && step.operation > Operation::constant) duals[i] = graph.tape.evaluate(step, duals.data());
  }
  return duals;
}

template <class T> class Differentiator {
  using S = Symbol<T>;
  using Condition = RecordedCondition<S>;

 public:
  Differentiator(Recording<T>& graph, std::span<const NodeId> outputs)
      : graph_(&graph), needed_(graph.tape.ancestors(outputs)) {
    for (NodeId i = 0; i < needed_.size(); ++i)
      symbols_.push_back(graph.tape.steps[i].operation == Operation::constant ? S(graph.values[i]) : S(graph, i));
  }

  // The derivative of every node in `input`.
  std::vector<S> forward(NodeId input) {
    std::vector<S> tangents(needed_.size());
    tangents[input] = 1;
    for (NodeId i = input + 1; i < needed_.size(); ++i) {
      if (!needed_[i]) continue;
      const std::vector<NodeId> operands = graph_->tape.operands(i);
      if (std::ranges::all_of(operands, [&](NodeId operand) { return vanishes(tangents[operand]); })) continue;
      if (is_selection(i))
        tangents[i] = choose(Condition{symbols_[operands[0]]}, tangents[operands[1]], tangents[operands[2]]);
      if (is_quotient(i))
        tangents[i] = (tangents[operands[0]] - symbols_[i] * tangents[operands[1]]) / symbols_[operands[1]];
      for (const auto& [operand, slope] : slopes(i)) {
        const S& tangent = tangents[operand];
        // As in a Dual, a zero tangent stays zero at a pole.
        tangents[i] +=
            has_poles(i) && !tangent.is_constant() ? choose(tangent == 0, 0, slope * tangent) : slope * tangent;
      }
    }
    return tangents;
  }

  // The derivative of `output` in every node. A node that only a selection reads has a gate, and hands nothing on
  // while that is shut: its slopes may be NaN then.
  std::vector<S> reverse(NodeId output) {
    std::vector<S> adjoints(needed_.size());
    std::vector<std::optional<Condition>> gates(needed_.size());
    const auto hand_on = [&](NodeId operand, const S& share, const std::optional<Condition>& gate) {
      if (vanishes(share) || symbols_[operand].is_constant()) return;
      if (vanishes(adjoints[operand])) {
        gates[operand] = gate;
      } else if (gates[operand]) {
        gates[operand] = gate ? std::optional(either(*gates[operand], *gate)) : std::nullopt;
      }
      adjoints[operand] += gate ? choose(*gate, share, 0) : share;
    };
    adjoints[output] = 1;
    for (NodeId i = output + 1; i-- > 0;) {
      if (vanishes(adjoints[i])) continue;
      const std::optional<Condition> gate = gates[i];
      if (is_selection(i)) {
        const std::vector<NodeId> operands = graph_->tape.operands(i);
        const Condition taken{symbols_[operands[0]]};
        hand_on(operands[1], adjoints[i], gate ? both(*gate, taken) : taken);
        hand_on(operands[2], adjoints[i], gate ? both(*gate, !taken) : !taken);
      }
      if (is_quotient(i)) {
        const std::vector<NodeId> operands = graph_->tape.operands(i);
        const S share = adjoints[i] / symbols_[operands[1]];
        hand_on(operands[0], share, gate);
        hand_on(operands[1], -(share * symbols_[i]), gate);
      }
      for (const auto& [operand, slope] : slopes(i)) hand_on(operand, adjoints[i] * slope, gate);
    }
    return adjoints;
  }

 private:
  static bool vanishes(const S& x) { return x.is_constant() && x.value() == 0; }
  [[nodiscard]] bool is_selection(NodeId i) const { return graph_->tape.steps[i].operation == Operation::select; }
  [[nodiscard]] bool is_quotient(NodeId i) const { return graph_->tape.steps[i].operation == Operation::divide; }
  [[nodiscard]] bool has_poles(NodeId i) const {
    const Step& step = graph_->tape.steps[i];
    return step.operation == Operation::call && graph_->tape.callees[step.b]->has_poles;
  }

  // Making a slope adds to the tape, which may move its lists. So this works on a tape of the one step.
  std::vector<std::pair<NodeId, S>> slopes(NodeId i) {
    const Step step = graph_->tape.steps[i];
    Tape<T> own{{}, graph_->tape.operands(i), {}};
    if (step.operation == Operation::call) own.callees = {graph_->tape.callees[step.b]};
    std::vector<std::pair<NodeId, S>> all;
    own.each_slope(step.operation == Operation::call ? Step{step.operation} : step, symbols_[i], symbols_.data(),
                   [&](NodeId operand, const S& slope) { all.emplace_back(operand, slope); });
    return all;
  }

  Recording<T>* graph_;
  Flags needed_;
  std::vector<S> symbols_;
};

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
  sweep.run(graph.tape, graph.values.data(), root + 1, {{{root, T(1)}}});
  return {graph, std::move(sweep.adjoints)};
}

/// The derivative of y in x, as a node of the same graph.
template <Plain T> [[nodiscard]] Node<T> differentiate(const Node<T>& y, const Node<T>& x) {
  if (y.is_constant()) return 0;
  detail::Recording<T>& graph = detail::graph_of(x);
  const detail::NodeId root = y.id_in(graph);
  const detail::Symbol<T> slope = detail::Differentiator<T>(graph, {&root, 1}).forward(x.id_in(graph))[root];
  return slope.is_constant() ? Node<T>(slope.value()) : Node<T>(graph, slope.id_in(graph));
}

}  // namespace fluxion
