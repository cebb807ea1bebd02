// Turns the recorded paths through a function into one calculation without branches. Each point goes through all of
// them; selections pick its own path's outputs, and one condition says whether those can be trusted.
#pragma once

#include "linearize.hpp"

namespace fluxion::FLUXION_DETAIL {

// The variance of each root's difference from its scalar value, in units of the machine epsilon squared. Vector
// functions start the error, and slopes carry it. A sum of bounds would grow exponentially along a chain of rotations.
template <class T> std::vector<NodeId> error_variances(Linearization<T>& linear, std::span<const NodeId> roots) {
  Simplifier<T>& make = linear.make;
  const Flags needed = linear.sources(roots);
  std::vector<NodeId> variances(needed.size(), make.zero);
  const auto square = [&](NodeId x) { return make.product(x, x); };
  for (NodeId i = 0; i < needed.size(); ++i) {
    if (!needed[i]) continue;
    const Operation node = make.graph.nodes[linear.origin(i)];
    bool inherits = false;
    linear.each_source(i, [&](NodeId source) { inherits = inherits || variances[source] != make.zero; });
    NodeId sum = make.zero;
    if (inherits && linear.is_selection(i)) {
      const OperandList x = make.graph.operands(i);
      sum = make.selection(x[0], variances[x[1]], variances[x[2]]);
    } else if (inherits) {
      const Edges edges = linear.edges(i);
      for (std::size_t e = 0; e < edges.operands.size(); ++e)
        sum = make.sum(sum, make.product(square(edges.slopes[e]), variances[edges.operands[e]]));
      sum = linear.over_divisor(linear.over_divisor(sum, edges), edges);
    }
    const bool rounds = node.opcode == Opcode::call
                            ? !node.exact && make.graph.callee(node).may_be_vectorized()
                            : inherits && (node.opcode == Opcode::add || node.opcode == Opcode::subtract);
    variances[i] = rounds ? make.sum(sum, square(i)) : sum;
  }
  return variances;
}

// What no vector function may go into. Where comparisons are not among it, a near tie makes `holds` false.
enum class Exact : std::uint8_t { jumps, comparisons, everything };

template <class T> class MergedPaths {
  using enum Opcode;

 public:
  std::vector<NodeId> inputs, outputs;
  NodeId holds;

  // With `uniform_inputs`, the inputs are the same at every point, and are the first of the function's constants.
  MergedPaths(const Function<T>& f, Linearization<T>& linear, bool uniform_inputs, Exact exactly)
      : holds(linear.make.zero),
        f_(&f),
        make_(&linear.make),
        nodes_(f.size()),
        paths_(f.paths(), {make_->one, make_->one}) {
    Simplifier<T>& make = *make_;
    const Flags needed = f.ancestors(f.outputs, true);
    exact_.assign(f.size(), exactly == Exact::everything);
    find_exact(needed, exactly == Exact::comparisons);
    for (NodeId i = 0; i < f.size(); ++i) {
      while (!f.path_ends.empty() && i >= f.path_ends[path_]) ++path_;
      const Operation& node = f.nodes[i];
      if (is_leaf(node.opcode)) {
        const bool is_uniform = node.opcode == constant || (uniform_inputs && i < f.inputs);
        nodes_[i] = {make.shared({is_uniform ? uniform : input, node.a}), i < f.inputs ? make.one : make.zero,
                     is_uniform};
        if (i < f.inputs) inputs.push_back(nodes_[i].place);
      } else if (needed[i]) {
        copy(i);
      }
    }
    check_comparisons(linear);
    const std::size_t count = f.outputs.size() / paths_.size();
    outputs.resize(count);
    for (std::size_t p = 0; p < paths_.size(); ++p) {
      holds = make.any_of(holds, make.all_of(paths_[p].taken, paths_[p].clear));
      for (std::size_t i = 0; i < count; ++i) {
        const NodeId own = nodes_[f.outputs[p * count + i]].place;
        outputs[i] = p == 0 ? own : make.selection(paths_[p].taken, own, outputs[i]);
      }
    }
  }

 private:
  struct Copy {
    NodeId place;
    NodeId moves;  // The condition that it depends on an input.
    bool is_uniform;
  };
  struct Path {
    NodeId taken, clear;  // Whether its guards hold, and whether its comparisons are clear of ties.
  };
  struct Comparison {
    NodeId a, b, moves;
    std::size_t path;
  };

  [[nodiscard]] bool is_kink(const Operation& node) const { return node.opcode == call && f_->callee(node).has_kink; }
  [[nodiscard]] bool is_abs(const Operation& node) const {
    return node.opcode == call && f_->callee(node).intrinsic == Intrinsic::abs;
  }

  // At a jump, the last bit of a vector function would give a point another answer than it has alone.
  void find_exact(const Flags& needed, bool comparisons) {
    for (NodeId i = f_->size(); i-- > 0;) {
      const Operation& node = f_->nodes[i];
      const bool jumps = node.opcode == sign_bit || (node.opcode == call && f_->callee(node).has_jumps) ||
                         (node.opcode == guard && !is_condition(f_->nodes[node.a].opcode));
      if (needed[i] && (exact_[i] || jumps || (comparisons && (is_comparison(node.opcode) || is_abs(node)))))
        f_->each_operand(node, [&](NodeId operand) { exact_[operand] = true; });
    }
  }

  void copy(NodeId i) {
    Simplifier<T>& make = *make_;
    const Operation& node = f_->nodes[i];
    Path& path = paths_[path_];
    OperandList x = f_->operands(i, [&](NodeId operand) { return nodes_[operand].place; });
    const OperandList moves = f_->operands(i, [&](NodeId operand) { return nodes_[operand].moves; });
    Copy& copied = nodes_[i] = {no_node, make.zero, true};
    f_->each_operand(node,
                     [&](NodeId operand) { copied.is_uniform = copied.is_uniform && nodes_[operand].is_uniform; });
    f_->each_moving_operand(node,
                            [&](NodeId operand) { copied.moves = make.any_of(copied.moves, nodes_[operand].moves); });
    if (node.opcode == select)
      copied.moves = make.any_of(make.all_of(x[0], moves[1]), make.all_of(make.opposite(x[0]), moves[2]));
    if (is_comparison(node.opcode)) comparisons_.push_back({x[0], x[1], make.any_of(moves[0], moves[1]), path_});
    if (node.opcode == guard) {
      const bool is_read = !is_condition(f_->nodes[node.a].opcode);
      const NodeId condition = is_read ? make.operation(equal, x) : x[0];
      path.taken = make.all_of(path.taken, is_read || node.outcome ? condition : make.opposite(condition));
      return;
    }
    // A user's rule may rely on the decisions before it. The points on other paths hand it NaN, for which it is not
    // called.
    if (node.opcode == call && !f_->callee(node).is_built_in && !copied.is_uniform) {
      path.clear = make.all_of(path.clear, make.operation(equal, {x[0], x[0]}));
      x[0] = make.selection(path.taken, x[0], make.nan());
    }
    make.exact = true;
    copied.place = node.opcode == call ? make.applied(f_->callees[node.b], x, exact_[i] || copied.is_uniform)
                                       : make.operation(node.opcode, x);
    make.exact = false;
    if (is_abs(node)) comparisons_.push_back({x[0], make.zero, copied.moves, path_});
    if (is_kink(node) && !is_abs(node))
      path.clear = make.all_of(
          path.clear, make.opposite(make.all_of(copied.moves, make.operation(equal, {copied.place, make.zero}))));
  }

  // A tie of numbers that move may be a special point, which the drivers know how to treat.
  void check_comparisons(Linearization<T>& linear) {
    Simplifier<T>& make = *make_;
    std::vector<NodeId> sides;
    for (const Comparison& comparison : comparisons_) sides.insert(sides.end(), {comparison.a, comparison.b});
    const std::vector<NodeId> variances = error_variances<T>(linear, sides);
    constexpr T margin = 64 * std::numeric_limits<T>::epsilon();
    for (const auto& [a, b, moves, path] : comparisons_) {
      const NodeId variance = make.sum(variances[a], variances[b]);
      const NodeId gap = make.difference(a, b);
      const NodeId apart =
          variance == make.zero
              ? make.operation(less, {make.literal((std::numeric_limits<T>::min)()), make.node(abs(make.symbol(gap)))})
              : make.operation(less, {make.product(make.literal(margin * margin), variance), make.product(gap, gap)});
      const NodeId harmless = make.all_of(make.opposite(moves), make.operation(equal, {variance, make.zero}));
      paths_[path].clear = make.all_of(paths_[path].clear, make.any_of(apart, harmless));
    }
  }

  const Function<T>* f_;
  Simplifier<T>* make_;
  std::vector<Copy> nodes_;
  std::vector<Path> paths_;
  std::size_t path_ = 0;
  std::vector<Comparison> comparisons_;
  Flags exact_;
};

}  // namespace fluxion::FLUXION_DETAIL
