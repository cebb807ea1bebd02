// The table of operations: what a node of a graph can be.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "fluxion/core/attributes.hpp"

namespace fluxion::FLUXION_DETAIL {

using NodeId = std::uint32_t;
inline constexpr NodeId no_node = ~NodeId{0};

// One for each node. Unlike in a std::vector<bool>, each is quick to reach.
struct Flag {
  bool set = false;
  Flag(bool value = false) : set(value) {}  // NOLINT(*-explicit-*): it stands for a bool.
  operator bool() const { return set; }     // NOLINT(*-explicit-*)
};
using Flags = std::vector<Flag>;

// In order of the number of operands. A condition has the value 0 or 1.
enum class Opcode : std::uint8_t {
  input,
  constant,
  uniform,  // In a kernel: a number of the recorded graph that is the same at every point, but not in every call.
  negate,
  store,  // In a kernel: writes its operand to output `b`.
  is_nan,
  is_inf,
  is_finite,
  is_normal,
  sign_bit,
  negation,
  add,
  subtract,
  multiply,
  divide,
  less,
  less_or_equal,
  equal,
  both,
  either,
  guard,  // A decision of the recorded run. The graph holds only where its two operands are equal.
  select,
  multiply_add,       // In a kernel: x y + z, rounded once.
  multiply_subtract,  // x y - z
  subtract_product,   // z - x y
  call                // A rule, which is callee `b`.
};

constexpr bool is_leaf(Opcode opcode) { return opcode < Opcode::negate; }
constexpr bool is_arithmetic(Opcode opcode) { return opcode >= Opcode::add && opcode <= Opcode::divide; }
constexpr bool is_comparison(Opcode opcode) { return opcode >= Opcode::less && opcode <= Opcode::equal; }
constexpr bool is_condition(Opcode opcode) {
  return opcode >= Opcode::is_nan && opcode <= Opcode::guard && !is_arithmetic(opcode);
}
constexpr bool has_list(Opcode opcode) { return opcode >= Opcode::select; }
constexpr std::uint8_t unlisted_operands(Opcode opcode) {
  if (is_leaf(opcode)) return 0;
  return opcode < Opcode::add ? 1 : 2;
}

// A leaf has its index in `a`. One or two operands are `a` and `b`; more are a list that starts at `a`.
struct Operation {
  Opcode opcode = Opcode::input;
  bool exact = false;    // It must round as plain C++ does: it is not fused, and is not left to a vector function.
  bool outcome = false;  // Of a guard on a condition. It belongs to the shape of a graph, as constants do not.
  std::uint8_t count = 0;
  NodeId a = 0, b = 0;

  Operation() = default;
  FLUXION_CONDUIT constexpr Operation(Opcode code, NodeId first, NodeId second = 0, std::uint8_t listed = 3)
      : opcode(code), count(has_list(code) ? listed : unlisted_operands(code)), a(first), b(second) {}

  friend bool operator==(const Operation&, const Operation&) = default;
};

inline constexpr std::size_t most_arguments = 8;

// A copy of a node's operands, which stays valid while the graph grows. A slope has one more than its rule: the value.
class OperandList {
 public:
  OperandList() = default;
  OperandList(std::initializer_list<NodeId> operands) {
    for (const NodeId operand : operands) push_back(operand);
  }

  void push_back(NodeId operand) { ids_[size_++] = operand; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] NodeId operator[](std::size_t k) const { return ids_[k]; }
  [[nodiscard]] NodeId& operator[](std::size_t k) { return ids_[k]; }
  [[nodiscard]] const NodeId* begin() const { return ids_.data(); }
  [[nodiscard]] const NodeId* end() const { return ids_.data() + size_; }

 private:
  std::array<NodeId, most_arguments + 1> ids_{};
  std::uint32_t size_ = 0;
};

// The positions of an OperandList, for a callee whose arguments are in an array of their own.
inline constexpr std::array<NodeId, most_arguments + 1> in_order{0, 1, 2, 3, 4, 5, 6, 7, 8};

}  // namespace fluxion::FLUXION_DETAIL
