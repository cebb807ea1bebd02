// The slopes of each node in its operands, as more nodes. Differentiation in either direction is built on these.
#pragma once

#include <map>

#include "fluxion/graph/node_algebra.hpp"

namespace fluxion::FLUXION_DETAIL {

// A first or second derivative of a rule that is not built in, found on plain numbers or on duals. Its last argument is
// the rule's value.
template <class T> class Partial final : public Callee<T> {
 public:
  Partial(CalleePointer<T> rule, std::size_t first, std::optional<std::size_t> second)
      : rule_(std::move(rule)), first_(first), second_(second) {
    this->name = rule_->name;
    this->arity = static_cast<std::uint8_t>(rule_->arity + 1);
  }

  using Callee<T>::value;
  T value(const T* values, const NodeId* arguments) const override {
    if (!second_) {
      std::array<T, most_arguments> slopes;
      rule_->slopes(values, arguments, values[arguments[rule_->arity]], slopes.data());
      return slopes[first_];
    }
    std::array<Dual<T>, most_arguments> x;
    std::array<Dual<T>, most_arguments> slopes;
    for (std::size_t k = 0; k < rule_->arity; ++k) x[k] = {values[arguments[k]], k == *second_ ? 1 : 0};
    rule_->slopes(x.data(), in_order.data(), rule_->value(x.data(), in_order.data()), slopes.data());
    return slopes[first_].tangent();
  }

 private:
  CalleePointer<T> rule_;
  std::size_t first_;
  std::optional<std::size_t> second_;
};

// A node's tangent is the sum of slope times tangent over its operands, divided by `divisor`. A quotient keeps that
// apart because the slope v / b could underflow where the whole does not.
struct Edges {
  OperandList operands, slopes;
  unsigned negated = 0;  // As bits, the terms that are subtracted.
  NodeId divisor = no_node;
  bool has_poles = false;

  void add(NodeId operand, NodeId slope) {
    operands.push_back(operand);
    slopes.push_back(slope);
  }
};

template <class T> class Linearization {
  using enum Opcode;

 public:
  Simplifier<T>& make;  // NOLINT(*-ref-data-members): it is never copied.

  // If the slopes will be differentiated `again`, the curvatures that rules state are kept for that.
  Linearization(Simplifier<T>& simplifier, bool again) : make(simplifier), again_(again) {}

  // Calls `visit` on each node whose change changes this one.
  template <class Visit> void each_source(NodeId id, const Visit& visit) const {
    if (const auto found = stated_.find(id); found != stated_.end()) {
      for (const NodeId operand : found->second.operands) visit(operand);
    } else {
      make.graph.each_source(make.graph.nodes[origin(id)], visit);
    }
  }

  // The nodes that the roots change with, up to the last root.
  [[nodiscard]] Flags sources(std::span<const NodeId> roots) const {
    Flags needed(roots.empty() ? 0 : std::ranges::max(roots) + std::size_t{1});
    for (const NodeId root : roots) needed[root] = true;
    for (auto i = static_cast<NodeId>(needed.size()); i-- > 0;) {
      if (needed[i]) each_source(i, [&](NodeId source) { needed[source] = true; });
    }
    return needed;
  }

  // The call that a node is the expansion of, or else the node itself.
  [[nodiscard]] NodeId origin(NodeId id) const {
    const auto found = make.expanded_calls.find(id);
    return found == make.expanded_calls.end() ? id : found->second;
  }

  // A selection has no edges. One between a number and NaN does, since nothing depends on what it gives for the NaN.
  [[nodiscard]] bool is_selection(NodeId id) const {
    const Operation& node = make.graph.nodes[origin(id)];
    return node.opcode == select && !stated_.contains(id) &&
           (make.style == Style::readable || !make.is_undefined(make.graph.lists[node.a + 2]));
  }

  Edges edges(NodeId id) {
    if (const auto found = stated_.find(id); found != stated_.end()) return found->second;
    const Operation node = make.graph.nodes[origin(id)];
    const NodeId one = make.one;
    switch (node.opcode) {
      case negate:
        return {{node.a}, {one}, 1};
      case add:
      case subtract:
        return {{node.a, node.b}, {one, one}, node.opcode == add ? 0U : 2U};
      case multiply:
        if (node.a == node.b && make.style != Style::readable) return {{node.a}, {make.sum(node.a, node.a)}};
        return {{node.a, node.b}, {node.b, node.a}};
      case divide:
        return {{node.a, node.b}, {one, id}, 2, node.b};
      case select:
        return {{make.graph.lists[node.a + 1]}, {one}};
      case call:
        return edges_of_call(node.b, make.graph.operands(origin(id)), id);
      default:
        return {};
    }
  }

  // A kernel divides once, and multiplies each derivative by the result.
  NodeId over_divisor(NodeId x, const Edges& edges) {
    if (edges.divisor == no_node) return x;
    return make.style == Style::readable ? make.quotient(x, edges.divisor)
                                         : make.product(x, make.quotient(make.one, edges.divisor));
  }

 private:
  Edges edges_of_call(NodeId callee, const OperandList& arguments, NodeId value) {
    const CalleePointer<T> rule = make.graph.callees[callee];
    const bool is_opaque = !rule->is_built_in && make.style != Style::readable;
    const auto x = make.symbols(arguments);
    const Symbol<T> v = make.symbol(value);
    std::array<Symbol<T>, most_arguments> symbols;
    const auto partial = [&](std::size_t k, std::optional<std::size_t> j) {
      CalleePointer<T>& known = partials_[{callee, k, j}];
      if (known == nullptr) known = std::make_shared<Partial<T>>(rule, k, j);
      OperandList all = arguments;
      all.push_back(value);
      return make.applied(known, all);
    };
    const auto collected = [&](const auto& opaque) {
      Edges all{.operands = {}, .slopes = {}, .has_poles = rule->has_poles};
      for (std::size_t k = 0; k < arguments.size(); ++k) {
        if (rule->moves_with(k)) all.add(arguments[k], is_opaque ? opaque(k) : make.node(symbols[k]));
      }
      return all;
    };
    if (!is_opaque) rule->slopes(x.data(), v, symbols.data());
    const Edges first = collected([&](std::size_t k) { return partial(k, std::nullopt); });
    const NodeId* slope = first.slopes.begin();
    for (std::size_t k = 0; again_ && k < arguments.size(); ++k) {
      if (!rule->moves_with(k)) continue;
      const NodeId s = *slope++;
      if (s > value && !make.is_literal(s) &&
          (is_opaque || rule->curvatures(k, x.data(), v, make.symbol(s), symbols.data())))
        stated_.emplace(s, collected([&](std::size_t j) { return partial(k, j); }));
    }
    return first;
  }

  bool again_;
  std::unordered_map<NodeId, Edges> stated_;
  std::map<std::tuple<NodeId, std::size_t, std::optional<std::size_t>>, CalleePointer<T>> partials_;
};

}  // namespace fluxion::FLUXION_DETAIL
