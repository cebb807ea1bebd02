// Answers "where did this NaN come from?".
#pragma once

#include "trace.hpp"

namespace fluxion {

/// An operation of a run, such as "sqrt(0)".
template <Plain T> struct Finding {
  std::string operation;
  std::vector<T> operands;
  std::vector<std::size_t> inputs;  ///< Those that it came from.
};

template <Plain T> struct Explanation {
  std::optional<Finding<T>> first_not_finite;
  bool value_is_finite = true;   ///< Of that operation, so that only its derivative is not.
  std::vector<Finding<T>> ties;  ///< The first 100 comparisons of equal values with different derivatives.
  std::size_t tie_count = 0;
  std::vector<Finding<T>>
      special;  ///< The first 100 other operations that make the point special: ties, kinks and poles.

  friend std::ostream& operator<<(std::ostream& out, const Explanation& explanation) {
    const auto show = [&](const char* what, const Finding<T>& finding) {
      out << what << finding.operation << (finding.inputs.empty() ? "" : ", from");
      for (std::size_t k = 0; k < finding.inputs.size() && k < 10; ++k) out << " x[" << finding.inputs[k] << ']';
      if (finding.inputs.size() > 10) out << " and " << finding.inputs.size() - 10 << " more";
      out << '\n';
    };
    if (explanation.first_not_finite) {
      show(explanation.value_is_finite ? "The derivative stops being finite at " : "The value stops being finite at ",
           *explanation.first_not_finite);
    } else {
      out << "All values and derivatives are finite\n";
    }
    for (const Finding<T>& tie : explanation.ties) show("A tie between different derivatives: ", tie);
    if (explanation.tie_count > explanation.ties.size())
      out << explanation.tie_count - explanation.ties.size() << " more ties\n";
    for (const Finding<T>& finding : explanation.special) show("A special point: ", finding);
    return out;
  }
};

namespace FLUXION_DETAIL {

// Whether an operation on numbers that depend on the inputs ties, or is at a kink or a pole.
template <class T>
bool is_special(Recording<T>& graph, const Operation& operation, NodeId node, const std::vector<Dual<T>>& duals) {
  if (is_leaf(operation.opcode)) return false;
  const Watch<Dual<T>> watch;
  static_cast<void>(graph.evaluate(operation, duals.data()));
  if (watch.sighting().poles == 0 && !graph.is_tied(operation, duals[node], duals.data())) return false;
  return std::ranges::any_of(graph.operands(node), [&](NodeId operand) { return graph.moves(operand); });
}

}  // namespace FLUXION_DETAIL

/// Looks at the operations that f's outputs and decisions at x rest on.
template <class F, Point P> [[nodiscard]] auto explain(F&& f, const P& x) {
  using namespace detail;
  using T = Common<Element<P>>;
  Recording<T> graph;
  trace(graph, f, x);
  const Flags needed = graph.needed_for(graph.outputs);
  const auto duals = forward_sweep(graph, needed, [](NodeId input) { return static_cast<T>(generic_weight(input)); });

  const auto finding = [&](NodeId node) {
    Finding<T> found{
        node < length(x) ? "the input " + digits(graph.values[node]) : applied_to_values(graph, node, duals.data()),
        {},
        {}};
    for (const NodeId operand : graph.operands(node)) found.operands.push_back(graph.values[operand]);
    const Flags sources = graph.ancestors({&node, 1});
    for (std::size_t j = 0; j < length(x); ++j) {
      if (sources[j]) found.inputs.push_back(j);
    }
    return found;
  };

  Explanation<T> explanation;
  for (NodeId node = 0; node < needed.size(); ++node) {
    const Operation operation = graph.nodes[node];
    if (!needed[node] || operation.opcode == Opcode::constant) continue;
    if (!explanation.first_not_finite && !all_finite(duals[node])) {
      explanation.first_not_finite = finding(node);
      explanation.value_is_finite = isfinite(duals[node]);
    } else if (is_comparison(operation.opcode) && graph.is_tied(operation, duals[node], duals.data()) &&
               duals[operation.a].tangent() != duals[operation.b].tangent()) {
      if (++explanation.tie_count <= 100) explanation.ties.push_back(finding(node));
    } else if (explanation.special.size() < 100 && is_special(graph, operation, node, duals)) {
      explanation.special.push_back(finding(node));
    }
  }
  return explanation;
}

}  // namespace fluxion
