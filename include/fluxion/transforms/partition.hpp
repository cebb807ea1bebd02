// Cuts a large graph into long sums and small terms, so that terms of one shape can be run together.
//
// The graph is cut round each long sum, and after each node that very many others read. The connected pieces that are
// left are the terms. A piece that is too large is cut again: first below the linear operations that lead to the
// outputs, as in the defects of a collocation method, and then after every shared node. Each piece has a level, and
// reads only pieces of lower levels.
#pragma once

#include <ranges>
#include <unordered_map>

#include "prune.hpp"
#include "small_pattern.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class T> class Partition {
  using enum Opcode;

 public:
  struct Addend {
    NodeId node;
    T coefficient;
  };

  Flags active;    // The nodes that change with an input, and that an output changes with.
  Flags decisive;  // Those whose last bit could change a comparison or a rounding.
  Flags exported;  // Those that another piece reads, and the outputs.
  std::vector<NodeId> level;
  std::unordered_map<NodeId, std::vector<Addend>> sums;  // In the order in which they were added.

  explicit Partition(const Function<T>& f) : f_(&f), kept_(f.ancestors(f.outputs, true)), is_sum_(f.size()) {
    find_roles();
    find_sums();
    for (int round = 0;; ++round) {
      find_levels();
      find_pieces();
      if (!cut_large_pieces(round)) break;
    }
  }

  [[nodiscard]] std::size_t pieces() const { return starts_.size() - 1; }
  [[nodiscard]] std::span<const NodeId> piece(std::size_t k) const {
    return std::span(members_).subspan(starts_[k], starts_[k + 1] - starts_[k]);
  }
  [[nodiscard]] bool is_sum(NodeId node) const { return is_sum_[node]; }
  [[nodiscard]] bool are_together(NodeId a, NodeId b) const { return piece_of_[a] == piece_of_[b]; }

 private:
  static constexpr NodeId fewest_addends = 32;
  static constexpr NodeId most_readers = 32;
  static constexpr std::size_t most_nodes = 2000;
  static constexpr std::size_t most_operands = 32;

  [[nodiscard]] const Operation& node(NodeId i) const { return f_->nodes[i]; }
  [[nodiscard]] bool is_constant(NodeId i) const { return node(i).opcode == constant; }
  [[nodiscard]] bool is_addition(NodeId i) const { return node(i).opcode == add || node(i).opcode == subtract; }

  template <class Visit> void each_operand(NodeId i, const Visit& visit) const {
    if (!is_sum_[i]) return f_->each_operand(node(i), visit);
    for (const Addend& addend : sums.at(i)) visit(addend.node);
  }

  void find_roles() {
    active = f_->sources(f_->outputs);
    decisive.resize(f_->size());
    readers_.resize(f_->size());
    for (const NodeId output : f_->outputs) ++readers_[output];
    for (NodeId i = f_->size(); i-- > 0;) {
      if (!kept_[i]) continue;
      const bool decides = decisive[i] || is_condition(node(i).opcode) ||
                           (node(i).opcode == call && (f_->callee(node(i)).has_jumps || f_->callee(node(i)).has_kink));
      each_operand(i, [&](NodeId operand) { ++readers_[operand], decisive[operand] = decisive[operand] || decides; });
    }
    cut_.resize(f_->size());
    on_top_.resize(f_->size());
    for (NodeId i = 0; i < f_->size(); ++i) {
      bool moves = i < f_->inputs;
      f_->each_source(node(i), [&](NodeId source) { moves = moves || active[source]; });
      active[i] = active[i] && moves;
      kept_[i] = kept_[i] && !is_leaf(node(i).opcode);
      cut_[i] = readers_[i] > most_readers;
    }
  }

  // A sum is a chain of additions, each of which is read only by the next.
  void find_sums() {
    std::vector<NodeId> lengths(f_->size());
    const auto length = [&](NodeId i) { return readers_[i] == 1 ? lengths[i] : 0; };
    const auto continues_b = [&](const Operation& n) { return n.opcode == add && length(n.b) > length(n.a); };
    for (NodeId i = 0; i < f_->size(); ++i) {
      if (is_addition(i)) lengths[i] = 1 + length(continues_b(node(i)) ? node(i).b : node(i).a);
    }
    for (NodeId root = f_->size(); root-- > 0;) {
      if (!kept_[root] || lengths[root] < fewest_addends) continue;
      std::vector<Addend>& addends = sums[root];
      addends.reserve(lengths[root] + std::size_t{1});
      NodeId link = root;
      for (NodeId left = lengths[root]; left > 0; --left) {
        const Operation& n = node(link);
        kept_[link] = link == root;
        addends.push_back(addend(continues_b(n) ? n.a : n.b, n.opcode == add ? 1 : -1, root));
        link = continues_b(n) ? n.b : n.a;
      }
      addends.push_back(addend(link, 1, root));
      std::ranges::reverse(addends);
      is_sum_[root] = cut_[root] = true;
    }
  }

  // A constant factor joins the sum, unless fusing it there could change a decision.
  Addend addend(NodeId i, int sign, NodeId root) {
    Addend found{i, T(sign)};
    if (node(i).opcode == multiply && readers_[i] == 1 && is_constant(node(i).a) && !decisive[root]) {
      found = {node(i).b, T(T(sign) * f_->constants[node(node(i).a).a])};
      kept_[i] = false;
    }
    cut_[found.node] = true;
    return found;
  }

  [[nodiscard]] NodeId rise(NodeId operand, NodeId reader) const {
    return cut_[operand] || (on_top_[reader] && !on_top_[operand]) ? 1 : 0;
  }

  // A node before a cut comes as early as it can, and any other as late as its readers allow.
  void find_levels() {
    level.assign(f_->size(), 0);
    for (NodeId i = 0; i < f_->size(); ++i) {
      if (!kept_[i]) continue;
      each_operand(i, [&](NodeId operand) {
        if (kept_[operand]) level[i] = std::max<NodeId>(level[i], level[operand] + rise(operand, i));
      });
    }
    std::vector<NodeId> latest(f_->size(), no_node);
    for (NodeId i = f_->size(); i-- > 0;) {
      if (!kept_[i]) continue;
      if (!cut_[i] && latest[i] != no_node) level[i] = latest[i];
      each_operand(i, [&](NodeId operand) {
        if (kept_[operand]) latest[operand] = std::min(latest[operand], level[i] - rise(operand, i));
      });
    }
  }

  // By union-find, in which a piece's first node stands for it.
  void find_pieces() {
    std::vector<NodeId> parent = first_nodes(f_->size());
    const auto root = [&](NodeId i) {
      while (parent[i] != i) i = parent[i] = parent[parent[i]];
      return i;
    };
    piece_of_.assign(f_->size(), no_node);
    std::vector<NodeId> all;
    for (NodeId i = 0; i < f_->size(); ++i) {
      if (!kept_[i]) continue;
      all.push_back(i);
      each_operand(i, [&](NodeId operand) {
        if (!kept_[operand] || level[operand] != level[i]) return;
        const NodeId a = root(operand);
        const NodeId b = root(i);
        parent[std::max(a, b)] = std::min(a, b);
      });
    }
    starts_.assign(1, 0);
    for (const NodeId i : all) {
      if (parent[i] == i) starts_.push_back(0);
      piece_of_[i] = parent[i] == i ? static_cast<NodeId>(starts_.size() - 2) : piece_of_[root(i)];
      ++starts_[piece_of_[i] + 1];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    members_.resize(all.size());
    counting_sort(all, members_, pieces(), [&](NodeId i) { return piece_of_[i]; });
  }

  // Returns whether there were any.
  bool cut_large_pieces(int round) {
    exported.assign(f_->size(), false);
    for (const NodeId output : f_->outputs) exported[output] = true;
    std::vector<NodeId> read_by(f_->size(), no_node);
    std::vector<NodeId> large;
    for (NodeId k = 0; k < pieces(); ++k) {
      std::size_t operands = 0;
      for (const NodeId i : piece(k)) {
        each_operand(i, [&](NodeId operand) {
          if (piece_of_[operand] == k) return;
          exported[operand] = true;
          operands += active[operand] && std::exchange(read_by[operand], k) != k ? 1U : 0U;
        });
      }
      if (round < 2 && !is_sum_[piece(k)[0]] && (operands > most_operands || piece(k).size() > most_nodes))
        large.push_back(k);
    }
    if (large.empty()) return false;
    // So that the new levels cannot join pieces that are apart now.
    for (NodeId i = 0; i < f_->size(); ++i) cut_[i] = cut_[i] || read_by[i] != no_node || (exported[i] && !active[i]);
    std::vector<NodeId> scratch(f_->size());
    for (const NodeId k : large) round == 0 ? find_linear_top(piece(k), scratch) : cut_into_trees(piece(k), scratch);
    return true;
  }

  void find_linear_top(std::span<const NodeId> nodes, std::vector<NodeId>& is_below) {
    for (const NodeId i : nodes | std::views::reverse) {
      const Operation& n = node(i);
      const bool is_linear = is_addition(i) || n.opcode == negate || (n.opcode == divide && !active[n.b]) ||
                             (n.opcode == multiply && (!active[n.a] || !active[n.b]));
      on_top_[i] = is_linear && readers_[i] == 1 && is_below[i] == 0;
      if (!on_top_[i]) each_operand(i, [&](NodeId operand) { is_below[operand] = 1; });
    }
  }

  // A tree's size counts its leaves too.
  void cut_into_trees(std::span<const NodeId> nodes, std::vector<NodeId>& sizes) {
    for (const NodeId i : nodes) {
      sizes[i] = 1;
      each_operand(i, [&](NodeId operand) { sizes[i] += cut_[operand] || !kept_[operand] ? 1 : sizes[operand]; });
      if (sizes[i] > SmallPattern::most_inputs) {
        each_operand(i, [&](NodeId operand) { cut_[operand] = true; });
        sizes[i] = 1U + node(i).count;
      }
      // A product of a number with itself is one reader.
      cut_[i] = cut_[i] || (readers_[i] > 1 && !(readers_[i] == 2 && is_squared(i)));
    }
  }

  [[nodiscard]] bool is_squared(NodeId i) const {
    return i + 1 < f_->size() && kept_[i + 1] && !is_sum_[i + 1] && node(i + 1) == Operation(multiply, i, i);
  }

  const Function<T>* f_;
  Flags kept_;  // The operations that are needed, and are not inside a sum.
  Flags is_sum_, cut_;
  Flags on_top_;  // The linear operations that are kept apart from what they read.
  std::vector<NodeId> readers_;
  std::vector<NodeId> piece_of_, members_, starts_;
};

}  // namespace fluxion::FLUXION_DETAIL
