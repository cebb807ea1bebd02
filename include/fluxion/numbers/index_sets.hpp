// Sets of input indices with a union in amortised constant time. A union is a node that names its two halves, until
// listing it would cost too much more than its size; then it is listed once and for all.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "fluxion/core/errors.hpp"

namespace fluxion::FLUXION_DETAIL {

class IndexSets {
 public:
  // 0 is the empty set, and i + 1 holds input i alone.
  using Id = std::uint32_t;

  explicit IndexSets(std::size_t inputs) : inputs_(checked(inputs)), seen_(inputs) {}

  FLUXION_INLINE Id unite(Id a, Id b) {
    if (a == 0 || a == b) return b;
    if (b == 0) return a;
    const Node& left = node(a);
    const Node& right = node(b);
    const bool left_larger = left.largest >= right.largest;
    const Node both{a, b, left.cost + right.cost, left_larger ? left.largest : right.largest};
    const Id id = add(both);
    if (both.cost > 2 * both.largest + 32) [[unlikely]]
      return listed(id);
    return id;
  }

  // Calls `visit` once for each index of the set.
  template <class Visit> void each(Id set, const Visit& visit) {
    if (++stamp_ == 0) seen_.assign(seen_.size(), stamp_++);
    const auto once = [&](Id index) {
      if (std::exchange(seen_[index], stamp_) != stamp_) visit(index);
    };
    for (pending_.assign(set == 0 ? 0 : 1, set); !pending_.empty();) {
      Id id = pending_.back();
      pending_.pop_back();
      for (; id > inputs_ && node(id).right != 0; id = node(id).left) pending_.push_back(node(id).right);
      if (id <= inputs_) {
        once(id - 1);
      } else {
        for (Id k = 0; k < node(id).cost; ++k) once(lists_[node(id).left + k]);
      }
    }
  }

 private:
  // A list has no right half, and starts at lists_[left].
  struct Node {
    Id left, right;
    Id cost;     // How many indices a walk meets.
    Id largest;  // The longest list in it: the set is no smaller.
  };

  static Id checked(std::size_t count) {
    if (count >= 0x7fffffff) fail<std::length_error>("a sparsity pattern is limited to 2^31 inputs and operations");
    return static_cast<Id>(count);
  }

  [[nodiscard]] FLUXION_INLINE const Node& node(Id id) const {
    static constexpr Node single{0, 0, 1, 1};
    return id <= inputs_ ? single : nodes_[id - inputs_ - 1];
  }

  FLUXION_INLINE Id add(const Node& node) {
    nodes_.push_back(node);
    return inputs_ + checked(nodes_.size());
  }

  [[gnu::noinline]] Id listed(Id set) {
    const Id start = checked(lists_.size());
    each(set, [&](Id index) { lists_.push_back(index); });
    const Id size = checked(lists_.size()) - start;
    if (size > node(set).largest) {
      nodes_.back() = {start, 0, size, size};
      return set;
    }
    // Nothing is new, so the longest list in the set is the set.
    lists_.resize(start);
    while (node(set).right != 0) set = node(node(set).left).largest == size ? node(set).left : node(set).right;
    nodes_.pop_back();
    return set;
  }

  Id inputs_;
  std::vector<Node> nodes_;
  std::vector<Id> lists_, pending_, seen_;
  Id stamp_ = 0;
};

}  // namespace fluxion::FLUXION_DETAIL
