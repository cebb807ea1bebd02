// A recording, cut down to what its outputs need, that can be replayed at other points.
#pragma once

#include "fluxion/drivers/hessian.hpp"
#include "replay.hpp"

namespace fluxion {
namespace detail {

// Runs f on nodes for x, and returns the outputs' places. The inputs are the first nodes.
template <class T, class F, class P> std::vector<NodeId> trace(Recording<T>& graph, F& f, const P& x) {
  const auto input = [&](std::size_t i) {
    return Node<T>(graph, graph.push({Operation::input, static_cast<NodeId>(i)}, static_cast<T>(at(x, i))));
  };
  const auto collect = [&](const auto& outputs) {
    std::vector<NodeId> places;
    places.reserve(static_cast<std::size_t>(std::ranges::distance(outputs)));
    for (const auto& y : outputs) places.push_back(as_output<Node<T>>(y).id_in(graph));
    return places;
  };
  return with_inputs<Node<T>, P, Memory::fresh>(
      length(x), input, [&](const auto& inputs) { return with_outputs<P>(f, inputs, collect); });
}

}  // namespace detail

/// A recorded function. Several threads may replay it at once. Where it does not hold, it throws BranchChanged.
template <Plain T> class Program {
  template <class P, std::size_t Extent = detail::Kind<P>::extent>
  using VectorFor = typename detail::Kind<P>::Results::template Vector<T, Extent>;

 public:
  explicit Program(detail::Compiled<T> compiled) : compiled_(std::move(compiled)) {}

  /// From the nodes of a graph.
  Program(const std::vector<Node<T>>& inputs, const std::vector<Node<T>>& outputs) {
    if (inputs.empty()) detail::fail<std::invalid_argument>("a program needs an input to find its graph by");
    detail::Recording<T>& graph = detail::graph_of(inputs[0]);
    std::array<std::vector<detail::NodeId>, 2> ids;
    for (const Node<T>& input : inputs) ids[0].push_back(input.id_in(graph));
    for (const Node<T>& output : outputs) ids[1].push_back(output.id_in(graph));
    compiled_ = detail::compile<T>(graph, ids[0], ids[1]);
  }

  [[nodiscard]] std::size_t inputs() const { return compiled_.inputs; }
  [[nodiscard]] std::size_t outputs() const { return compiled_.outputs.size(); }
  [[nodiscard]] const detail::Compiled<T>& compiled() const { return compiled_; }

  /// The outputs alone.
  template <Point P> [[nodiscard]] auto value(const P& x) const { return values<P>(replay(x)); }

  template <Point P> [[nodiscard]] auto gradient(const P& x) const {
    GradientResult<T, VectorFor<P>> result;
    gradient(x, result);
    return result;
  }
  template <Point P, class V> GradientResult<T, V>& gradient(const P& x, GradientResult<T, V>& earlier) const {
    check_outputs(1);
    auto run = replay(x);
    earlier.value = run.output(0);
    detail::resize(earlier.gradient, inputs());
    run.pull_back(
        0, 1, [](std::size_t /*i*/) { return 1; },
        [&](std::size_t j, const T& slope) { earlier.gradient.data()[j] = slope; });
    return earlier;
  }

  /// One backward sweep for each output, or one forward sweep for each input if those are far fewer.
  template <Point P> [[nodiscard]] auto jacobian(const P& x) const {
    auto run = replay(x);
    JacobianResult<VectorFor<P, dynamic>,
                   typename detail::Kind<P>::Results::template Matrix<T, dynamic, detail::Kind<P>::extent>>
        result{values<P>(run), {}};
    detail::resize(result.jacobian, outputs(), inputs());
    const auto entries = detail::strided(result.jacobian);
    const bool forward = 2 * inputs() < outputs();
    for (std::size_t j = 0; forward && j < inputs(); ++j) {
      const auto along = replay_along(x, [&](std::size_t k) { return k == j ? 1 : 0; });
      for (std::size_t i = 0; i < outputs(); ++i) entries(i, j) = along.output(i).tangent();
    }
    for (std::size_t i = 0; !forward && i < outputs(); ++i) {
      run.pull_back(
          i, i + 1, [](std::size_t /*i*/) { return 1; }, [&](std::size_t j, const T& slope) { entries(i, j) = slope; });
    }
    return result;
  }

  /// The outputs, and as `derivative` the row vector w times the Jacobian.
  template <Point P, Point W> [[nodiscard]] auto vjp(const P& x, const W& w) const {
    check_outputs(detail::length(w));
    auto run = replay(x);
    DerivativeResult<VectorFor<P, dynamic>> result{values<P>(run), {}};
    detail::resize(result.derivative, inputs());
    run.pull_back(
        0, outputs(), [&](std::size_t i) { return static_cast<T>(detail::at(w, i)); },
        [&](std::size_t j, const T& slope) { result.derivative.data()[j] = slope; });
    return result;
  }

  /// The Hessian times v, by a backward sweep on duals.
  template <Point P, Point V> [[nodiscard]] auto hvp(const P& x, const V& v) const {
    check_outputs(1);
    detail::check_direction_size(detail::length(x), detail::length(v));
    auto run = replay_along(x, [&](std::size_t j) { return detail::at(v, j); });
    HvpResult<T, VectorFor<P>> result{run.output(0).primal(), {}, {}};
    detail::resize(result.gradient, inputs());
    detail::resize(result.product, inputs());
    run.pull_back(
        0, 1, [](std::size_t /*i*/) { return 1; },
        [&](std::size_t j, const Dual<T>& slope) {
          result.gradient.data()[j] = slope.primal();
          result.product.data()[j] = slope.tangent();
        });
    return result;
  }

 private:
  template <class P> detail::Replay<T, T> replay(const P& x) const {
    static_assert(Plain<detail::Element<P>>, "fluxion: a program is replayed at a point of plain numbers");
    return {compiled_, detail::length(x), [&](std::size_t i) { return static_cast<T>(detail::at(x, i)); }};
  }
  template <class P, class Direction> detail::Replay<T, Dual<T>> replay_along(const P& x, const Direction& v) const {
    return {compiled_, detail::length(x), [&](std::size_t i) { return Dual<T>(detail::at(x, i), v(i)); }};
  }

  template <class P> VectorFor<P, dynamic> values(const detail::Replay<T, T>& run) const {
    VectorFor<P, dynamic> all;
    detail::resize(all, outputs());
    for (std::size_t i = 0; i < outputs(); ++i) all.data()[i] = run.output(i);
    return all;
  }

  void check_outputs(std::size_t expected) const {
    if (outputs() != expected)
      detail::fail<std::invalid_argument>("the program has ", outputs(), " outputs, where this call needs ", expected);
  }

  detail::Compiled<T> compiled_;
};

/// Runs f once at x. What it captured is recorded as constants, and what it decided as conditions.
template <class F, Point P> [[nodiscard]] auto record(F&& f, const P& x) {
  using T = Common<detail::Element<P>>;
  const detail::Kept<detail::Recording<T>> kept;
  detail::Recording<T>& graph = *kept;
  graph.clear();
  graph.name = "record";
  const std::vector<detail::NodeId> outputs = detail::trace(graph, f, x);
  std::vector<detail::NodeId> inputs(detail::length(x));
  std::iota(inputs.begin(), inputs.end(), 0);
  Program<T> program(detail::compile<T>(graph, inputs, outputs));
  graph.tape.callees.clear();  // They may hold the user's state.
  return program;
}

}  // namespace fluxion
