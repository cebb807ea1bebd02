// `sparse_hessian` of a function, which it records.
#pragma once

#include "large_function.hpp"
#include "trace.hpp"

namespace fluxion {
namespace FLUXION_DETAIL {

template <class F, class P, class T, class V> class SparseHessianDriver {
 public:
  SparseHessianDriver(F& f, SparseHessianResult<T, V>& result, Sharing share)
      : f_(&f), result_(&result), share_(std::move(share)) {}

  // A shortcut can hide entries from the pattern. If a sample beside the point finds some, the search starts anew.
  void fill(std::span<const T> x) {
    SparseMatrix<T>& hessian = result_->hessian;
    SparseAccess::note_unchanged(hessian);
    while (true) {
      const bool special = find(graph_at(x), x);
      SparseAccess::include(hessian, found_.hessian);
      copy_found();
      if (!special) return;
      std::optional<SparseMatrix<T>> wider;
      const auto refill = [&](const Replayable<T>& graph, std::span<const T> point) {
        if (!wider) find(graph, point);
        if (!wider && !copy_found()) wider = found_.hessian;
        if (wider) fail<std::logic_error>("the pattern has grown");
      };
      const auto each_entry = [&](const std::function<void(T&, Role)>& visit) {
        visit(result_->value, {0, 0});
        for (std::size_t j = 0; j < x.size(); ++j) visit(result_->gradient.data()[j], {0, 1});
        for (T& curvature : SparseAccess::values(hessian)) visit(curvature, {0, 2});
      };
      const auto graph = [&](std::span<const T> point) -> const Replayable<T>& { return graph_at(point); };
      SpecialPoint<T>{graph, refill, each_entry, x, {}, 2}.mend();
      if (!wider) return;
      SparseAccess::include(hessian, *wider);
    }
  }

 private:
  const Replayable<T>& graph_at(std::span<const T> x) {
    graph_.emplace(traced_at<P>(*f_, x));
    if (graph_->outputs.size() != 1)
      fail<std::invalid_argument>("sparse_hessian needs a function with one output, not ", graph_->outputs.size());
    return *graph_;
  }

  bool find(const Replayable<T>& graph, std::span<const T> x) {
    const LargeFunction<T> large(graph);
    const std::array weights{T(1)};
    state::latest_fallback = Fallback::none;
    return meets_special_point<T>(hessian_query<T>(large, weights, found_, share_), {graph, x, {}});
  }

  // Returns false if the result's pattern lacks an entry.
  bool copy_found() {
    result_->value = found_.value;
    result_->gradient = found_.gradient;
    return SparseAccess::copy_values(found_.hessian, result_->hessian);
  }

  F* f_;
  SparseHessianResult<T, V>* result_;
  Sharing share_;
  SparseHessianResult<T, V> found_;
  std::optional<Replayable<T>> graph_;
};

}  // namespace FLUXION_DETAIL

/// The value, gradient and Hessian of f at x, in time and memory that follow the operations and the non-zeros. An
/// earlier result to refill, whose pattern only grows, and Threads may follow.
template <class F, Point P, class... Options> decltype(auto) sparse_hessian(F&& f, const P& x, Options&&... options) {
  using namespace detail;
  using T = Common<Element<P>>;
  using V = typename Kind<P>::Results::template Vector<T, Kind<P>::extent>;
  const auto fill = [&](SparseHessianResult<T, V>& result, auto threads) {
    std::vector<T> point;
    append_numbers(point, x);
    SparseHessianDriver<std::remove_reference_t<F>, P, T, V>(f, result, sharing<T>(threads)).fill(point);
  };
  return with_options<SparseHessianResult<T, V>>(fill, options...);
}

}  // namespace fluxion
