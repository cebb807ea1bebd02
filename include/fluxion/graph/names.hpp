// Numbers, operations and users' names as text.
#pragma once

#include <algorithm>
#include <charconv>
#include <sstream>

#include "dag.hpp"

namespace fluxion::FLUXION_DETAIL {

// Enough digits to read it back, and for a built-in type no more.
template <class T> std::string digits(const T& x) {
  if constexpr (std::floating_point<T>) {
    std::array<char, 64> text{};
    return {text.data(), std::to_chars(text.data(), text.data() + text.size(), x).ptr};
  } else {
    return x.str(0, std::ios::dec);
  }
}

inline bool is_word_character(char c) {
  return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// In double quotes, with quotes, backslashes and control characters escaped as in C++.
inline std::string quoted(const std::string& text) {
  std::string result = "\"";
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    if (code < 32 || code == 127) {
      result += {'\\', static_cast<char>('0' + code / 64), static_cast<char>('0' + code / 8 % 8),
                 static_cast<char>('0' + code % 8)};
    } else {
      result += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
    }
  }
  return result + '"';
}

// A name as it is, if nobody could take it for a number, a formula or a temporary such as t1.
inline std::string shown(const std::string& name) {
  const bool word = !name.empty() && std::ranges::all_of(name, is_word_character) && name[0] > '9';
  const bool temporary =
      name.size() > 1 && name[0] == 't' && name.find_first_not_of("0123456789", 1) == std::string::npos;
  return word && !temporary ? name : detail::quoted(name);
}

template <class T> std::string operation_name(const Dag<T>& dag, const Operation& node) {
  static constexpr std::array names{"input",    "constant", "uniform", "-",  "store", "isnan", "isinf", "isfinite",
                                    "isnormal", "signbit",  "!",       "+",  "-",     "*",     "/",     "<",
                                    "<=",       "==",       "&&",      "||", "guard", "select"};
  if (node.opcode != Opcode::call) return names[static_cast<std::size_t>(node.opcode)];
  return shown(dag.callees[node.b]->name);
}

inline bool is_infix(Opcode opcode) { return opcode >= Opcode::add && opcode < Opcode::guard; }

// An operation applied to the texts of its operands.
template <class T>
std::string applied(const Dag<T>& dag, const Operation& node, const std::vector<std::string>& operands) {
  const std::string name = operation_name(dag, node);
  if (is_infix(node.opcode)) return operands[0] + ' ' + name + ' ' + operands[1];
  if (node.opcode == Opcode::negate || node.opcode == Opcode::negation) return name + operands[0];
  std::string text = name + '(';
  for (const std::string& operand : operands) text += (&operand == operands.data() ? "" : ", ") + operand;
  if (node.opcode == Opcode::call && !dag.callees[node.b]->parameter.empty())
    text += ", " + dag.callees[node.b]->parameter;
  return text + ')';
}

// The same on the operands' values, as in sqrt(-1).
template <class T, class S> std::string applied_to_values(const Dag<T>& dag, NodeId node, const S* values) {
  std::vector<std::string> operands;
  dag.each_operand(dag.nodes[node], [&](NodeId operand) { operands.push_back(digits(primal(values[operand]))); });
  return applied(dag, dag.nodes[node], operands);
}

}  // namespace fluxion::FLUXION_DETAIL
