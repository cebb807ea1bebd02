// A recording, cut down to what its outputs need, that can be replayed at other points.
#pragma once

#include "fluxion/drivers/hessian.hpp"
#include "replay.hpp"

namespace fluxion {
namespace FLUXION_DETAIL {

// Calls `use` on a holder of new input nodes, with the values of x.
template <class T, class P, class Use> auto with_nodes(Recording<T>& graph, const P& x, const Use& use) {
  const auto input = [&](std::size_t i) {
    return Node<T>(graph, graph.push({Operation::input, static_cast<NodeId>(i)}, static_cast<T>(at(x, i))));
  };
  return with_inputs<Node<T>, P, Memory::fresh>(length(x), input, use);
}

// Runs f on nodes for x, and returns the outputs' places. The inputs are the first nodes.
template <class T, class F, class P> std::vector<NodeId> trace(Recording<T>& graph, F& f, const P& x) {
  const state::Tracing tracing;
  graph.serial = tracing.serial();
  const auto collect = [&](const auto& outputs) {
    std::vector<NodeId> places;
    places.reserve(static_cast<std::size_t>(std::ranges::distance(outputs)));
    for (const auto& y : outputs) places.push_back(as_output<Node<T>>(y).id_in(graph));
    tracing.check_whole();
    return places;
  };
  return with_nodes(graph, x, [&](const auto& inputs) { return with_outputs<P>(f, inputs, collect); });
}

// Records f(x), which makes this many more input nodes for its parameters.
template <class T, class F, class P>
Compiled<T> compiled(Recording<T>& graph, F& f, const P& x, std::size_t parameters) {
  graph.clear();
  graph.name = "record";
  const std::vector<NodeId> outputs = trace(graph, f, x);
  std::vector<NodeId> leaves(length(x) + parameters);
  std::iota(leaves.begin(), leaves.end(), 0);
  Compiled<T> program =
      compile<T>(graph, std::span(leaves).first(length(x)), outputs, std::span(leaves).last(parameters));
  graph.clear();  // Its rules may hold the user's state.
  if (graph.values.capacity() * (sizeof(T) + sizeof(Step)) > most_kept_bytes) graph = {};
  return program;
}

}  // namespace FLUXION_DETAIL

/// A recorded function. Several threads may replay it at once. Where it does not hold, it throws BranchChanged.
template <Plain T> class Program {
  template <class P, std::size_t Extent = detail::Kind<P>::extent>
  using VectorFor = typename detail::Kind<P>::Results::template Vector<T, Extent>;
  template <class P, std::size_t Rows>
  using MatrixFor = typename detail::Kind<P>::Results::template Matrix<T, Rows, detail::Kind<P>::extent>;

 public:
  explicit Program(detail::Compiled<T> compiled, std::size_t parameters = 0)
      : compiled_(std::make_shared<const detail::Compiled<T>>(std::move(compiled))),
        parameters_(compiled_->constants.data(), compiled_->constants.data() + parameters) {}

  /// From the nodes of a graph.
  Program(const std::vector<Node<T>>& inputs, const std::vector<Node<T>>& outputs) {
    if (inputs.empty()) detail::fail<std::invalid_argument>("a program needs an input to find its graph by");
    detail::Recording<T>& graph = detail::graph_of(inputs[0]);
    std::array<std::vector<detail::NodeId>, 2> ids;
    for (const Node<T>& input : inputs) ids[0].push_back(input.id_in(graph));
    for (const Node<T>& output : outputs) ids[1].push_back(output.id_in(graph));
    compiled_ = std::make_shared<const detail::Compiled<T>>(detail::compile<T>(graph, ids[0], ids[1]));
  }

  [[nodiscard]] std::size_t inputs() const { return compiled_->inputs; }
  [[nodiscard]] std::size_t outputs() const { return compiled_->outputs.size(); }
  [[nodiscard]] std::span<const T> parameters() const { return parameters_; }
  [[nodiscard]] const detail::Compiled<T>& compiled() const { return *compiled_; }

  /// The same program at other parameters. It shares the recording, and copies only those.
  template <Point Q> [[nodiscard]] Program with(const Q& p) const {
    if (detail::length(p) != parameters_.size())
      detail::fail<std::invalid_argument>("the program has ", parameters_.size(), " parameters, not ",
                                          detail::length(p));
    Program other = *this;
    for (std::size_t k = 0; k < parameters_.size(); ++k) other.parameters_[k] = static_cast<T>(detail::at(p, k));
    return other;
  }

  /// The outputs alone.
  template <Point P> [[nodiscard]] auto value(const P& x) const {
    VectorFor<P, dynamic> all;
    copy_outputs(replay(x), all);
    return all;
  }

  template <Point P> [[nodiscard]] auto gradient(const P& x) const {
    GradientResult<T, VectorFor<P>> result;
    gradient(x, result);
    return result;
  }
  template <Point P, class V> GradientResult<T, V>& gradient(const P& x, GradientResult<T, V>& earlier) const {
    check_outputs(1);
    auto run = replay(x);
    fill_gradient(run, earlier);
    return earlier;
  }

  template <Point P> [[nodiscard]] auto jacobian(const P& x) const {
    JacobianResult<VectorFor<P, dynamic>, MatrixFor<P, dynamic>> result;
    jacobian(x, result);
    return result;
  }

  /// One backward sweep for each output, or one forward sweep for each input if those are far fewer.
  template <Point P, class V, class M> JacobianResult<V, M>& jacobian(const P& x, JacobianResult<V, M>& earlier) const {
    detail::check_dense_size("Jacobian", outputs(), inputs(), "vjp");
    auto run = replay(x);
    copy_outputs(run, earlier.value);
    detail::resize(earlier.jacobian, outputs(), inputs());
    const auto entries = detail::strided(earlier.jacobian);
    const bool forward = 2 * inputs() < outputs();
    state::latest_fallback = Fallback::none;
    for (std::size_t j = 0; forward && j < inputs(); ++j) {
      const auto along = replay_along(run.point(), [&](std::size_t k) { return k == j ? 1 : 0; });
      for (std::size_t i = 0; i < outputs(); ++i) entries(i, j) = along.output(i).tangent();
    }
    for (std::size_t i = 0; !forward && i < outputs(); ++i)
      note(run.pull_back(i, i + 1, one, [&](std::size_t j, const T& slope) { entries(i, j) = slope; }));
    return earlier;
  }

  /// The outputs, and as `derivative` the row vector w times the Jacobian.
  template <Point P, Point W> [[nodiscard]] auto vjp(const P& x, const W& w) const {
    check_outputs(detail::length(w));
    auto run = replay(x);
    DerivativeResult<VectorFor<P, dynamic>> result;
    copy_outputs(run, result.value);
    detail::resize(result.derivative, inputs());
    state::latest_fallback = run.pull_back(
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
    state::latest_fallback = run.pull_back(0, 1, one, [&](std::size_t j, const Dual<T>& slope) {
      result.gradient.data()[j] = slope.primal();
      result.product.data()[j] = slope.tangent();
    });
    return result;
  }

  template <Point P> [[nodiscard]] auto hessian(const P& x) const {
    HessianResult<T, VectorFor<P>, MatrixFor<P, detail::Kind<P>::extent>> result;
    hessian(x, result);
    return result;
  }

  /// One such sweep for each input. Each entry is found once and stored twice, so that the Hessian is exactly
  /// symmetric.
  template <Point P, class V, class M>
  HessianResult<T, V, M>& hessian(const P& x, HessianResult<T, V, M>& earlier) const {
    check_outputs(1);
    detail::check_dense_size("Hessian", inputs(), inputs(), "hvp");
    auto plain = replay(x);
    fill_gradient(plain, earlier);
    detail::resize(earlier.hessian, inputs(), inputs());
    const auto entries = detail::strided(earlier.hessian);
    for (std::size_t j = 0; j < inputs(); ++j) {
      auto run = replay_along(plain.point(), [&](std::size_t k) { return k == j ? 1 : 0; });
      note(run.pull_back(0, 1, one, [&](std::size_t i, const Dual<T>& slope) {
        if (i >= j) entries(i, j) = entries(j, i) = slope.tangent();
      }));
    }
    return earlier;
  }

 private:
  static constexpr auto one = [](std::size_t /*output*/) { return 1; };

  static void note(Fallback reason) {
    if (reason != Fallback::none) state::latest_fallback = reason;
  }

  template <class P> detail::Replay<T, T> replay(const P& x) const {
    static_assert(Plain<detail::Element<P>>, "fluxion: a program is replayed at a point of plain numbers");
    return {*compiled_, parameters_, detail::length(x),
            [&](std::size_t i) { return static_cast<T>(detail::at(x, i)); }};
  }
  template <class P, class Direction> detail::Replay<T, Dual<T>> replay_along(const P& x, const Direction& v) const {
    return {*compiled_, parameters_, detail::length(x), [&](std::size_t i) { return Dual<T>(detail::at(x, i), v(i)); }};
  }

  template <class Result> void fill_gradient(detail::Replay<T, T>& run, Result& result) const {
    result.value = run.output(0);
    detail::resize(result.gradient, inputs());
    state::latest_fallback =
        run.pull_back(0, 1, one, [&](std::size_t j, const T& slope) { result.gradient.data()[j] = slope; });
  }

  template <class V> void copy_outputs(const detail::Replay<T, T>& run, V& all) const {
    detail::resize(all, outputs());
    for (std::size_t i = 0; i < outputs(); ++i) all.data()[i] = run.output(i);
  }

  void check_outputs(std::size_t expected) const {
    if (outputs() != expected)
      detail::fail<std::invalid_argument>("the program has ", outputs(), " outputs, where this call needs ", expected);
  }

  std::shared_ptr<const detail::Compiled<T>> compiled_;
  std::vector<T> parameters_;
};

/// Runs f once at x. What it captured is recorded as constants, and what it decided as conditions.
template <class F, Point P> [[nodiscard]] auto record(F&& f, const P& x) {
  using T = Common<detail::Element<P>>;
  const detail::Kept<detail::Recording<T>> graph;
  return Program<T>(detail::compiled(*graph, f, x, 0));
}

/// Runs f(x, p) once. The parameters p are not differentiated, and `Program::with` replaces them.
template <class F, Point P, Point Q> [[nodiscard]] auto record(F&& f, const P& x, const Q& p) {
  using T = Common<detail::Element<P>>;
  const detail::Kept<detail::Recording<T>> graph;
  const auto bound = [&](const auto& point) {
    return detail::with_nodes(*graph, p, [&](const auto& parameters) {
      const auto output = f(point, detail::Kind<Q>::argument(parameters));
      // An expression of Eigen's must be evaluated while the parameters exist.
      const auto& all = detail::Kind<std::remove_const_t<decltype(output)>>::evaluated(output);
      return std::vector<Node<T>>(std::begin(all), std::end(all));
    });
  };
  return Program<T>(detail::compiled(*graph, bound, x, detail::length(p)), detail::length(p));
}

}  // namespace fluxion
