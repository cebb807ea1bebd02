// A program and its derivatives as C++ source.
#pragma once

#include <set>

#include "fluxion/backends/source_text.hpp"
#include "program.hpp"

namespace fluxion {

struct EmitOptions {
  std::string name = "evaluate";
  Mode mode = Mode::reverse;
  bool hessian = false;
};

namespace FLUXION_DETAIL {

// The condition that a comparison of numbers that may depend on the inputs ties, or that one is at a kink.
template <class T> NodeId any_tie(const Function<T>& f, std::span<const NodeId> place, Simplifier<T>& make) {
  const Flags needed = f.ancestors(f.outputs, true);
  Flags moves(f.size());
  NodeId tie = make.zero;
  const auto side = [&](NodeId operand) {
    const NodeId own = place[operand];
    return make.is_literal(own) && is_test_for_zero(T(0), make.graph.values[own]) ? make.zero : own;
  };
  for (NodeId i = 0; i < f.size(); ++i) {
    const Operation& node = f.nodes[i];
    bool depends = i < f.inputs;
    f.each_operand(node, [&](NodeId operand) { depends = depends || moves[operand]; });
    moves[i] = depends && !is_condition(node.opcode) && (node.opcode != Opcode::call || f.callee(node).moving != 0);
    if (!needed[i] || !depends) continue;
    if (is_comparison(node.opcode)) tie = make.any_of(tie, make.operation(Opcode::equal, {side(node.a), side(node.b)}));
    if (node.opcode == Opcode::call && f.callee(node).has_kink)
      tie = make.any_of(tie, make.operation(Opcode::equal, {place[i], make.zero}));
  }
  return tie;
}

// The program with more outputs: its Jacobian row by row, then each output's Hessian, and last whether there is a tie.
template <class T>
Function<T> with_derivatives(const Function<T>& f, std::span<const T> parameters, const EmitOptions& options) {
  Derivation<T> graph;
  const std::vector<NodeId> inputs = first_nodes(f.inputs);
  for (const NodeId input : inputs) graph.add({Opcode::input, input});
  graph.callees = f.callees;
  Simplifier<T> make(graph, Style::readable);
  std::vector<NodeId> place = first_nodes(f.size());
  for (auto i = static_cast<NodeId>(f.inputs); i < f.size(); ++i) {
    const Operation& node = f.nodes[i];
    place[i] =
        is_leaf(node.opcode)
            ? make.literal(node.opcode == Opcode::constant ? f.constants[node.a] : parameters[i - f.inputs])
            : graph.add(graph.with_operands(node, f.operands(i, [&](NodeId operand) { return place[operand]; })));
  }
  make.share_all();
  Linearization<T> linear(make, options.hessian);
  Differentiator<T> differentiator(linear);
  std::vector<NodeId> outputs = f.outputs;
  for (NodeId& output : outputs) output = place[output];
  const std::vector<NodeId> first = differentiator.jacobian(outputs, inputs, options.mode);
  outputs.insert(outputs.end(), first.begin(), first.end());
  if (options.hessian) {
    std::vector<NodeId> second = differentiator.jacobian(first, inputs, Mode::forward);
    mirror(second, f.inputs);
    outputs.insert(outputs.end(), second.begin(), second.end());
  }
  outputs.push_back(any_tie<T>(f, place, make));
  return prune(graph, graph.needed_for(outputs), inputs, outputs);
}

template <class T> class Emitter {
 public:
  std::string body;
  std::set<std::string> functions;  // Those of the standard library that the body calls.

  Emitter(const Function<T>& program, const std::vector<std::string>& input_names) : dag_(&program) {
    const bool never_ties = program.nodes[program.outputs.back()].opcode == Opcode::constant;
    const Flags needed =
        dag_->ancestors(std::span(program.outputs).first(program.outputs.size() - (never_ties ? 1 : 0)), true);
    for (NodeId node = 0; node < needed.size(); ++node) {
      const std::string suffix = node < input_names.size() ? word(input_names[node]) : "";
      names_.push_back((node < program.inputs ? "x" : "t") + std::to_string(node) +
                       (suffix.empty() ? "" : '_' + suffix));
      if (!needed[node]) continue;
      if (node < program.inputs) {
        define(node, "x[" + std::to_string(node) + ']');
      } else if (program.nodes[node].opcode == Opcode::constant) {
        define(node, exact_constant(program.constants[program.nodes[node].a]));
      } else {
        operation(node);
      }
    }
  }

  [[nodiscard]] const std::string& name(NodeId node) const { return names_[node]; }

 private:
  void define(NodeId node, const std::string& text) {
    body += std::string("  const ") + (is_condition(dag_->nodes[node].opcode) ? "bool " : "T ") + names_[node] + " = " +
            text + ";\n";
  }

  std::string spelled(NodeId node) const {
    std::vector<std::string> operands;
    dag_->each_operand(dag_->nodes[node], [&](NodeId operand) { operands.push_back(names_[operand]); });
    return applied(*dag_, dag_->nodes[node], operands);
  }

  void operation(NodeId node) {
    const Operation& step = dag_->nodes[node];
    const OperandList operands = dag_->operands(node);
    const auto truth = [&](NodeId k) {
      return is_condition(dag_->nodes[k].opcode) ? names_[k] : '(' + names_[k] + " != 0)";
    };
    if (step.opcode == Opcode::guard) {
      const bool read = !is_condition(dag_->nodes[step.a].opcode);
      const std::string what = dag_->nodes[step.a].opcode == Opcode::input ? names_[step.a] : spelled(step.a);
      body += "  if (" + (read ? names_[step.a] + " != " + names_[step.b] : names_[step.a] + " != " + truth(step.b)) +
              ") throw std::domain_error(" +
              detail::quoted("the recorded branch does not hold: " + what + " has changed") + ");\n";
    } else if (step.opcode == Opcode::select) {
      define(node, names_[operands[0]] + " ? " + names_[operands[1]] + " : " + names_[operands[2]]);
    } else if (step.opcode == Opcode::both || step.opcode == Opcode::either) {
      define(node, truth(step.a) + ' ' + operation_name(*dag_, step) + ' ' + truth(step.b));
    } else if (step.opcode == Opcode::call) {
      const Callee<T>& callee = *dag_->callees[step.b];
      if (callee.source.empty())
        fail<std::invalid_argument>("cannot emit ", shown(callee.name), ": the standard library does not have it");
      std::string text = callee.source;
      for (std::size_t at = 0; (at = text.find('$')) != std::string::npos;)
        text.replace(at, 2, names_[operands[static_cast<std::size_t>(text[at + 1] - '0')]]);
      define(node, with_functions(text));
    } else {
      define(node, with_functions(spelled(node)));
    }
  }

  const std::string& with_functions(const std::string& text) {
    for (std::size_t end = 0; (end = text.find('(', end + 1)) != std::string::npos;) {
      std::size_t start = end;
      while (start > 0 && is_word_character(text[start - 1])) --start;
      if (end > start + 1) functions.insert(text.substr(start, end - start));
    }
    return text;
  }

  const Dag<T>* dag_;
  std::vector<std::string> names_;
};

// What emitted code does after a tie, where its derivatives may be those of a shortcut. The sizes are defined before
// it.
inline constexpr std::string_view tie_check = R"(  std::array<T, inputs> start;
  std::copy_n(x, inputs, start.begin());
  if (!differentiate(x, value, jacobian, hessian)) return;

