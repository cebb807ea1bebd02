// Adds nodes to a graph in their simplest form. Zeros and ones are folded, and common subexpressions are shared: adding
// a node that exists returns the existing one.
#pragma once

#include <unordered_map>

#include "node.hpp"

namespace fluxion::FLUXION_DETAIL {

enum class Style : std::uint8_t {
  readable,    // For formulas and source code.
  kernel,      // With only the operations that vector back ends have, and with signs moved to where they are free.
  speculative  // A kernel that gives NaN where a rule would take a branch for extreme arguments.
};

template <class T> class Simplifier {
  using enum Opcode;
  using Limits = std::numeric_limits<T>;

 public:
  Recording<T>& graph;                                // NOLINT(*-ref-data-members): it is never copied.
  const Style style;                                  // NOLINT(*-ref-data-members)
  NodeId zero = 0, one = 0;                           // They are also false and true.
  bool exact = false;                                 // Whether what is added now is the user's own arithmetic.
  std::unordered_map<NodeId, NodeId> expanded_calls;  // For the result of each expansion, the call that it stands for.

  Simplifier(Recording<T>& into, Style chosen, std::size_t expected_size = 0) : graph(into), style(chosen) {
    graph.simplifier = this;
    index(graph.size() + expected_size);
    zero = literal(0);
    one = literal(1);
  }
  ~Simplifier() { graph.simplifier = nullptr; }
  Simplifier(const Simplifier&) = delete;
  Simplifier& operator=(const Simplifier&) = delete;

  NodeId literal(const T& value) {
    if constexpr (!Binary32Or64<T>) {
      for (const NodeId known : literals_) {
        if (graph.values[known] == value && value != 0) return known;
      }
      if (literals_.size() < 64) return literals_.emplace_back(graph.constant(value));
    }
    return graph.constant(value);
  }
  NodeId nan() { return literal(Limits::quiet_NaN()); }

  [[nodiscard]] Opcode opcode(NodeId node) const { return graph.nodes[node].opcode; }
  [[nodiscard]] bool is_literal(NodeId node) const { return opcode(node) == constant; }
  [[nodiscard]] bool is(NodeId node, int value) const {
    return is_literal(node) && graph.values[node] == static_cast<T>(value);
  }
  [[nodiscard]] bool is_undefined(NodeId node) const { return is_literal(node) && IsNan::of(graph.values[node]); }

  Symbol<T> symbol(NodeId node) { return is_literal(node) ? Symbol<T>(graph.values[node]) : Symbol<T>(graph, node); }
  NodeId node(const Symbol<T>& x) { return x.is_constant() ? literal(x.value()) : x.id_in(graph); }

  NodeId minus(NodeId a) {
    if (opcode(a) == negate) return first(a);
    return is(a, 0) && !exact ? a : shared({negate, a});
  }

  NodeId sum(NodeId a, NodeId b) {
    if (is(a, 0) || is(b, 0)) return is(a, 0) ? b : a;
    if (opcode(b) == negate) return difference(a, first(b));
    if (has_sign(a)) return difference(b, first(a));
    return commuted(add, a, b);
  }

  NodeId difference(NodeId a, NodeId b) {
    if (is(a, 0) || is(b, 0)) return is(a, 0) ? minus(b) : a;
    if (has_sign(b)) return sum(a, first(b));
    // These differ in the sign of a zero, which means nothing to a derivative.
    if (has_sign(a) && !exact) return minus(sum(first(a), b));
    return shared({subtract, a, b});
  }

  NodeId product(NodeId a, NodeId b) {
    if (is(a, 0) || is(b, 0)) return zero;
    if (is_literal(b)) std::swap(a, b);
    if (is(a, 1) || is(b, 1)) return is(a, 1) ? b : a;
    if (is(a, -1)) return minus(b);
    if (has_sign(a) || has_sign(b)) return minus(has_sign(a) ? product(first(a), b) : product(a, first(b)));
    return commuted(multiply, a, b);
  }

  NodeId quotient(NodeId a, NodeId b) {
    if (is(a, 0) || is(b, 1)) return a;
    if (has_sign(a) || has_sign(b)) return minus(has_sign(a) ? quotient(first(a), b) : quotient(a, first(b)));
    return shared({divide, a, b});
  }

  NodeId opposite(NodeId a) { return opcode(a) == negation ? first(a) : shared({negation, a}); }

  NodeId all_of(NodeId a, NodeId b) {
    if (is_literal(b)) std::swap(a, b);
    if (is_literal(a) || a == b) return is(a, 0) ? a : b;
    return usual(shared({both, a, b}), is_usual(a) && is_usual(b));
  }

  // The sides of a selection meet again in this, so it undoes `all_of` where it can.
  NodeId any_of(NodeId a, NodeId b) {
    if (is_literal(b)) std::swap(a, b);
    if (is_literal(a) || a == b) return is(a, 1) ? a : b;
    if ((opcode(a) == negation && first(a) == b) || (opcode(b) == negation && first(b) == a)) return one;
    if (implies(a, b) || implies(b, a)) return implies(a, b) ? b : a;
    if (opcode(a) == both && opcode(b) == both && first(a) == first(b)) {
      const NodeId common = first(a);
      return all_of(common, any_of(graph.nodes[a].b, graph.nodes[b].b));
    }
    return usual(shared({either, a, b}), is_usual(a) || is_usual(b));
  }

  NodeId selection(NodeId condition, NodeId a, NodeId b) {
    if (is_literal(condition) || a == b) return is(condition, 0) ? b : a;
    if (style != Style::readable) {
      if (opcode(condition) == negation) return selection(first(condition), b, a);
      // A number where it is NaN is NaN, which has no derivative to select.
      if (opcode(condition) == equal && first(condition) == b && graph.nodes[condition].b == b) b = nan();
      if (has_sign(a) && is(b, 0) && !exact) return minus(selection(condition, first(a), b));
    }
    return shared(graph.with_operands({select, 0}, {condition, a, b}));
  }

  // Any operation but a call.
  NodeId operation(Opcode code, const OperandList& x) {
    switch (code) {
      case negate:
        return minus(x[0]);
      case add:
        return sum(x[0], x[1]);
      case subtract:
        return difference(x[0], x[1]);
      case multiply:
        return product(x[0], x[1]);
      case divide:
        return quotient(x[0], x[1]);
      case negation:
        return opposite(x[0]);
      case both:
        return all_of(x[0], x[1]);
      case either:
        return any_of(x[0], x[1]);
      case select:
        return selection(x[0], x[1], x[2]);
      default:
        break;
    }
    if (style != Style::readable && code < add) return classification(code, x[0]);
    return usual(shared({code, x[0], code < add ? 0 : x[1]}),
                 code == less && is_literal(x[1]) && graph.values[x[1]] > T(0x1p60));
  }

  NodeId applied(const CalleePointer<T>& callee, const OperandList& arguments, bool exactly = false) {
    return applied(
        graph.callee_for([&](const Callee<T>& other) { return other.is_same_as(*callee); }, [&] { return callee; }),
        arguments, exactly);
  }

  NodeId applied(NodeId callee, const OperandList& arguments, bool exactly = false) {
    Operation node = graph.with_operands({call, 0, callee, static_cast<std::uint8_t>(arguments.size())}, arguments);
    node.exact = exactly;
    const NodeId id = shared(node);
    const Callee<T>& rule = graph.callee(node);
    if (style == Style::readable || !rule.is_built_in || (exactly && !rule.is_small_power)) return id;
    Symbol<T> expansion;
    if (!rule.expand(symbols(arguments).data(), &expansion)) return id;
    const NodeId result = this->node(expansion);
    if (result > id) expanded_calls.emplace(result, id);
    return result;
  }

  std::array<Symbol<T>, most_arguments + 1> symbols(const OperandList& nodes) {
    std::array<Symbol<T>, most_arguments + 1> all;
    for (std::size_t k = 0; k < nodes.size(); ++k) all[k] = symbol(nodes[k]);
    return all;
  }

  // Takes note of the nodes that were added to the graph directly.
  void share_all() { index(graph.size()); }

  // Whether the condition fails only for extreme numbers.
  [[nodiscard]] bool is_usual(NodeId condition) const { return condition < usual_.size() && usual_[condition]; }

  // The node that is like this one, which is added if there is none. An operation on literals becomes a literal.
  NodeId shared(Operation node) {
    node.exact = node.exact || (exact && node.opcode != call);
    if (!has_list(node.opcode) && node.count > 0 && is_literal(node.a) && (node.count == 1 || is_literal(node.b)))
      return literal(graph.evaluate(node, graph.values.data()));
    const std::size_t place = find(node);
    if (const NodeId found = table_[place]; found != no_node) {
      if (has_list(node.opcode)) graph.lists.resize(node.a);
      graph.nodes[found].exact = graph.nodes[found].exact || node.exact;
      return found;
    }
    const NodeId id = table_[place] = graph.add(node);
    if (2 * std::size_t{graph.size()} > table_.size()) index(graph.size());
    return id;
  }

 private:
  [[nodiscard]] NodeId first(NodeId node) const { return graph.nodes[node].a; }
  [[nodiscard]] bool has_sign(NodeId node) const { return style != Style::readable && opcode(node) == negate; }
  [[nodiscard]] bool implies(NodeId a, NodeId b) const {
    for (int depth = 0; depth < 8 && a != b && opcode(a) == both; ++depth) a = first(a);
    return a == b;
  }

  NodeId commuted(Opcode code, NodeId a, NodeId b) {
    return shared(style == Style::readable || a < b ? Operation(code, a, b) : Operation(code, b, a));
  }

  NodeId usual(NodeId condition, bool is_so) {
    if (is_so && style == Style::speculative) {
      if (usual_.size() <= condition) usual_.resize(2 * std::size_t{condition} + 1);
      usual_[condition] = true;
    }
    return condition;
  }

  // As comparisons.
  NodeId classification(Opcode code, NodeId x) {
    if (code == is_nan) return opposite(shared({equal, x, x}));
    if (code == sign_bit) return shared({less, node(chain(rules::Sign{}, symbol(x))), zero});
    const NodeId size = node(abs(symbol(x)));
    if (code == is_inf) return shared({less, literal((Limits::max)()), size});
    const NodeId finite = usual(shared({less_or_equal, size, literal((Limits::max)())}), true);
    return code == is_finite ? finite
                             : all_of(finite, usual(shared({less_or_equal, literal((Limits::min)()), size}), true));
  }

  // Open addressing: a node of std::unordered_map would cost an allocation, and more time than all the rest.
  [[nodiscard]] std::size_t find(const Operation& node) const {
    const bool listed = has_list(node.opcode);
    const auto list = [&](const Operation& of) { return std::span(graph.lists).subspan(of.a, of.count); };
    std::uint64_t hash =
        (std::uint64_t{node.b} << 32U | (listed ? 0 : node.a)) * 31 + static_cast<std::uint64_t>(node.opcode);
    for (std::size_t k = 0; listed && k < node.count; ++k) hash = hash * 0x10001f + list(node)[k];
    std::size_t place = hash * 0x9e3779b97f4a7c15U >> shift_;
    for (; table_[place] != no_node; place = (place + 1) & (table_.size() - 1)) {
      const Operation& other = graph.nodes[table_[place]];
      if (other.opcode == node.opcode && other.b == node.b &&
          (listed ? std::ranges::equal(list(other), list(node)) : other.a == node.a))
        break;
    }
    return place;
  }

  void index(std::size_t count) {
    table_.assign(std::bit_ceil(4 * count + 1024), no_node);
    shift_ = std::countl_zero(std::uint64_t{table_.size() - 1});
    for (NodeId i = graph.size(); i-- > 0;) {
      if (!is_literal(i)) table_[find(graph.nodes[i])] = i;
    }
  }

  std::vector<NodeId> table_, literals_;
  int shift_ = 0;
  Flags usual_;
};

}  // namespace fluxion::FLUXION_DETAIL
