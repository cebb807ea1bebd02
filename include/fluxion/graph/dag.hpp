// The graph: a flat array of operations in single-assignment form, each after its operands, and what each computes.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <span>

#include "callee.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class T> using CalleePointer = std::shared_ptr<const Callee<T>>;

template <class T> struct Dag {
  std::vector<Operation> nodes;
  std::vector<NodeId> lists;
  std::vector<T> constants;
  std::vector<CalleePointer<T>> callees;

  [[nodiscard]] NodeId size() const { return static_cast<NodeId>(nodes.size()); }
  [[nodiscard]] const Callee<T>& callee(const Operation& call) const { return *callees[call.b]; }

  template <class Visit> FLUXION_INLINE void each_operand(const Operation& node, const Visit& visit) const {
    if (has_list(node.opcode)) {
      for (std::size_t k = 0; k < node.count; ++k) visit(lists[node.a + k]);
    } else if (node.count > 0) {
      visit(node.a);
      if (node.count > 1) visit(node.b);
    }
  }

  // Calls `visit` on each operand in which a node other than a selection has a slope.
  template <class Visit> void each_moving_operand(const Operation& node, const Visit& visit) const {
    if (node.opcode == Opcode::negate || is_arithmetic(node.opcode)) each_operand(node, visit);
    for (std::size_t k = 0; node.opcode == Opcode::call && k < node.count; ++k) {
      if (callee(node).moves_with(k)) visit(lists[node.a + k]);
    }
  }

  // The same for any node.
  template <class Visit> void each_source(const Operation& node, const Visit& visit) const {
    if (node.opcode != Opcode::select) return each_moving_operand(node, visit);
    visit(lists[node.a + 1]);
    visit(lists[node.a + 2]);
  }

  // The nodes that the roots change with, themselves included.
  [[nodiscard]] Flags sources(std::span<const NodeId> roots) const {
    Flags needed(nodes.size());
    for (const NodeId root : roots) needed[root] = true;
    for (std::size_t i = nodes.size(); i-- > 0;) {
      if (needed[i]) each_source(nodes[i], [&](NodeId source) { needed[source] = true; });
    }
    return needed;
  }

  // The operands of a node, each passed through `rename`.
  template <class Rename = std::identity>
  [[nodiscard]] OperandList operands(NodeId id, const Rename& rename = {}) const {
    OperandList all;
    each_operand(nodes[id], [&](NodeId operand) { all.push_back(rename(operand)); });
    return all;
  }

  // The same operation on other operands, which are added to the lists if need be.
  Operation with_operands(Operation node, const OperandList& operands) {
    if (has_list(node.opcode)) {
      node.a = static_cast<NodeId>(lists.size());
      for (const NodeId operand : operands) lists.push_back(operand);
    } else {
      if (node.count > 0) node.a = operands[0];
      if (node.count > 1) node.b = operands[1];
    }
    return node;
  }

  // Which nodes the roots are computed from, themselves included; with `guards`, also what those rest on.
  [[nodiscard]] Flags ancestors(std::span<const NodeId> roots, bool guards = false) const {
    Flags needed(nodes.size());
    for (const NodeId root : roots) needed[root] = true;
    for (std::size_t i = nodes.size(); i-- > 0;) {
      if (guards && nodes[i].opcode == Opcode::guard) needed[i] = true;
      if (needed[i]) each_operand(nodes[i], [&](NodeId operand) { needed[operand] = true; });
    }
    return needed;
  }

  // The value of a node that has operands. S is T or Dual<T>.
  template <class S> FLUXION_INLINE S evaluate(const Operation& node, const S* v) const {
    using enum Opcode;
    switch (node.opcode) {
      case add:
        return v[node.a] + v[node.b];
      case subtract:
        return v[node.a] - v[node.b];
      case multiply:
        return v[node.a] * v[node.b];
      case divide:
        return v[node.a] / v[node.b];
      case negate:
        return -v[node.a];
      case call:
        return callees[node.b]->value(v, &lists[node.a]);
      case select:
        return v[chosen(node, v)];
      default:
        return S(holds(node.opcode, primal(v[node.a]), primal(v[node.b])) ? 1 : 0);
    }
  }

  // Calls visit(operand, slope) for each operand that moves the node's value. Selections and quotients are the
  // caller's to handle.
  template <class S, class Visit>
  FLUXION_INLINE void each_slope(const Operation& node, const S& value, const S* v, const Visit& visit) const {
    using enum Opcode;
    switch (node.opcode) {
      case add:
        return visit(node.a, S(1)), visit(node.b, S(1));
      case subtract:
        return visit(node.a, S(1)), visit(node.b, S(-1));
      case multiply:
        return visit(node.a, v[node.b]), visit(node.b, v[node.a]);
      case negate:
        return visit(node.a, S(-1));
      case call: {
        const Callee<T>& callee = *callees[node.b];
        std::array<S, most_arguments> slopes;
        callee.slopes(v, &lists[node.a], value, slopes.data());
        for (std::size_t k = 0; callee.moving >> k != 0; ++k) {
          if (callee.moves_with(k)) visit(lists[node.a + k], slopes[k]);
        }
        return;
      }
      default:
        return;
    }
  }

  // Whether the node compares equal numbers, or is at the kink of `abs` or `hypot`. The point may then be special.
  template <class S> FLUXION_INLINE bool is_tied(const Operation& node, const S& value, const S* v) const {
    if (node.opcode == Opcode::call) return primal(value) == 0 && callee(node).has_kink;
    if (!is_comparison(node.opcode)) return false;
    const T& a = primal(v[node.a]);
    const T& b = primal(v[node.b]);
    return a == b || is_test_for_zero(a, b) || is_test_for_zero(b, a);
  }

  // The operand that a selection passes on.
  template <class S> FLUXION_INLINE NodeId chosen(const Operation& node, const S* v) const {
    return lists[node.a + (v[lists[node.a]] != 0 ? 1 : 2)];
  }

  // Hands a node's adjoint on, by add(operand, adjoint, slope).
  template <class S, class Add>
  FLUXION_INLINE void pull_back(const Operation& node, const S& value, const S adjoint, const S* v,
                                const Add& add) const {
    if (node.opcode == Opcode::select) return add(chosen(node, v), adjoint, S(1));
    if (node.opcode == Opcode::divide) {
      const S share = adjoint / v[node.b];  // The slope value / b could underflow where this product does not.
      return add(node.a, share, S(1)), add(node.b, share, S(-value));
    }
    each_slope(node, value, v,
               [&](NodeId operand, const S& slope) FLUXION_INLINE_LAMBDA { add(operand, adjoint, slope); });
  }

  // A node's tangent, as a Dual finds it: a zero tangent stays zero, and a function that has saturated is flat.
  template <class S> S push_forward(const Operation& node, const S& value, const S* v, const S* tangents) const {
    bool moves = false;
    each_operand(node, [&](NodeId operand) { moves = moves || !is_zero(tangents[operand]); });
    if (!moves) return S(0);
    const auto times = [](const S& tangent, const S& slope) { return is_zero(tangent) ? tangent : S(tangent * slope); };
    const auto saturates = [&](NodeId operand, const S& slope) {
      return has_saturated(Dual<T>(primal(v[operand])), primal(value), primal(slope));
    };
    if (node.opcode == Opcode::select) return tangents[chosen(node, v)];
    if (node.opcode == Opcode::divide) {
      if (primal(v[node.b]) == 0) set_passed_pole(true);
      if (saturates(node.b, value)) return S(0);
      const S rest = tangents[node.a] - times(tangents[node.b], value);
      return is_zero(rest) ? rest : S(rest / v[node.b]);
    }
    S sum(0);
    each_slope(node, value, v, [&](NodeId operand, const S& slope) {
      const bool is_call = node.opcode == Opcode::call;
      if (is_call && callee(node).has_poles && all_finite(primal(v[operand])) && !all_finite(slope))
        set_passed_pole(true);
      if (!is_call || !saturates(operand, slope)) sum += times(tangents[operand], slope);
    });
    return sum;
  }

  static bool holds(Opcode condition, const T& a, const T& b) {
    using enum Opcode;
    switch (condition) {
      case is_nan:
        return IsNan::of(a);
      case is_inf:
        return IsInf::of(a);
      case is_finite:
        return IsFinite::of(a);
      case is_normal:
        return IsNormal::of(a);
      case sign_bit:
        return SignBit::of(a);
      case negation:
        return a == 0;
      case less:
        return a < b;
      case less_or_equal:
        return a <= b;
      case both:
        return a != 0 && b != 0;
      case either:
        return a != 0 || b != 0;
      case guard:
        return a == b || (IsNan::of(a) && IsNan::of(b));
      default:
        return a == b;
    }
  }
};

// A graph with its inputs and outputs. The first nodes are the inputs and then the parameters, which are inputs that
// are not differentiated.
template <class T> struct Function : Dag<T> {
  std::size_t inputs = 0, parameters = 0;
  std::vector<NodeId> outputs;
  // A batch records several paths through a function, one after another, each with its own guards and outputs.
  std::vector<NodeId> path_ends;

  [[nodiscard]] std::size_t paths() const { return std::max<std::size_t>(path_ends.size(), 1); }
};

}  // namespace fluxion::FLUXION_DETAIL
