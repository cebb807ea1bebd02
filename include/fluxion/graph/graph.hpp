// A graph that a user builds by hand, and whose inputs can change.
#pragma once

#include "node_algebra.hpp"

namespace fluxion {

namespace FLUXION_DETAIL {

// A change to an input makes all values stale, and each is computed again when it is next asked for. A guard covers the
// nodes that were added after it and before the next change, since only those can have been chosen by it.
template <class T> class HandBuilt final : public Recording<T> {
 public:
  struct Input {
    std::string name;
    bool is_placeholder;
  };
  std::vector<Input> named;

  NodeId add_input(const T& value, Input input) {
    const NodeId id = this->push({Opcode::input, static_cast<NodeId>(named.size())}, value);
    state(id).waits = input.is_placeholder;
    named.push_back(std::move(input));
    return id;
  }

  void set(NodeId input, const T& value) {
    if (this->nodes[input].opcode != Opcode::input)
      fail<std::invalid_argument>("only a variable or a placeholder can be given a value");
    this->values[input] = value;
    state(input).waits = false;
    latest_guard_ = no_node;
    ++version_;
  }

  NodeId add(const Operation node) override {
    const NodeId id = this->push(node, T(0));
    state(id).guard = latest_guard_;
    update(id);
    if (node.opcode == Opcode::guard) latest_guard_ = id;
    return id;
  }

  bool update(NodeId root) override {
    for (pending_.assign(1, root); !pending_.empty();) {
      const NodeId node = pending_.back();
      const std::size_t before = pending_.size();
      if (is_stale(node)) {
        each_source(node, [&](NodeId source) {
          if (is_stale(source)) pending_.push_back(source);
        });
      }
      if (pending_.size() > before) continue;
      pending_.pop_back();
      if (is_stale(node)) compute(node);
    }
    return !state(root).waits;
  }

  const T& value(NodeId node) override {
    if (!update(node)) refuse_unfed(this->ancestors({&node, 1}), [](NodeId /*input*/) { return false; });
    return this->values[node];
  }

  [[nodiscard]] Flags needed_for(std::span<const NodeId> roots) const override {
    Flags needed(this->size());
    for (const NodeId root : roots) needed[root] = true;
    if (latest_guard_ != no_node) needed[latest_guard_] = true;
    for (NodeId i = this->size(); i-- > 0;) {
      if (needed[i]) each_source(i, [&](NodeId source) { needed[source] = true; });
    }
    return needed;
  }

  [[nodiscard]] std::string input_name(NodeId node) const override {
    const std::string& given = named[this->nodes[node].a].name;
    return given.empty() ? Recording<T>::input_name(node) : shown(given);
  }

  std::vector<std::string> checked_names(const Flags& needed, std::span<const NodeId> leaves) override {
    const std::set<NodeId> given(leaves.begin(), leaves.end());
    refuse_unfed(needed, [&](NodeId input) { return given.contains(input); });
    std::vector<std::string> names;
    for (const NodeId input : leaves) names.push_back(named[this->nodes[input].a].name);
    return names;
  }

  NodeId follow(NodeId node) override {
    const bool is_guard = node == no_node || this->nodes[node].opcode == Opcode::guard;
    return std::exchange(latest_guard_, is_guard ? node : state(node).guard);
  }

  // Names the needed placeholders that are not `fed` and, unless they must be fed `anew`, never were.
  template <class Fed> void refuse_unfed(const Flags& needed, const Fed& fed, bool anew = false) {
    std::string names;
    for (NodeId i = 0; i < needed.size(); ++i) {
      const Operation& node = this->nodes[i];
      if (needed[i] && node.opcode == Opcode::input && named[node.a].is_placeholder && !fed(i) &&
          (anew || state(i).waits))
        names += (names.empty() ? "" : ", ") + input_name(i);
    }
    if (!names.empty()) fail<std::invalid_argument>("no value was fed for ", names);
  }

 private:
  struct State {
    std::uint64_t version = 0;
    NodeId guard = no_node;
    bool waits = false;  // For the feed of a placeholder.
  };

  State& state(NodeId node) {
    if (node >= states_.size()) states_.resize(this->size());
    return states_[node];
  }

  bool is_stale(NodeId node) { return !is_leaf(this->nodes[node].opcode) && state(node).version != version_; }

  // The guard comes last, so that a stack has it checked first.
  template <class Visit> void each_source(NodeId node, const Visit& visit) const {
    this->each_operand(this->nodes[node], visit);
    if (node < states_.size() && states_[node].guard != no_node) visit(states_[node].guard);
  }

  void compute(NodeId id) {
    const Operation node = this->nodes[id];
    bool waits = false;
    this->each_operand(node, [&](NodeId operand) { waits = waits || state(operand).waits; });
    if (!waits) this->values[id] = this->evaluate(node, this->values.data());
    if (!waits && node.opcode == Opcode::guard && this->values[id] == 0)
      branch_changed(*this, node, this->values.data());
    state(id).waits = waits;
    state(id).version = version_;
  }

  std::vector<State> states_;
  std::vector<NodeId> pending_;
  std::uint64_t version_ = 1;
  NodeId latest_guard_ = no_node;
};

}  // namespace FLUXION_DETAIL

/// Owns the nodes of a calculation, and must outlive them.
template <Plain T = double> class Graph {
 public:
  struct Feed {
    Node<T> placeholder;
    T value;
  };

  explicit Graph(std::string name = "") { graph_.name = std::move(name); }

  /// An input with a value, which `set` can change.
  Node<T> variable(const T& value, std::string name = "") {
    return {graph_, graph_.add_input(value, {std::move(name), false})};
  }
  /// An input whose value is fed to `run`.
  Node<T> placeholder(std::string name) { return {graph_, graph_.add_input(T(0), {std::move(name), true})}; }

  void set(const Node<T>& input, const T& value) { graph_.set(input.id_in(graph_), value); }

  /// The values of the `chosen` nodes. Only what they need is evaluated, and each placeholder among that must be fed.
  std::vector<T> run(const std::vector<Node<T>>& chosen, const std::vector<Feed>& feeds = {}) {
    std::vector<detail::NodeId> roots;
    roots.reserve(chosen.size());
    for (const Node<T>& node : chosen) roots.push_back(node.id_in(graph_));
    std::set<detail::NodeId> fed;
    for (const Feed& feed : feeds) {
      set(feed.placeholder, feed.value);
      fed.insert(feed.placeholder.id_in(graph_));
    }
    graph_.refuse_unfed(graph_.ancestors(roots), [&](detail::NodeId input) { return fed.contains(input); }, true);
    std::vector<T> values;
    values.reserve(roots.size());
    for (const detail::NodeId root : roots) values.push_back(graph_.value(root));
    return values;
  }

  [[nodiscard]] std::size_t size() const { return graph_.size(); }

 private:
  detail::HandBuilt<T> graph_;
};

}  // namespace fluxion
