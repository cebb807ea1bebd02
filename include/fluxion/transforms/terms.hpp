// A graph as groups of repeated terms. Terms that differ only in their operands and constants are of one kind, and
// those of one kind and level are a group. All of them read and write one array of numbers:
//
//   inputs, parameters, 1 | constants and the terms' outputs, in order of use | the terms' slopes | their curvatures
//
// An index into it is a slot.
#pragma once

#include "partition.hpp"

namespace fluxion::FLUXION_DETAIL {

using Slot = NodeId;

inline Slot checked_slot(std::size_t index) {
  if (index >= no_node) fail<std::length_error>("sparse derivatives are limited to 2^32 intermediate numbers");
  return static_cast<Slot>(index);
}

template <class T> struct TermKind {
  Function<T> f;           // Its parameters are the operands without derivatives.
  std::size_t active = 0;  // So many of its outputs, the first ones, have derivatives.
  SmallPattern pattern;
  bool is_exact = false;      // Whether a later decision rests on its last bits.
  bool has_lane_form = true;  // It has none if a condition enters or leaves it.

  [[nodiscard]] std::size_t operands() const { return f.inputs + f.parameters; }
};

// Each array has a row for each operand, output, slope or curvature of a term, and `lanes` terms side by side in a row.
// A sum is a group without a kind: its `count` operands are its addends, and its slopes their coefficients.
struct TermGroup {
  NodeId kind;
  NodeId count, lanes;
  std::size_t operands;
  Slot outputs, slopes = 0, curvatures = 0;