  // At a tie, a derivative stands if it continues from one side, or if the sides differ as at a kink. Else it is NaN.
  using std::abs, std::cbrt;
  const T rounding = std::numeric_limits<T>::epsilon();
  std::vector<T> point(inputs), values(outputs), beside[4];
  for (int k = 0; k < 4; ++k) {
    const T step = cbrt(rounding) * T((k < 2 ? 1 : -1) * (1 + k % 2));
    for (std::size_t j = 0; j < inputs; ++j)
      point[j] = start[j] + step * (start[j] == 0 ? T(1) : start[j]) * T(40 + (j * 37 + 50) % 61) / 100;
    beside[k].resize(entries);
    try {
      differentiate(point.data(), values.data(), beside[k].data(), beside[k].data() + outputs * inputs);
    } catch (const std::domain_error&) {
      beside[k].assign(entries, std::numeric_limits<T>::quiet_NaN());
    }
  }
  for (std::size_t e = 0; e < entries; ++e) {
    T& entry = e < outputs * inputs ? jacobian[e] : hessian[e - outputs * inputs];
    const T a = beside[0][e], b = beside[2][e];
    const T a_error = 2 * abs(beside[1][e] - a) + 1024 * rounding * (1 + abs(a));
    const T b_error = 2 * abs(beside[3][e] - b) + 1024 * rounding * (1 + abs(b));
    if (!(abs(entry - a) <= a_error || abs(entry - b) <= b_error || abs(a - b) > a_error + b_error))
      entry = std::numeric_limits<T>::quiet_NaN();
  }
)";

}  // namespace FLUXION_DETAIL

