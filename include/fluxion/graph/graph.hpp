#pragma once

#include <set>
#include <unordered_map>

#include "branch_changed.hpp"

namespace fluxion {

/// A number that notes each operation in its graph. One that belongs to no graph is a constant.
template <Plain T> using Node = Recorded<T, 1, void>;

namespace FLUXION_DETAIL {

// All of a graph's state, for the code that builds and reads it.
template <class T> struct Recording {
  struct Input {
    std::string name;
    bool is_placeholder;
  };

  std::string name;
  std::uint32_t serial = 0;  // Of the Tracing that is under way, or 0 in a graph that a user owns.
  Tape<T> tape;
  std::vector<T> values;
  Flags waiting;  // For the feed of a placeholder.
  std::vector<Input> inputs;
  bool stale = false;  // Whether an input has changed since all values were computed.

  [[nodiscard]] std::string input_name(NodeId node) const {
    const NodeId index = tape.steps[node].a;
    return index < inputs.size() && !inputs[index].name.empty() ? shown(inputs[index].name)
                                                                : "x[" + std::to_string(index) + "]";
  }

  [[nodiscard]] bool is_placeholder(NodeId node) const {
    return tape.steps[node].operation == Operation::input && tape.steps[node].a < inputs.size() &&
           inputs[tape.steps[node].a].is_placeholder;
  }

  FLUXION_INLINE NodeId push(const Step step, T value, bool waits = false) {
    if (values.size() >= 0xffffffff || tape.lists.size() >= 0xfffffff0)
      fail<std::length_error>("a graph is limited to 2^32 nodes");
    tape.steps.emplace_back() = step;
    values.push_back(std::move(value));
    waiting.emplace_back(waits);
    return static_cast<NodeId>(values.size() - 1);
  }

  NodeId push_operation(const Step step) {
    refresh();
    return waits(step) ? push(step, T(0), true) : push(step, tape.evaluate(step, values.data()));
  }

  // Computes the `needed` nodes anew.
  void update(const Flags& needed) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Step& step = tape.steps[i];
      if (!needed[i] || step.operation <= Operation::constant) continue;
      waiting[i] = waits(step);
      if (waiting[i]) continue;
      values[i] = tape.evaluate(step, values.data());
      if (step.operation == Operation::expect && values[i] == 0) branch_changed(tape, step, values.data());
    }
    stale = stale && !std::ranges::all_of(needed, std::identity{});
  }

  void refresh() {
    if (stale) [[unlikely]]
      update_all();
  }

  // Keeps the memory, for a recording that has no named inputs.
  void clear() {
    tape.steps.clear();
    tape.lists.clear();
    tape.callees.clear();
    always_moves.clear();
    values.clear();
    waiting.clear();
  }

  // Makes the node's value current, or says which placeholders keep it from having one.
  const T& value(NodeId node) {
    refresh();
    if (waiting[node]) refuse_unfed(tape.ancestors({&node, 1}), [&](NodeId input) { return waiting[input]; });
    return values[node];
  }

  template <class Unfed> void refuse_unfed(const Flags& needed, const Unfed& unfed) const {
    std::string names;
    for (NodeId i = 0; i < needed.size(); ++i) {
      if (needed[i] && is_placeholder(i) && unfed(i)) names += (names.empty() ? "" : ", ") + input_name(i);
    }
    if (!names.empty()) fail<std::invalid_argument>("no value was fed for ", names);
  }

  // Whether the node depends on an input with the selections as they are now. It makes decisions of those it asks.
  bool moves(NodeId node) {
    // Most nodes do whatever is selected, which is worked out once for each.
    for (auto i = static_cast<NodeId>(always_moves.size()); i <= node; ++i) {
      const Step& step = tape.steps[i];
      bool always = step.operation == Operation::input;
      if (step.operation == Operation::select)
        always = always_moves[tape.lists[step.a + 1]] && always_moves[tape.lists[step.a + 2]];
      tape.each_moving_operand(step, [&](NodeId operand) { always = always || always_moves[operand]; });
      always_moves.emplace_back(always);
    }
    if (always_moves[node]) return true;
    std::set<NodeId> pending{node};
    while (!pending.empty() && !always_moves[*pending.rbegin()]) {
      const Step step = tape.steps[pending.extract(*pending.rbegin()).value()];
      if (step.operation == Operation::select) {
        decide(tape.lists[step.a]);
        pending.insert(tape.chosen(step, values.data()));
      }
      tape.each_moving_operand(step, [&](NodeId operand) { pending.insert(operand); });
    }
    return !pending.empty();
  }
  Flags always_moves;

  // Returns the node's value. From here on the graph holds only while that stays the same.
  T decide(NodeId node) {
    const T now = value(node);
    push_operation({Operation::expect, node, push({Operation::constant}, now)});
    return now;
  }

  // The nodes that derivatives may share, by a hash of what they compute.
  std::unordered_multimap<std::size_t, NodeId> shared;
  NodeId shared_end = 0;

 private:
  [[gnu::noinline]] void update_all() { update(Flags(values.size(), true)); }

  [[nodiscard]] bool waits(const Step& step) const {
    bool any = false;
    if (!inputs.empty()) tape.each_operand(step, [&](NodeId operand) { any = any || waiting[operand]; });
    return any;
  }
};

}  // namespace FLUXION_DETAIL

/// Owns the nodes of a calculation, and must outlive them.
template <Plain T = double> class Graph {
 public:
  struct Feed {
    Node<T> placeholder;
    T value;
  };

  explicit Graph(std::string name = "") { recording_.name = std::move(name); }
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() = default;

  /// An input with a value, which `set` can change.
  Node<T> variable(const T& value, std::string name = "") { return input(value, std::move(name), false); }

  /// An input whose value is fed to `run`.
  Node<T> placeholder(std::string name) { return input(T(0), std::move(name), true); }

  void set(const Node<T>& input, const T& value) {
    const detail::NodeId id = input.id_in(recording_);
    if (recording_.tape.steps[id].operation != detail::Operation::input)
      detail::fail<std::invalid_argument>("only a variable or a placeholder can be given a value");
    recording_.values[id] = value;
    recording_.waiting[id] = false;
    recording_.stale = true;
  }

  /// The values of the `chosen` nodes. Only what they need is evaluated, and each placeholder among that must be fed.
  std::vector<T> run(const std::vector<Node<T>>& chosen, const std::vector<Feed>& feeds = {}) {
    std::vector<detail::NodeId> roots;
    roots.reserve(chosen.size());
    for (const Node<T>& node : chosen) roots.push_back(node.id_in(recording_));
    detail::Flags fed(recording_.values.size());
    for (const Feed& feed : feeds) {
      set(feed.placeholder, feed.value);
      fed[feed.placeholder.id_in(recording_)] = true;
    }
    recording_.refuse_unfed(recording_.tape.ancestors(roots), [&](detail::NodeId input) { return !fed[input]; });
    recording_.update(recording_.tape.ancestors(roots, true));
    std::vector<T> values;
    values.reserve(roots.size());
    for (const detail::NodeId root : roots) values.push_back(recording_.values[root]);
    return values;
  }

  [[nodiscard]] std::size_t size() const { return recording_.values.size(); }

 private:
  Node<T> input(const T& value, std::string name, bool is_placeholder) {
    const detail::Step step{detail::Operation::input, static_cast<detail::NodeId>(recording_.inputs.size())};
    recording_.inputs.push_back({std::move(name), is_placeholder});
    return Node<T>(recording_, recording_.push(step, value, is_placeholder));
  }

  detail::Recording<T> recording_;
};

}  // namespace fluxion