  [[nodiscard]] bool is_sum() const { return kind == no_node; }
  [[nodiscard]] std::size_t padded() const { return (std::size_t{count} + lanes - 1) / lanes * lanes; }
  // Within an array of this many rows.
  [[nodiscard]] Slot offset(std::size_t term, std::size_t row, std::size_t rows) const {
    return static_cast<Slot>(lanes == 1 ? term * rows + row : (term / lanes * rows + row) * lanes + term % lanes);
  }
};

template <class T> struct TermGraph {
  std::size_t inputs = 0;
  Slot one = 0, values_end = 0, slopes_end = 0, curvatures_end = 0;
  std::vector<TermKind<T>> kinds;
  std::vector<TermGroup> groups;  // Each after those that it reads.
  std::vector<Slot> operands, outputs;
  std::vector<T> start;          // The numbers up to `slopes_end`, with the constants and the coefficients filled in.
  Flags active;                  // For each value, whether it has derivatives.
  std::size_t single_nodes = 0;  // Of the terms that are not in lanes.

  [[nodiscard]] Slot operand(const TermGroup& group, std::size_t term, std::size_t k) const {
    return operands[group.operands + group.offset(term, k, kinds[group.kind].operands())];
  }
};

template <class T> class TermFinder {
 public:
  TermGraph<T> terms;

  // A group has this many `lanes` if it can fill half of them.
  TermFinder(const Function<T>& f, NodeId lanes) : f_(&f), parts_(f), place_(f.size()), lanes_(lanes) {
    for (NodeId k = 0; k < parts_.pieces(); ++k) classify(parts_.piece(k));
    for (Shape& shape : shapes_) terms.kinds.push_back(kind_of(shape));
    lay_out();
  }

 private:
  // A term with an input node at each first use of an operand, and at every use of a constant.
  struct Shape {
    Function<T> graph;
    std::size_t active_outputs = 0;
    bool is_exact = false, has_lane_form = true;
    std::size_t first_operands = 0;  // Where the operands of its first term are listed.
    Flags varies;                    // For each operand, whether it is not the same constant in every term.
    std::vector<NodeId> columns;     // The operands that its kind takes, in their order there.

    [[nodiscard]] bool is_like(const Shape& other) const {
      return active_outputs == other.active_outputs && graph.nodes == other.graph.nodes &&
             graph.lists == other.graph.lists && graph.outputs == other.graph.outputs;
    }
  };
  struct Term {
    NodeId level, kind;
    std::size_t listed;  // Where its operands and then its outputs are. For a sum, its node.
  };

  [[nodiscard]] bool is_constant(NodeId node) const { return f_->nodes[node].opcode == Opcode::constant; }
  [[nodiscard]] const T& constant(NodeId node) const { return f_->constants[f_->nodes[node].a]; }

  void classify(std::span<const NodeId> nodes) {
    if (parts_.is_sum(nodes[0])) return all_.push_back({parts_.level[nodes[0]], no_node, nodes[0]});
    const std::size_t first = listed_.size();
    describe(nodes);
    const NodeId kind = find_shape();
    Shape& shape = shapes_[kind];
    shape.is_exact = shape.is_exact || current_.is_exact;
    shape.has_lane_form = shape.has_lane_form && current_.has_lane_form;
    for (std::size_t k = 0; k < shape.varies.size(); ++k) {
      const NodeId a = listed_[first + k];
      const NodeId b = listed_[shape.first_operands + k];
      const bool is_same =
          is_constant(a) && is_constant(b) && (a == b || (constant(a) == constant(b) && constant(a) != 0));
      shape.varies[k] = shape.varies[k] || !is_same;
    }
    all_.push_back({parts_.level[nodes[0]], kind, first});
  }

  // Makes the term's shape the current one, and lists its operands and outputs.
  void describe(std::span<const NodeId> nodes) {
    Function<T>& graph = current_.graph;
    graph.nodes.clear(), graph.lists.clear(), graph.outputs.clear();
    const std::size_t first = current_.first_operands = listed_.size();
    current_.is_exact = false;
    current_.has_lane_form = true;
    const auto list = [&](NodeId node) {
      listed_.push_back(node);
      current_.has_lane_form = current_.has_lane_form && !is_condition(f_->nodes[node].opcode);
    };
    leaves_.clear();
    for (const NodeId i : nodes) {
      const OperandList operands = f_->operands(i, [&](NodeId operand) {
        if (parts_.are_together(operand, i)) return place_[operand];
        // An operand's place is its position in the list. One that is left from another term does not lead back to it.
        if (const NodeId k = place_[operand];
            !is_constant(operand) && k < leaves_.size() && listed_[first + k] == operand)
          return leaves_[k];
        place_[operand] = static_cast<NodeId>(leaves_.size());
        list(operand);
        leaves_.push_back(graph.size());
        graph.nodes.emplace_back(Opcode::input, parts_.active[operand] ? 1 : 0);
        return leaves_.back();
      });
      place_[i] = graph.size();
      graph.nodes.push_back(graph.with_operands(f_->nodes[i], operands));
    }
    for (const bool is_active : {true, false}) {
      for (const NodeId i : nodes) {
        if (!parts_.exported[i] || parts_.active[i] != is_active) continue;
        list(i);
        graph.outputs.push_back(place_[i]);
        current_.is_exact = current_.is_exact || parts_.decisive[i];
      }
      if (is_active) current_.active_outputs = graph.outputs.size();
    }
  }

  NodeId find_shape() {
    std::uint64_t hash = 0;
    for (const Operation& node : current_.graph.nodes)
      hash = (hash ^ node.a ^ std::uint64_t{node.b} << 20U ^ static_cast<std::uint64_t>(node.opcode) << 40U) *
             0x100000001b3U;
    for (auto [entry, end] = by_hash_.equal_range(hash); entry != end; ++entry) {
      if (shapes_[entry->second].is_like(current_)) return entry->second;
    }
    shapes_.push_back(current_);
    shapes_.back().varies.resize(leaves_.size());
    return by_hash_.emplace(hash, static_cast<NodeId>(shapes_.size() - 1))->second;
  }

  TermKind<T> kind_of(Shape& shape) const {
    Function<T>& graph = shape.graph;
    std::vector<T> values(graph.size());
    std::vector<NodeId> leaves;
    for (NodeId i = 0; i < graph.size(); ++i) {
      Operation& node = graph.nodes[i];
      if (node.opcode == Opcode::input) leaves.push_back(i);
      if (node.opcode != Opcode::call) continue;
      const auto known = std::ranges::find(graph.callees, f_->callees[node.b]) - graph.callees.begin();
      if (known == std::ssize(graph.callees)) graph.callees.push_back(f_->callees[node.b]);
      node.b = static_cast<NodeId>(known);
    }
    for (NodeId k = 0; k < leaves.size(); ++k) {
      if (shape.varies[k]) shape.columns.push_back(k);
      if (!shape.varies[k]) values[leaves[k]] = constant(listed_[shape.first_operands + k]);
    }
    const auto inactive =
        std::ranges::stable_partition(shape.columns, [&](NodeId k) { return graph.nodes[leaves[k]].a != 0; });
    std::vector<NodeId> taken = shape.columns;
    for (NodeId& k : taken) k = leaves[k];
    Function<T> f = prune(graph, Flags(graph.size(), true), taken, graph.outputs, 1, values.data());
    f.parameters = inactive.size();
    f.inputs -= f.parameters;
    SmallPattern pattern(f, shape.active_outputs);
    return {std::move(f), shape.active_outputs, std::move(pattern), shape.is_exact, shape.has_lane_form};
  }

  void lay_out() {
    terms.inputs = f_->inputs;
    terms.one = static_cast<Slot>(f_->inputs + f_->parameters);
    terms.start.resize(terms.one + std::size_t{1}, T(1));
    std::ranges::fill(place_, no_node);
    std::iota(place_.begin(), place_.begin() + terms.one, 0);
    const auto key = [](const Term& term) { return std::pair(term.level, term.kind); };
    if (!std::ranges::is_sorted(all_, {}, key)) std::ranges::stable_sort(all_, {}, key);
    std::vector<NodeId> sums;
    for (std::size_t first = 0, end = 0; first < all_.size(); first = end) {
      if (all_[end++].kind == no_node) {
        add_sum(sums.emplace_back(all_[first].listed));
        continue;
      }
      while (end < all_.size() && key(all_[end]) == key(all_[first])) ++end;
      add_group(std::span(all_).subspan(first, end - first));
    }
    for (const NodeId output : f_->outputs) terms.outputs.push_back(slot(output));
    terms.values_end = reserve(0);
    terms.active.resize(terms.values_end);
    for (NodeId i = 0; i < f_->size(); ++i) {
      if (place_[i] != no_node) terms.active[place_[i]] = parts_.active[i];
    }
    add_derivatives(sums);
  }

  void add_derivatives(const std::vector<NodeId>& sums) {
    auto sum = sums.begin();
    for (TermGroup& group : terms.groups) {
      group.slopes = reserve(group.is_sum() ? 0 : group.padded() * terms.kinds[group.kind].pattern.slopes.size());
      if (!group.is_sum()) continue;
      for (const auto& addend : parts_.sums.at(*sum++)) terms.start.push_back(addend.coefficient);
    }
    terms.curvatures_end = terms.slopes_end = reserve(0);
    for (TermGroup& group : terms.groups) {
      group.curvatures = terms.curvatures_end;
      if (group.is_sum()) continue;
      terms.curvatures_end =
          checked_slot(group.curvatures + group.padded() * terms.kinds[group.kind].pattern.curvatures.size());
    }
  }

  Slot reserve(std::size_t count) {
    const std::size_t first = terms.start.size();
    terms.start.resize(checked_slot(first + count));
    return static_cast<Slot>(first);
  }

  Slot slot(NodeId node) {
    if (place_[node] == no_node) terms.start[place_[node] = reserve(1)] = constant(node);
    return place_[node];
  }

  void add_sum(NodeId node) {
    const std::size_t first = terms.operands.size();
    for (const auto& addend : parts_.sums.at(node)) terms.operands.push_back(slot(addend.node));
    place_[node] = reserve(1);
    terms.groups.push_back({no_node, static_cast<NodeId>(terms.operands.size() - first), 1, first, place_[node]});
  }

  // The last term also fills the lanes that are left over.
  void add_group(std::span<const Term> alike) {
    const Shape& shape = shapes_[alike[0].kind];
    const bool in_lanes = 2 * alike.size() >= lanes_ && shape.has_lane_form;
    TermGroup group{alike[0].kind, static_cast<NodeId>(alike.size()), in_lanes ? lanes_ : 1, terms.operands.size(), 0};
    const std::size_t columns = shape.columns.size();
    terms.operands.resize(group.operands + group.padded() * columns);
    for (std::size_t t = 0; t < group.padded(); ++t) {
      const std::size_t listed = alike[std::min(t, alike.size() - 1)].listed;
      for (std::size_t k = 0; k < columns; ++k)
        terms.operands[group.operands + group.offset(t, k, columns)] = slot(listed_[listed + shape.columns[k]]);
    }
    const std::size_t outputs = shape.graph.outputs.size();
    group.outputs = reserve(group.padded() * outputs);
    for (std::size_t t = 0; t < alike.size(); ++t) {
      for (std::size_t i = 0; i < outputs; ++i)
        place_[listed_[alike[t].listed + shape.varies.size() + i]] = group.outputs + group.offset(t, i, outputs);
    }
    terms.single_nodes += in_lanes ? 0 : alike.size() * shape.graph.size();
    terms.groups.push_back(group);
  }

  const Function<T>* f_;
  Partition<T> parts_;
  std::vector<NodeId> place_;  // Of each node: first within its term, and in the end among the slots.
  NodeId lanes_;
  Shape current_;
  std::vector<NodeId> leaves_;  // The input nodes of the current shape.
  std::vector<Shape> shapes_;
  std::unordered_multimap<std::uint64_t, NodeId> by_hash_;
  std::vector<Term> all_;
  std::vector<NodeId> listed_;
};

}  // namespace fluxion::FLUXION_DETAIL
