// The Jacobian of some nodes in others, as more nodes: by forward mode, or by its transpose, reverse mode. Zeros are
// never written, and a Hessian is this applied twice.
//
// The side of a selection that is not taken may hold NaN or a pole. So each derivative has a condition, outside which
// it is zero whatever its node says.
#pragma once

#include "linearize.hpp"

namespace fluxion {

enum class Mode : unsigned char { forward, reverse };

namespace FLUXION_DETAIL {

template <class T> class Differentiator {
  using Nodes = std::span<const NodeId>;

 public:
  // A kernel's registers hold the derivatives in a few directions, so that many are found together.
  std::size_t width = 4;
  bool tests_tangents = false;  // As in a Dual, a tangent that happens to be zero then stays zero at a pole.

  explicit Differentiator(Linearization<T>& linear) : linear_(&linear), make_(&linear.make) {}

  // Row by row.
  std::vector<NodeId> jacobian(Nodes outputs, Nodes inputs, Mode mode) {
    survey(outputs, inputs);
    const bool forward = mode == Mode::forward;
    const Nodes seeds = forward ? inputs : outputs;
    const Nodes ends = forward ? outputs : inputs;
    std::vector<NodeId> entries(outputs.size() * inputs.size(), make_->zero);
    for (std::size_t first = 0; first < seeds.size(); first += width) {
      count_ = std::min(width, seeds.size() - first);
      derivatives_.assign(moves_.size() * count_, {make_->zero, make_->zero});
      for (std::size_t k = 0; k < count_; ++k) {
        if (moves(seeds[first + k])) at(seeds[first + k], k) = {make_->one, make_->one};
      }
      forward ? push_forward() : pull_back();
      for (std::size_t i = 0; i < ends.size(); ++i) {
        for (std::size_t k = 0; moves(ends[i]) && k < count_; ++k) {
          const auto [node, condition] = at(ends[i], k);
          entries[forward ? i * inputs.size() + first + k : (first + k) * inputs.size() + i] =
              forward ? node : masked(node, condition);
        }
      }
    }
    return entries;
  }

  // The mode with fewer products. Each edge has one for each input that its operand moves with, or for each output that
  // moves with its node.
  Mode cheaper_mode(Nodes outputs, Nodes inputs) {
    if (inputs.size() > 64 || outputs.size() > 64)
      return inputs.size() <= outputs.size() ? Mode::forward : Mode::reverse;
    survey(outputs, inputs);
    std::vector<std::uint64_t> from(moves_.size());
    std::vector<std::uint64_t> to(moves_.size());
    for (std::size_t j = 0; j < inputs.size(); ++j) {
      if (moves(inputs[j])) from[inputs[j]] |= std::uint64_t{1} << j;
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) to[outputs[i]] |= std::uint64_t{1} << i;
    std::ptrdiff_t forward_excess = 0;
    const auto count = [&](NodeId node, std::uint64_t& sum, std::uint64_t term) {
      const bool scales = make_->opcode(node) != Opcode::negate && make_->opcode(node) != Opcode::add &&
                          make_->opcode(node) != Opcode::subtract;
      const int work = std::popcount(scales ? term : term & sum);
      sum |= term;
      return work;
    };
    for (NodeId i = 0; i < moves_.size(); ++i)
      each_edge(i, [&](NodeId source) { forward_excess += count(i, from[i], from[source]); });
    for (auto i = static_cast<NodeId>(moves_.size()); i-- > 0;)
      each_edge(i, [&](NodeId source) { forward_excess -= count(i, to[source], to[i]); });
    return forward_excess <= 0 ? Mode::forward : Mode::reverse;
  }

 private:
  struct Derivative {
    NodeId node, condition;
  };

  // Finds the nodes that lie between the inputs and the outputs.
  void survey(Nodes outputs, Nodes inputs) {
    const Flags needed = linear_->sources(outputs);
    moves_.assign(needed.size(), false);
    for (const NodeId input : inputs) {
      if (input < needed.size()) moves_[input] = needed[input];
    }
    for (NodeId i = 0; i < needed.size(); ++i) {
      if (needed[i]) linear_->each_source(i, [&](NodeId source) { moves_[i] = moves_[i] || moves_[source]; });
    }
  }

  [[nodiscard]] bool moves(NodeId node) const { return node < moves_.size() && moves_[node]; }
  Derivative& at(NodeId node, std::size_t k) { return derivatives_[node * count_ + k]; }
  NodeId masked(NodeId node, NodeId condition) { return make_->selection(condition, node, make_->zero); }

  template <class Visit> void each_edge(NodeId node, const Visit& visit) const {
    if (!moves_[node]) return;
    linear_->each_source(node, [&](NodeId source) {
      if (moves_[source]) visit(source);
    });
  }

  bool is_reached(NodeId node) {
    return std::ranges::any_of(std::span(&at(node, 0), count_),
                               [&](const Derivative& d) { return d.condition != make_->zero; });
  }

  NodeId joined(NodeId sum, NodeId term, const Edges& edges, std::size_t e) {
    return (edges.negated >> e & 1U) != 0 ? make_->difference(sum, term) : make_->sum(sum, term);
  }

  // A tangent is really zero outside its condition, which therefore matters only at a pole.
  void push_forward() {
    Simplifier<T>& make = *make_;
    for (NodeId i = 0; i < moves_.size(); ++i) {
      bool reached = false;
      each_edge(i, [&](NodeId source) { reached = reached || is_reached(source); });
      if (!reached || is_reached(i)) continue;
      if (linear_->is_selection(i)) {
        const OperandList x = make.graph.operands(i);
        for (std::size_t k = 0; k < count_; ++k) {
          const Derivative a = at(x[1], k);
          const Derivative b = at(x[2], k);
          const NodeId condition =
              make.any_of(make.all_of(x[0], a.condition), make.all_of(make.opposite(x[0]), b.condition));
          at(i, k) = {make.selection(x[0], a.node, b.node), condition};
        }
        continue;
      }
      const Edges edges = linear_->edges(i);
      for (std::size_t k = 0; k < count_; ++k) {
        Derivative sum{make.zero, make.zero};
        for (std::size_t e = 0; e < edges.operands.size(); ++e) {
          const auto [tangent, condition] = at(edges.operands[e], k);
          if (condition == make.zero) continue;
          NodeId term = make.product(edges.slopes[e], tangent);
          if (edges.has_poles)
            term = tests_tangents ? make.selection(make.operation(Opcode::equal, {tangent, make.zero}), make.zero, term)
                                  : masked(term, condition);
          sum = {joined(sum.node, term, edges, e), tests_tangents ? make.one : make.any_of(sum.condition, condition)};
        }
        at(i, k) = {linear_->over_divisor(sum.node, edges), sum.condition};
      }
    }
  }

  // An adjoint may be anything outside its condition. A share is masked only where it joins one with a wider condition.
  void pull_back() {
    Simplifier<T>& make = *make_;
    const auto hand_on = [&](NodeId to, std::size_t k, Derivative share, const Edges& edges, std::size_t e) {
      Derivative& sum = at(to, k);
      const NodeId either = make.any_of(sum.condition, share.condition);
      if (either != sum.condition) sum.node = masked(sum.node, sum.condition);
      if (either != share.condition) share.node = masked(share.node, share.condition);
      sum = {joined(sum.node, share.node, edges, e), either};
    };
    for (auto i = static_cast<NodeId>(moves_.size()); i-- > 0;) {
      if (!moves_[i] || !is_reached(i)) continue;
      const bool selects = linear_->is_selection(i);
      const OperandList x = make.graph.operands(i);
      const Edges edges = selects ? Edges{{x[1], x[2]}, {make.one, make.one}} : linear_->edges(i);
      for (std::size_t k = 0; k < count_; ++k) {
        const auto [adjoint, condition] = at(i, k);
        if (condition == make.zero) continue;
        const NodeId share = linear_->over_divisor(adjoint, edges);
        for (std::size_t e = 0; e < edges.operands.size(); ++e) {
          if (!moves_[edges.operands[e]]) continue;
          const NodeId where = selects ? make.all_of(condition, e == 0 ? x[0] : make.opposite(x[0])) : condition;
          hand_on(edges.operands[e], k, {make.product(share, edges.slopes[e]), where}, edges, e);
        }
      }
    }
  }

  Linearization<T>* linear_;
  Simplifier<T>* make_;
  Flags moves_;
  std::size_t count_ = 0;  // Of the directions in this sweep.
  std::vector<Derivative> derivatives_;
};

// One triangle of a Hessian serves for both, so that it is exactly symmetric. `second` has one Hessian after another.
inline void mirror(std::vector<NodeId>& second, std::size_t n) {
  for (std::size_t first = 0; first < second.size(); first += n * n) {
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < i; ++j) second[first + j * n + i] = second[first + i * n + j];
    }
  }
}

}  // namespace FLUXION_DETAIL
}  // namespace fluxion
