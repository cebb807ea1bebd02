// A graph that is being built, with the value of each node.
#pragma once

#include <bit>
#include <set>

#include "branch_changed.hpp"
#include "fluxion/numbers/tangent_tape.hpp"
#include "tracing.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class T> class Simplifier;

// This one follows a call of a function, whose inputs never change. Others override how values come about.
template <class T> class Recording : public Function<T> {
 public:
  static constexpr std::size_t most_nodes = 0xfffffff0;

  std::string name = "record";
  std::vector<T> values;
  std::uint32_t serial = 0;        // Of the Tracing that is under way, or 0 in a graph that a user owns.
  std::size_t limit = most_nodes;  // With more nodes than a lower limit, the Tracing is abandoned.
  Simplifier<T>* simplifier = nullptr;

  Recording() = default;
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  virtual ~Recording() = default;

  virtual NodeId add(const Operation node) { return push(node, this->evaluate(node, values.data())); }
  // Makes the node's value current. Returns false if it has none, because it waits for a placeholder.
  virtual bool update(NodeId /*node*/) { return true; }
  virtual const T& value(NodeId node) { return values[node]; }
  // What the roots are computed from, and the guards that they hold under.
  [[nodiscard]] virtual Flags needed_for(std::span<const NodeId> roots) const { return this->ancestors(roots, true); }
  [[nodiscard]] virtual std::string input_name(NodeId node) const {
    return "x[" + std::to_string(this->nodes[node].a) + "]";
  }
  // Throws if a needed placeholder is not among the `inputs` and has no value. Returns the names of those.
  virtual std::vector<std::string> checked_names(const Flags& /*needed*/, std::span<const NodeId> /*inputs*/) {
    return {};
  }
  // The nodes that are added next rest on the same guards as this one. Returns what undoes that.
  virtual NodeId follow(NodeId node) { return node; }

  FLUXION_CONDUIT NodeId push(const Operation node, T value) {
    const auto id = static_cast<NodeId>(values.size());
    if (values.size() == values.capacity() || this->nodes.size() == this->nodes.capacity() || id >= limit) [[unlikely]]
      return push_growing(node, std::move(value));
    this->nodes.push_back(node);
    values.push_back(std::move(value));
    return id;
  }

  // Equal constants are one node, until there are so many that looking them up would take longer than it saves.
  NodeId constant(const T& value) {
    const Operation node(Opcode::constant, static_cast<NodeId>(this->constants.size()));
    if constexpr (Binary32Or64<T>) {
      using Bits = typename FloatBits<T>::Bits;
      const auto bits = std::bit_cast<Bits>(value);
      std::size_t place = std::uint64_t{bits} * 0x9e3779b97f4a7c15U >> 55U;
      for (; known_[place] != 0; place = (place + 1) % known_.size()) {
        if (std::bit_cast<Bits>(values[known_[place] - 1]) == bits) return known_[place] - 1;
      }
      if (node.a < known_.size() / 2) known_[place] = this->size() + 1;
    }
    this->constants.push_back(value);
    return push(node, value);
  }

  // Returns the node's value. From here on the graph holds only while that stays the same.
  T decide(NodeId node) {
    const T now = value(node);
    Operation guard(Opcode::guard, node, constant(now));
    guard.outcome = is_condition(this->nodes[node].opcode) && now != 0;
    add(guard);
    return now;
  }

  // Whether the node depends on an input with the selections as they are now. It makes decisions of those it asks.
  bool moves(NodeId node) {
    // Most nodes do whatever is selected, which is worked out once for each.
    for (auto i = static_cast<NodeId>(always_moves_.size()); i <= node; ++i) {
      const Operation& operation = this->nodes[i];
      bool always = operation.opcode == Opcode::input && (operation.a < this->inputs || serial == 0);
      if (operation.opcode == Opcode::select)
        always = always_moves_[this->lists[operation.a + 1]] && always_moves_[this->lists[operation.a + 2]];
      this->each_moving_operand(operation, [&](NodeId operand) { always = always || always_moves_[operand]; });
      always_moves_.emplace_back(always);
    }
    if (always_moves_[node]) return true;
    std::set<NodeId> pending{node};
    while (!pending.empty() && !always_moves_[*pending.rbegin()]) {
      const Operation operation = this->nodes[pending.extract(*pending.rbegin()).value()];
      if (operation.opcode == Opcode::select) {
        decide(this->lists[operation.a]);
        pending.insert(this->chosen(operation, values.data()));
      }
      this->each_moving_operand(operation, [&](NodeId operand) { pending.insert(operand); });
    }
    return !pending.empty();
  }

  // The place among the callees of one that `is_wanted`, which is made if no recent one is.
  template <class IsWanted, class Make> NodeId callee_for(const IsWanted& is_wanted, const Make& make) {
    const std::size_t count = this->callees.size();
    for (std::size_t i = count; i-- > count - std::min(count, recent_callees);) {
      if (is_wanted(*this->callees[i])) return static_cast<NodeId>(i);
    }
    const auto spare = std::ranges::find_if(spare_, [&](const auto& callee) { return is_wanted(*callee); });
    this->callees.push_back(spare != spare_.end() ? *spare : make());
    if (spare == spare_.end() && this->callees.back()->is_plain_data && spare_.size() < recent_callees)
      spare_.push_back(this->callees.back());
    return static_cast<NodeId>(count);
  }

  // The sizes of the graph, which `cut` takes it back to.
  using Mark = std::array<std::size_t, 6>;
  [[nodiscard]] Mark mark() const {
    return {this->nodes.size(),   this->lists.size(),   this->constants.size(),
            this->callees.size(), this->outputs.size(), this->path_ends.size()};
  }

  void cut(const Mark& sizes) {
    if (sizes[2] < this->constants.size())
      std::ranges::replace_if(known_, [last = static_cast<NodeId>(sizes[0])](NodeId node) { return node > last; }, 0U);
    const auto shorten = [](auto& all, std::size_t size) { all.resize(std::min(size, all.size())); };
    shorten(this->nodes, sizes[0]), shorten(values, sizes[0]), shorten(always_moves_, sizes[0]);
    shorten(this->lists, sizes[1]), shorten(this->constants, sizes[2]), shorten(this->callees, sizes[3]);
    shorten(this->outputs, sizes[4]), shorten(this->path_ends, sizes[5]);
  }

  // Keeps the memory, unless there is very much of it. The rules go, since they may hold the user's state.
  void clear() {
    cut({});
    if (values.capacity() * (sizeof(T) + sizeof(Operation)) <= most_kept_bytes) return;
    static_cast<Function<T>&>(*this) = {};
    values.shrink_to_fit();
    always_moves_.shrink_to_fit();
  }

 private:
  static constexpr std::size_t recent_callees = 64;

  [[gnu::noinline]] NodeId push_growing(const Operation node, T value) {
    if (values.size() >= most_nodes) fail<std::length_error>("a graph is limited to 2^32 nodes");
    if (values.size() >= limit) state::Tracing::abandon(Fallback::too_large);
    this->nodes.push_back(node);
    values.push_back(std::move(value));
    return this->size() - 1;
  }

  Flags always_moves_;
  std::array<NodeId, 512> known_{};      // A hash table of constants: their nodes, counted from 1.
  std::vector<CalleePointer<T>> spare_;  // So that recording the same function again allocates nothing.
};

// A graph that is made from another, and has no values.
template <class T> class Derivation final : public Recording<T> {
 public:
  NodeId add(const Operation node) override { return this->push(node, T(0)); }
  const T& value(NodeId /*node*/) override {
    fail<std::invalid_argument>("a rule's slope branches on a number, or reads one. Write it with `choose`");
  }
};

}  // namespace fluxion::FLUXION_DETAIL
