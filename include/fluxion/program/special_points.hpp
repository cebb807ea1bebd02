// Special points of a recorded function. The drivers' method applies as it stands: this file surveys a graph for it, by
// running the graph on duals and reporting each comparison.
#pragma once

#include "fluxion/backends/replay.hpp"
#include "fluxion/drivers/special_points.hpp"
#include "fluxion/transforms/prune.hpp"

namespace fluxion::FLUXION_DETAIL {

// The conditions that guards rest on. Any other comparison only makes a selection.
template <class T> Flags find_decisions(const Dag<T>& dag) {
  Flags decides(dag.size());
  for (NodeId i = dag.size(); i-- > 0;) {
    const Operation& node = dag.nodes[i];
    if (node.opcode == Opcode::guard || (decides[i] && is_condition(node.opcode)))
      dag.each_operand(node, [&](NodeId operand) { decides[operand] = true; });
  }
  return decides;
}

// The same function, with the plain numbers that it read held at their recorded values instead of being checked.
template <class T> Replayable<T> without_reads(const Function<T>& f) {
  std::vector<NodeId> roots = f.outputs;
  for (NodeId i = 0; i < f.size(); ++i) {
    if (f.nodes[i].opcode == Opcode::guard && is_condition(f.nodes[f.nodes[i].a].opcode)) roots.push_back(i);
  }
  Function<T> pruned = prune(f, f.ancestors(roots), first_nodes(f.inputs + f.parameters), f.outputs);
  pruned.inputs = f.inputs;
  pruned.parameters = f.parameters;
  return Replayable<T>(std::move(pruned));
}

// A result of a graph at a point, to be mended in place.
template <class T> struct SpecialPoint {
  using Point = std::span<const T>;

  // The graph that holds at a point.
  std::function<const Replayable<T>&(Point)> graph_at;
  // Overwrites the result with that of a graph at a point.
  std::function<void(const Replayable<T>&, Point)> refill;
  // Calls its argument with each number of the result.
  std::function<void(const std::function<void(T&, Role)>&)> each_entry;
  Point x, parameters;
  int order = 1;

  [[gnu::cold, gnu::noinline]] void mend() const {
    Seen seen;
    FlatResult<T> flat{{x.begin(), x.end()}, std::vector(x.size(), true), {}, {}};
    const auto lay_out = [&] {
      each_entry([&](T& entry, Role role) { flat.entries.push_back(entry), flat.roles.push_back(role); });
    };
    const auto survey = [&](Point point, Point seed) {
      const auto f = [&](const std::vector<Dual<T>>& inputs) { return surveyed(point, inputs, seen); };
      return take_survey<Dual<T>>(f, saved<std::vector<T>, T>(point), seed);
    };
    const auto sample = [&](Point point, std::vector<T>& entries) -> std::optional<Sighting> {
      if (!finishes([&] { refill(graph_at(point), point); })) return std::nullopt;
      entries.clear();
      each_entry([&](T& entry, Role /*role*/) { entries.push_back(entry); });
      return Sighting{};
    };
    mend_flat<T>(flat, lay_out, {}, order, 1, survey, sample);
    if (flat.entries.empty()) return;
    auto next = flat.entries.begin();
    each_entry([&](T& entry, Role /*role*/) { entry = *next++; });
    if (!seen.holds_beside && !seen.tie.empty())
      fail<std::domain_error>(
          "the recorded branch is a shortcut that holds only at ", seen.tie,
          ", so its derivatives may not be the function's. Use a driver, or record beside the point");
  }

 private:
  struct Seen {
    std::string tie;  // The first decision that ties at x.
    bool holds_beside = false;
  };

  std::vector<Dual<T>> surveyed(Point point, const std::vector<Dual<T>>& inputs, Seen& seen) const {
    const Replayable<T>& f = graph_at(point);
    const Replay<T, Dual<T>> run(f, parameters, [&](std::size_t j) { return inputs[j]; });
    const bool is_here = std::ranges::equal(point, x, [](const T& a, const T& b) { return !(a < b || b < a); });
    seen.holds_beside = seen.holds_beside || !is_here;
    const Flags decides = find_decisions(f);
    const Dual<T>* const v = run.values();
    for (NodeId i = 0; i < f.size(); ++i) {
      const Operation& node = f.nodes[i];
      if (decides[i] && node.opcode == Opcode::call && f.callee(node).intrinsic == Intrinsic::trunc)
        observe_conversion<long long>(v[f.lists[node.a]]);
      if (!is_comparison(node.opcode)) continue;
      const bool outcome = v[i].primal() != 0;
      if (node.opcode == Opcode::equal) {
        observe<Test::equality>(outcome, v[node.a], v[node.b]);
      } else if (decides[i]) {
        observe<Test::ordering>(outcome, v[node.a], v[node.b]);
      } else {
        observe<Test::selection>(outcome, v[node.a], v[node.b]);
      }
      if (is_here && decides[i] && seen.tie.empty() && f.is_tied(node, v[i], v)) seen.tie = applied_to_values(f, i, v);
    }
    std::vector<Dual<T>> outputs;
    outputs.reserve(f.outputs.size());
    for (const NodeId output : f.outputs) outputs.push_back(v[output]);
    return outputs;
  }
};

}  // namespace fluxion::FLUXION_DETAIL
