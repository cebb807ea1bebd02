// A recorded function that can be replayed at other points.
#pragma once

#include "fluxion/drivers/hessian.hpp"
#include "queries.hpp"
#include "tiers.hpp"
#include "trace.hpp"

namespace fluxion {

/// A recorded function. Several threads may replay it at once. Where it does not hold, it throws BranchChanged.
template <Plain T> class Program {
  template <class P, std::size_t Extent = detail::Kind<P>::extent>
  using VectorFor = typename detail::Kind<P>::Results::template Vector<T, Extent>;
  template <class P, std::size_t Rows>
  using MatrixFor = typename detail::Kind<P>::Results::template Matrix<T, Rows, detail::Kind<P>::extent>;

 public:
  Program(detail::Function<T> f, std::vector<T> parameters)
      : tiers_(std::make_shared<const detail::Tiers<T>>(std::move(f))), parameters_(std::move(parameters)) {}

  /// From the nodes of a graph.
  Program(const std::vector<Node<T>>& inputs, const std::vector<Node<T>>& outputs) {
    if (inputs.empty()) detail::fail<std::invalid_argument>("a program needs an input to find its graph by");
    detail::Recording<T>& graph = detail::graph_of(inputs[0]);
    std::array<std::vector<detail::NodeId>, 2> ids;
    for (const Node<T>& input : inputs) ids[0].push_back(input.id_in(graph));
    for (const Node<T>& output : outputs) ids[1].push_back(output.id_in(graph));
    const detail::Flags needed = graph.needed_for(ids[1]);
    const auto tiers =
        std::make_shared<detail::Tiers<T>>(detail::prune(graph, needed, ids[0], ids[1], 1, graph.values.data()));
    tiers->names = graph.checked_names(needed, ids[0]);
    tiers_ = tiers;
  }

  [[nodiscard]] std::size_t inputs() const { return tiers_->recorded.inputs; }
  [[nodiscard]] std::size_t outputs() const { return tiers_->recorded.outputs.size(); }
  [[nodiscard]] std::span<const T> parameters() const { return parameters_; }
  [[nodiscard]] const detail::Tiers<T>& tiers() const { return *tiers_; }

  /// The same program at other parameters. It shares the recording, and copies only those.
  template <Point Q> [[nodiscard]] Program with(const Q& p) const {
    if (detail::length(p) != parameters_.size())
      detail::fail<std::invalid_argument>("the program has ", parameters_.size(), " parameters, not ",
                                          detail::length(p));
    Program other = *this;
    for (std::size_t k = 0; k < parameters_.size(); ++k) other.parameters_[k] = static_cast<T>(detail::at(p, k));
    return other;
  }

  /// The same program, which makes its machine code in the first call of each kind instead of waiting until that pays.
  [[nodiscard]] Program eager() const {
    Program other = *this;
    other.is_eager_ = true;
    return other;
  }

  /// The outputs alone.
  template <Point P> [[nodiscard]] auto value(const P& x) const {
    check_inputs(x);
    VectorFor<P, dynamic> all;
    detail::resize(all, outputs());
    at_point(x, {all.data()}, 0, false, [&](std::span<const T> point) {
      const auto run = detail::GraphAtPoint<T>{tiers_->interpreted(), point, parameters_}.replay();
      for (std::size_t i = 0; i < outputs(); ++i) all.data()[i] = run.output(i);
    });
    return all;
  }

  /// Threads share out repeated terms.
  template <Point P, std::same_as<Threads>... Many> [[nodiscard]] auto gradient(const P& x, Many... threads) const {
    GradientResult<T, VectorFor<P>> result;
    gradient(x, result, threads...);
    return result;
  }
  template <Point P, class V, std::same_as<Threads>... Many>
  GradientResult<T, V>& gradient(const P& x, GradientResult<T, V>& earlier, Many... threads) const {
    check_outputs(1);
    check_inputs(x);
    detail::resize(earlier.gradient, inputs());
    at_point(
        x, {&earlier.value, earlier.gradient.data()}, 1, false,
        [&](std::span<const T> point) { interpret(gradient_query(earlier), point); }, threads...);
    return earlier;
  }

  template <Point P> [[nodiscard]] auto jacobian(const P& x) const {
    JacobianResult<VectorFor<P, dynamic>, MatrixFor<P, dynamic>> result;
    jacobian(x, result);
    return result;
  }

  template <Point P, class V, class M> JacobianResult<V, M>& jacobian(const P& x, JacobianResult<V, M>& earlier) const {
    detail::check_dense_size("Jacobian", outputs(), inputs(), "sparse_jacobian, or vjp");
    check_inputs(x);
    if constexpr (std::same_as<P, V>) {
      if (&x == &earlier.value && inputs() != outputs()) return jacobian(P(x), earlier);  // It is about to be resized.
    }
    detail::resize(earlier.value, outputs());
    detail::resize(earlier.jacobian, outputs(), inputs());
    at_point(x, {earlier.value.data(), earlier.jacobian.data()}, 1, !M::IsRowMajor, [&](std::span<const T> point) {
      interpret(detail::JacobianQuery<T>{inputs(), outputs(), earlier.value.data(), detail::strided(earlier.jacobian)},
                point);
    });
    return earlier;
  }

  /// The outputs, and as `derivative` the row vector w times the Jacobian.
  template <Point P, Point W> [[nodiscard]] auto vjp(const P& x, const W& w) const {
    check_outputs(detail::length(w));
    check_inputs(x);
    DerivativeResult<VectorFor<P, dynamic>> result;
    detail::resize(result.value, outputs());
    detail::resize(result.derivative, inputs());
    with_numbers(x, w, [&](std::span<const T> point, std::span<const T> weights) {
      interpret(detail::VjpQuery<T>{weights, {result.derivative.data(), inputs()}, result.value.data()}, point);
    });
    return result;
  }

  /// The Hessian times v, by a backward sweep on duals.
  template <Point P, Point V> [[nodiscard]] auto hvp(const P& x, const V& v) const {
    check_outputs(1);
    check_inputs(x);
    detail::check_direction_size(detail::length(x), detail::length(v));
    HvpResult<T, VectorFor<P>> result;
    detail::resize(result.gradient, inputs());
    detail::resize(result.product, inputs());
    with_numbers(x, v, [&](std::span<const T> point, std::span<const T> direction) {
      interpret(detail::HvpQuery<T>{direction, &result.value, result.gradient.data(), result.product.data()}, point);
    });
    return result;
  }

  template <Point P> [[nodiscard]] auto hessian(const P& x) const {
    HessianResult<T, VectorFor<P>, MatrixFor<P, detail::Kind<P>::extent>> result;
    hessian(x, result);
    return result;
  }

  template <Point P, class V, class M>
  HessianResult<T, V, M>& hessian(const P& x, HessianResult<T, V, M>& earlier) const {
    check_outputs(1);
    check_inputs(x);
    detail::check_dense_size("Hessian", inputs(), inputs(), "sparse_hessian, or hvp");
    detail::resize(earlier.gradient, inputs());
    detail::resize(earlier.hessian, inputs(), inputs());
    at_point(x, {&earlier.value, earlier.gradient.data(), earlier.hessian.data()}, 2, false,
             [&](std::span<const T> point) {
               interpret(detail::HessianQuery<T>{gradient_query(earlier), detail::strided(earlier.hessian)}, point);
             });
    return earlier;
  }

  /// The Jacobian, whose pattern never changes. An earlier result to refill and Threads may follow.
  template <Point P, class... Options> decltype(auto) sparse_jacobian(const P& x, Options&&... options) const {
    using Result = SparseJacobianResult<T, VectorFor<P, dynamic>>;
    check_inputs(x);
    const auto fill = [&](Result& result, auto threads) {
      with_numbers(x, std::span<const T>(), [&](std::span<const T> point, std::span<const T> /*none*/) {
        detail::resize(result.value, outputs());
        const auto entries = detail::prepared(tiers_->large(), 1, result.jacobian, detail::sharing<T>(threads));
        answer(detail::SparseJacobianQuery<T>{entries, {result.value.data(), outputs()}}, tiers_->recorded, point);
      });
    };
    return detail::with_options<Result>(fill, options...);
  }

  /// The Hessian of the outputs' weighted sum, whose pattern never changes. An earlier result to refill and Threads may
  /// follow.
  template <Point P, Point W, class... Options>
  decltype(auto) sparse_hessian(const P& x, const W& weights, Options&&... options) const {
    using Result = SparseHessianResult<T, VectorFor<P>>;
    check_outputs(detail::length(weights));
    check_inputs(x);
    const auto fill = [&](Result& result, auto threads) {
      with_numbers(x, weights, [&](std::span<const T> point, std::span<const T> w) {
        answer(detail::hessian_query(tiers_->large(), w, result, detail::sharing<T>(threads)), tiers_->recorded, point);
      });
    };
    return detail::with_options<Result>(fill, options...);
  }

  /// The same for the one output.
  template <Point P, class... Options>
    requires(!(Point<std::remove_cvref_t<Options>> || ...))
  decltype(auto) sparse_hessian(const P& x, Options&&... options) const {
    return sparse_hessian(x, std::array{1}, options...);
  }

 private:
  template <class Result> detail::JacobianQuery<T> gradient_query(Result& result) const {
    return {inputs(), 1, &result.value, {result.gradient.data(), 0, 1}};
  }

  template <class Query>
  void answer(const Query& query, const detail::Replayable<T>& graph, std::span<const T> x) const {
    state::latest_fallback = Fallback::none;
    detail::answer<T>(query, {graph, x, parameters_});
  }

  template <class Query> void interpret(const Query& query, std::span<const T> x) const {
    answer(query, tiers_->interpreted(query.sweeps()), x);
  }

  template <class P, class V, class Use> void with_numbers(const P& x, const V& v, const Use& use) const {
    const detail::Kept<std::vector<T>, Program> copy;
    copy->clear();
    detail::append_numbers(*copy, x);
    detail::append_numbers(*copy, v);
    use(std::span(*copy).first(inputs()), std::span(*copy).subspan(inputs()));
  }

  // Runs machine code into `results` if it can, and else calls `otherwise` with the point.
  template <class P, class Otherwise, class... Many>
  FLUXION_CONDUIT void at_point(const P& x, const std::array<T*, 3>& results, int order, bool by_columns,
                                const Otherwise& otherwise, Many... threads) const {
    const auto run = [&](const T* point) FLUXION_CONDUIT_LAMBDA {
      state::latest_fallback = Fallback::none;
      if constexpr (FLUXION_XBYAK && detail::SimdElement<T>) {
        const bool has_terms = order == 0 || (order == 1 && outputs() == 1);
        if (const auto* const large = has_terms ? tiers_->repeated(is_eager_) : nullptr) {
          if (large->find_gradient({point, inputs()}, parameters_, results[0], results[1],
                                   detail::sharing<T>(threads...)))
            return;
          return otherwise({point, inputs()});
        }
        const detail::PointKernel<T>* const kernel = tiers_->compiled(order, by_columns, is_eager_);
        if (kernel != nullptr && kernel->run(point, parameters_.data(), results)) return;
      }
      otherwise({point, inputs()});
    };
    if constexpr (detail::ContiguousOf<P, T>) {
      const T* const point = std::to_address(detail::first_of(x));
      const auto overlaps = [&](const T* result, std::size_t size) {
        return std::less()(point, result + size) && std::less()(result, point + inputs());
      };
      if (!overlaps(results[0], outputs()) && (order == 0 || !overlaps(results[1], outputs() * inputs())) &&
          (order < 2 || !overlaps(results[2], inputs() * inputs())))
        return run(point);
    }
    const detail::Kept<std::vector<T>, Program> copy;
    copy->clear();
    detail::append_numbers(*copy, x);
    run(copy->data());
  }

  template <class P> FLUXION_CONDUIT void check_inputs(const P& x) const {
    static_assert(Plain<detail::Element<P>>, "fluxion: a program is replayed at a point of plain numbers");
    if (detail::length(x) != inputs())
      detail::fail<std::invalid_argument>("the program has ", inputs(), " inputs but the point has ",
                                          detail::length(x));
  }

  void check_outputs(std::size_t expected) const {
    if (outputs() != expected)
      detail::fail<std::invalid_argument>("the program has ", outputs(), " outputs, where this call needs ", expected);
  }

  std::shared_ptr<const detail::Tiers<T>> tiers_;
  std::vector<T> parameters_;
  bool is_eager_ = false;
};

namespace FLUXION_DETAIL {

// Records f(x), which makes this many more input nodes for its parameters.
template <class T, class F, class P>
Program<T> recorded(Recording<T>& graph, F& f, const P& x, std::size_t parameters) {
  trace(graph, f, x);
  graph.parameters = parameters;
  const T* const first = graph.values.data() + graph.inputs;
  Program<T> program(graph, {first, first + parameters});
  graph.clear();
  return program;
}

}  // namespace FLUXION_DETAIL

/// Runs f once at x. What it captured is recorded as constants, and what it decided as conditions.
template <class F, Point P> [[nodiscard]] auto record(F&& f, const P& x) {
  const detail::Kept<detail::Recording<Common<detail::Element<P>>>> graph;
  return detail::recorded(*graph, f, x, 0);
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
  return detail::recorded(*graph, bound, x, detail::length(p));
}

}  // namespace fluxion
