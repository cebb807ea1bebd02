// A program and its derivatives as C++ source.
#pragma once

#include <set>

#include "program.hpp"
#include "source_text.hpp"

namespace fluxion {

enum class Mode : unsigned char { forward, reverse };

struct EmitOptions {
  std::string name = "evaluate";
  Mode mode = Mode::reverse;
  bool hessian = false;
};

namespace FLUXION_DETAIL {

// The program with more outputs: its Jacobian row by row, then each output's Hessian.
template <class T>
Compiled<T> with_derivatives(const Compiled<T>& program, std::span<const T> parameters, const EmitOptions& options) {
  Recording<T> graph;
  graph.tape = program.tape;
  graph.values.resize(program.tape.steps.size());
  graph.waiting.assign(graph.values.size(), true);
  graph.inputs.resize(std::max<std::size_t>(program.inputs, 1));
  std::ranges::copy(program.constants, graph.values.data() + program.inputs);
  std::ranges::copy(parameters, graph.values.data() + program.inputs);
  std::vector<NodeId> inputs(program.inputs);
  std::iota(inputs.begin(), inputs.end(), 0);

  const std::size_t n = program.inputs;
  const auto derivatives = [&](const std::vector<NodeId>& of, Mode mode) {
    Differentiator<T> differentiator(graph, of);
    std::vector<NodeId> entries(of.size() * n);
    for (std::size_t k = 0; k < (mode == Mode::forward ? n : of.size()); ++k) {
      const auto slopes = mode == Mode::forward ? differentiator.forward(inputs[k]) : differentiator.reverse(of[k]);
      for (std::size_t i = 0; mode == Mode::forward && i < of.size(); ++i)
        entries[i * n + k] = slopes[of[i]].id_in(graph);
      for (std::size_t j = 0; mode == Mode::reverse && j < n; ++j) entries[k * n + j] = slopes[j].id_in(graph);
    }
    return entries;
  };
  const std::vector<NodeId> first = derivatives(program.outputs, options.mode);
  const std::vector<NodeId> second = options.hessian ? derivatives(first, Mode::forward) : std::vector<NodeId>();
  std::vector<NodeId> outputs = program.outputs;
  outputs.insert(outputs.end(), first.begin(), first.end());
  for (std::size_t k = 0; k < second.size(); ++k) {
    const std::size_t i = k / n % n;
    const std::size_t j = k % n;
    outputs.push_back(second[k - i * n - j + std::max(i, j) * n + std::min(i, j)]);  // One triangle serves both.
  }
  return compile<T>(graph, inputs, outputs, {}, 1);  // In the order of making, which needs the fewest registers.
}

template <class T> class Emitter {
 public:
  std::string body;
  std::set<std::string> functions;  // Those of the standard library that the body calls.

  Emitter(const Compiled<T>& program, const std::vector<std::string>& input_names) : tape_(&program.tape) {
    const Flags needed = tape_->ancestors(program.outputs, true);
    for (NodeId node = 0; node < needed.size(); ++node) {
      const std::string suffix = node < input_names.size() ? word(input_names[node]) : "";
      names_.push_back((node < program.inputs ? "x" : "t") + std::to_string(node) +
                       (suffix.empty() ? "" : '_' + suffix));
      if (!needed[node]) continue;
      if (node < program.inputs) {
        define(node, "x[" + std::to_string(node) + ']');
      } else if (node < program.first_operation()) {
        define(node, exact_constant(program.constants[node - program.inputs]));
      } else {
        operation(node);
      }
    }
  }

  [[nodiscard]] const std::string& name(NodeId node) const { return names_[node]; }

 private:
  void define(NodeId node, const std::string& text) {
    body += std::string("  const ") + (is_condition(tape_->steps[node].operation) ? "bool " : "T ") + names_[node] +
            " = " + text + ";\n";
  }

  std::string spelled(NodeId node) const {
    std::vector<std::string> operands;
    tape_->each_operand(tape_->steps[node], [&](NodeId operand) { operands.push_back(names_[operand]); });
    return applied(*tape_, tape_->steps[node], operands);
  }

  void operation(NodeId node) {
    const Step& step = tape_->steps[node];
    const std::vector<NodeId> operands = tape_->operands(node);
    const auto truth = [&](NodeId k) {
      return is_condition(tape_->steps[k].operation) ? names_[k] : '(' + names_[k] + " != 0)";
    };
    if (step.operation == Operation::expect) {
      const bool read = !is_condition(tape_->steps[step.a].operation);
      const std::string what = tape_->steps[step.a].operation == Operation::input ? names_[step.a] : spelled(step.a);
      body += "  if (" + (read ? names_[step.a] + " != " + names_[step.b] : names_[step.a] + " != " + truth(step.b)) +
              ") throw std::domain_error(" +
              detail::quoted("the recorded branch does not hold: " + what + " has changed") + ");\n";
    } else if (step.operation == Operation::select) {
      define(node, names_[operands[0]] + " ? " + names_[operands[1]] + " : " + names_[operands[2]]);
    } else if (step.operation == Operation::both || step.operation == Operation::either) {
      define(node, truth(step.a) + ' ' + operation_name(*tape_, step) + ' ' + truth(step.b));
    } else if (step.operation == Operation::call) {
      const Callee<T>& callee = *tape_->callees[step.b];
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

  const Tape<T>* tape_;
  std::vector<std::string> names_;
};

}  // namespace FLUXION_DETAIL

/// A function template `void name(const T* x, T* value, T* jacobian)` that needs the standard library only, with a
/// further `T* hessian` if asked. Matrices are by rows. Where a recorded branch does not hold, it throws.
template <Plain T> [[nodiscard]] std::string emit(const Program<T>& program, const EmitOptions& options = {}) {
  const detail::Compiled<T> whole = detail::with_derivatives(program.compiled(), program.parameters(), options);
  const detail::Emitter<T> emitter(whole, program.compiled().names);

  std::string text = "// Generated by fluxion, for " + std::to_string(program.inputs()) + " inputs and " +
                     std::to_string(program.outputs()) +
                     " outputs.\n#include <cmath>\n#include <limits>\n#include <numeric>\n#include "
                     "<stdexcept>\n\ntemplate <class T>\nvoid " +
                     detail::function_name(options.name) +
                     "([[maybe_unused]] const T* x, [[maybe_unused]] T* value, [[maybe_unused]] T* jacobian" +
                     (options.hessian ? ", [[maybe_unused]] T* hessian) {\n" : ") {\n");
  for (const std::string& function : emitter.functions) text += "  using std::" + function + ";\n";
  text += emitter.body;

  std::size_t k = 0;
  std::size_t count = program.outputs();
  for (const std::string array : {"value", "jacobian", "hessian"}) {
    for (std::size_t i = 0; i < count && k < whole.outputs.size(); ++i)
      text += "  " + array + '[' + std::to_string(i) + "] = " + emitter.name(whole.outputs[k++]) + ";\n";
    count *= program.inputs();
  }
  return text + "}\n";
}

}  // namespace fluxion
