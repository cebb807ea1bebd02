// Numbers, operations and users' names as text.
#pragma once

#include <algorithm>
#include <charconv>
#include <sstream>

#include "tape.hpp"

namespace fluxion::FLUXION_DETAIL {

// Enough digits to read it back, and for a built-in type no more.
template <class T> std::string digits(const T& x) {
  if constexpr (std::floating_point<T>) {
    std::array<char, 64> text{};
    return {text.data(), std::to_chars(text.data(), text.data() + text.size(), x).ptr};
  } else {
    return x.str(0, std::ios::fmtflags());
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

template <class T> std::string operation_name(const Tape<T>& tape, const Step& step) {
  static constexpr std::array names{"input",   "constant", "-",  "isnan", "isinf",  "isfinite", "isnormal",
                                    "signbit", "!",        "+",  "-",     "*",      "/",        "<",
                                    "<=",      "==",       "&&", "||",    "expect", "select"};
  if (step.operation != Operation::call) return names[static_cast<std::size_t>(step.operation)];
  return shown(tape.callees[step.b]->name);
}

inline bool is_infix(Operation operation) { return operation >= Operation::add && operation < Operation::expect; }

inline bool is_condition(Operation operation) {
  return (operation > Operation::negate && operation < Operation::add) ||
         (operation >= Operation::less && operation < Operation::select);
}

// A step applied to the texts of its operands.
template <class T>
std::string applied(const Tape<T>& tape, const Step& step, const std::vector<std::string>& operands) {
  const std::string name = operation_name(tape, step);
  if (is_infix(step.operation)) return operands[0] + ' ' + name + ' ' + operands[1];
  if (step.operation == Operation::negate || step.operation == Operation::negation) return name + operands[0];
  std::string text = name + '(';
  for (const std::string& operand : operands) text += (&operand == operands.data() ? "" : ", ") + operand;
  if (step.operation == Operation::call && !tape.callees[step.b]->parameter.empty())
    text += ", " + tape.callees[step.b]->parameter;
  return text + ')';
}

// The same on the operands' values, as in sqrt(-1).
template <class T, class S> std::string applied_to_values(const Tape<T>& tape, NodeId node, const S* values) {
  std::vector<std::string> operands;
  tape.each_operand(tape.steps[node], [&](NodeId operand) { operands.push_back(digits(primal(values[operand]))); });
  return applied(tape, tape.steps[node], operands);
}

}  // namespace fluxion::FLUXION_DETAIL
