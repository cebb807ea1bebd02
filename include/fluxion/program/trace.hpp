// Calls a user's function on nodes.
#pragma once

#include "derivatives.hpp"

namespace fluxion::FLUXION_DETAIL {

// Calls `use` on a holder of new input nodes, with the values of x.
template <class T, class P, class Use> auto with_nodes(Recording<T>& graph, const P& x, const Use& use) {
  const auto input = [&](std::size_t i) {
    return Node<T>(graph, graph.push({Opcode::input, graph.size()}, static_cast<T>(at(x, i))));
  };
  return with_inputs<Node<T>, P, Memory::fresh>(length(x), input, use);
}

// Records f(x) in place of what the graph held.
template <class T, class F, class P> void trace(Recording<T>& graph, F& f, const P& x) {
  const state::Tracing tracing;
  graph.clear();
  graph.serial = tracing.serial();
  graph.inputs = length(x);
  const auto collect = [&](const auto& outputs) {
    for (const auto& y : outputs) graph.outputs.push_back(as_output<Node<T>>(y).id_in(graph));
  };
  with_nodes(graph, x, [&](const auto& inputs) { with_outputs<P>(f, inputs, collect); });
  if (tracing.failure() != Fallback::none)
    fail<std::logic_error>("a function that computes on threads of its own cannot be recorded. Use a driver");
}

// The graph of f at a point, which f takes in the form of a P.
template <class P, class F, class T> Function<T> traced_at(F& f, std::span<const T> x) {
  Holder<T, P> point;
  resize(point, x.size());
  for (std::size_t i = 0; i < x.size(); ++i) at(point, i) = x[i];
  Recording<T> graph;
  trace(graph, f, Kind<P>::argument(point));
  return std::move(static_cast<Function<T>&>(graph));
}

}  // namespace fluxion::FLUXION_DETAIL
