#pragma once

#include "queries.hpp"
#include "trace.hpp"

namespace fluxion {
namespace FLUXION_DETAIL {

// The gradient of the weighted sum of f's outputs, at a point that may be special. Each nearby call is recorded anew.
template <class P, class F, class T>
[[gnu::cold, gnu::noinline]] void mend_step(F& f, const Recording<T>& graph, const std::vector<T>& weights,
                                            std::span<T> gradient) {
  const Replayable<T> here(graph);
  const std::span<const T> x(graph.values.data(), graph.inputs);
  std::vector<T> values(weights.size());
  const VjpQuery<T> query{weights, gradient, values.data()};
  query.run({here, x, {}});
  std::optional<Replayable<T>> nearby;
  mend_query<T>(query, {here, x, {}}, [&](std::span<const T> point) -> const Replayable<T>& {
    check_same_outputs(weights.size(), nearby.emplace(traced_at<P>(f, point)).outputs.size());
    return *nearby;
  });
}

}  // namespace FLUXION_DETAIL

/// The gradient of loss(state) in the initial state, after `steps` times state = step(state, k) or step(state).
/// It keeps about 2 sqrt(steps) states and the graph of one step, and runs each step three times.
template <class Step, class Loss, Point P>
[[nodiscard]] auto gradient_through_steps(Step&& step, std::size_t steps, Loss&& loss, const P& initial) {
  using namespace detail;
  using T = Common<Element<P>>;
  using State = Holder<T, P>;
  const std::size_t size = length(initial);
  const auto step_at = [&](std::size_t k) {
    return [&step, k](const auto& state) {
      if constexpr (std::invocable<Step&, decltype(state), std::size_t>) {
        return step(state, k);
      } else {
        return step(state);
      }
    };
  };
  // On constant nodes, which record nothing. On plain numbers, an unqualified abs would be C's abs(int).
  Inputs<Node<T>, P> constants;
  const auto advance = [&](State& state, std::size_t k) {
    const auto f = step_at(k);
    with_outputs<P>(f, constants.fill(size, [&](std::size_t i) { return at(state, i); }), [&](const auto& next) {
      if (length(next) != size)
        fail<std::length_error>("step ", k, " turned a state of ", size, " numbers into one of ", length(next));
      for (std::size_t i = 0; i < size; ++i) at(state, i) = as_output<Node<T>>(at(next, i)).value();
    });
  };

  // Replaces the outputs' weights by the inputs' adjoints. Each step is recorded anew, so it may branch as it likes.
  Recording<T> graph;
  CarefulSweep<T, T> sweep;
  const auto pull_back = [&](auto& f, const State& state, std::vector<T>& weights) {
    trace(graph, f, Kind<P>::argument(state));
    const std::vector<NodeId>& outputs = graph.outputs;
    check_same_outputs(weights.size(), outputs.size());
    sweep.seeds.clear();
    for (std::size_t i = 0; i < outputs.size(); ++i) sweep.seeds.push_back({outputs[i], weights[i]});
    sweep.run(graph, graph.values.data(), graph.size(), size);
    bool special = sweep.fallback == Fallback::not_finite;
    for (NodeId i = 0; i < graph.size(); ++i)
      special = special || graph.is_tied(graph.nodes[i], graph.values[i], graph.values.data());
    if (special) mend_step<P>(f, graph, weights, std::span(sweep.adjoints).first(size));
    weights.assign(sweep.adjoints.begin(), sweep.adjoints.begin() + static_cast<std::ptrdiff_t>(size));
    return outputs.empty() ? T(0) : graph.values[outputs[0]];
  };

  const auto stride = static_cast<std::size_t>(std::sqrt(static_cast<double>(steps))) + 1;
  std::vector<State> checkpoints;
  std::vector<State> stretch(1);
  resize(stretch[0], size);
  for (std::size_t i = 0; i < size; ++i) at(stretch[0], i) = at(initial, i);
  for (std::size_t k = 0; k < steps; ++k) {
    if (k % stride == 0) checkpoints.push_back(stretch[0]);
    advance(stretch[0], k);
  }

  std::vector<T> weights{T(1)};
  GradientResult<T, typename Kind<P>::Results::template Vector<T, Kind<P>::extent>> result{
      pull_back(loss, stretch[0], weights), {}};
  for (State reached = stretch[0]; !checkpoints.empty(); checkpoints.pop_back()) {
    const std::size_t first = (checkpoints.size() - 1) * stride;
    const std::size_t count = std::min(stride, steps - first);
    stretch.assign(count + 1, checkpoints.back());
    for (std::size_t k = 1; k <= count; ++k) advance(stretch[k] = stretch[k - 1], first + k - 1);
    Agreement<T> agreement;
    for (std::size_t i = 0; i < size; ++i) agreement.compare(i, at(reached, i), at(stretch[count], i));
    agreement.close(1, [&](std::size_t i, std::size_t /*j*/) { return at(stretch[0], i); });
    reached = stretch[0];
    for (std::size_t k = count; k-- > 0;) {
      const auto f = step_at(first + k);
      pull_back(f, stretch[k], weights);
    }
  }
  resize(result.gradient, size);
  std::ranges::copy(weights, result.gradient.data());
  return result;
}

}  // namespace fluxion