/// A function template `void name(const T* x, T* value, T* jacobian)` that needs the standard library only, with a
/// further `T* hessian` if asked. Matrices are by rows. Where a recorded branch does not hold, it throws.
template <Plain T> [[nodiscard]] std::string emit(const Program<T>& program, const EmitOptions& options = {}) {
  const detail::Function<T> whole = detail::with_derivatives(program.tiers().recorded, program.parameters(), options);
  const detail::Emitter<T> emitter(whole, program.tiers().names);

  std::string body;
  for (const std::string& function : emitter.functions) body += "  using std::" + function + ";\n";
  body += emitter.body;
  std::size_t k = 0;
  std::size_t count = program.outputs();
  for (const std::string array : {"value", "jacobian", "hessian"}) {
    for (std::size_t i = 0; i < count && k + 1 < whole.outputs.size(); ++i)
      body += "  " + array + '[' + std::to_string(i) + "] = " + emitter.name(whole.outputs[k++]) + ";\n";
    count *= program.inputs();
  }

  const std::string inputs = std::to_string(program.inputs());
  const std::string outputs = std::to_string(program.outputs());
  const std::string first_order =
      "([[maybe_unused]] const T* x, [[maybe_unused]] T* value, [[maybe_unused]] T* jacobian";
  const std::string second_order = first_order + ", [[maybe_unused]] T* hessian";
  const std::string name = detail::function_name(options.name);
  std::string text = "// Generated by fluxion, for " + inputs + " inputs and " + outputs + " outputs.\n";
  for (const std::string header : {"algorithm", "array", "cmath", "limits", "numeric", "stdexcept", "vector"})
    text += "#include <" + header + ">\n";
  if (whole.nodes[whole.outputs.back()].opcode != detail::Opcode::constant) {
    text += "\n// Returns whether a comparison tied.\ntemplate <class T>\nbool " + name + "_unchecked" + second_order +
            ") {\n" + body + "  return " + emitter.name(whole.outputs.back()) + ";\n}\n";
    body = "  constexpr std::size_t inputs = " + inputs + ", outputs = " + outputs +
           ", entries = " + std::to_string(k - program.outputs()) + ";\n  constexpr auto differentiate = " + name +
           "_unchecked<T>;\n" + (options.hessian ? "" : "  T* const hessian = nullptr;\n") +
           std::string(detail::tie_check);
  }
  return text + "\ntemplate <class T>\nvoid " + name + (options.hessian ? second_order : first_order) + ") {\n" + body +
         "}\n";
}

}  // namespace fluxion
