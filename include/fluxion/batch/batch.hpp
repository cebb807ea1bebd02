// `jacobian_batch`, `gradient_batch` and `hessian_batch`: each point has inputs of its own.
#pragma once

#include "fluxion/drivers/threads.hpp"
#include "per_point.hpp"
#include "tile.hpp"

namespace fluxion {

/// A container with `size()` and `[index]`.
template <class C>
concept Indexed = requires(const C& container) {
  std::size(container);
  container[0];
};

namespace FLUXION_DETAIL {

// Calls use(problem, options...), where the arguments after the points may start with their data.
template <class Use, class F, class Points, class... Options>
decltype(auto) with_problem(const Use& use, F& f, const Points& points, Options&... options) {
  const NoData none;
  return use(Problem(f, points, none, static_cast<std::size_t>(std::size(points))), options...);
}
template <class Use, class F, class Points, Indexed Data, class... Options>
decltype(auto) with_problem(const Use& use, F& f, const Points& points, Data& data, Options&... options) {
  const auto count = static_cast<std::size_t>(std::size(points));
  if (static_cast<std::size_t>(std::size(data)) != count)
    fail<std::invalid_argument>("there are ", count, " points but data for ", std::size(data));
  return use(Problem(f, points, std::as_const(data), count), options...);
}

template <int Order, class Problem, class T, class Threading>
void fill_batch(const Problem& problem, T* values, T* slopes, std::type_identity_t<T>* curvatures, Threading threads) {
  const std::size_t row = problem.inputs() * run_length;
  const Layout<T> layout{{values, run_length, {slopes, row, run_length}, curvatures},
                         1,
                         {problem.outputs() * run_length, problem.outputs() * row, problem.inputs() * row},
                         0,
                         true};
  fill_tiles<Order>(problem, layout, threads);
}

}  // namespace FLUXION_DETAIL

/// The Jacobian of f at each point. Optionally follow, in this order: data, of which f gets each point's as a last
/// argument; an earlier result to refill; Threads.
template <class F, Indexed Points, class... Options>
decltype(auto) jacobian_batch(F&& f, const Points& points, Options&&... options) {
  const auto compute = []<class Problem>(const Problem& problem, auto&... rest) -> decltype(auto) {
    const auto fill = [&](auto& result, auto threads) {
      result.value.resize(problem.count(), problem.outputs());
      result.jacobian.resize(problem.count(), problem.outputs(), problem.inputs());
      detail::fill_batch<1>(problem, result.value.data(0), result.jacobian.data(0), nullptr, threads);
    };
    return detail::with_options<JacobianBatch<typename Problem::T>>(fill, rest...);
  };
  return detail::with_problem(compute, f, points, options...);
}

template <class F, Indexed Points, class... Options>
decltype(auto) gradient_batch(F&& f, const Points& points, Options&&... options) {
  const auto compute = []<class Problem>(const Problem& problem, auto&... rest) -> decltype(auto) {
    static_assert(Real<typename Problem::Output>,
                  "fluxion: gradient_batch needs a function that returns one number. For several, use jacobian_batch");
    const auto fill = [&](auto& result, auto threads) {
      result.value.resize(problem.count());
      result.gradient.resize(problem.count(), problem.inputs());
      detail::fill_batch<1>(problem, result.value.data(0), result.gradient.data(0), nullptr, threads);
    };
    return detail::with_options<GradientBatch<typename Problem::T>>(fill, rest...);
  };
  return detail::with_problem(compute, f, points, options...);
}

template <class F, Indexed Points, class... Options>
decltype(auto) hessian_batch(F&& f, const Points& points, Options&&... options) {
  const auto compute = []<class Problem>(const Problem& problem, auto&... rest) -> decltype(auto) {
    const auto fill = [&](auto& result, auto threads) {
      result.value.resize(problem.count());
      result.gradient.resize(problem.count(), problem.inputs());
      result.hessian.resize(problem.count(), problem.inputs(), problem.inputs());
      detail::fill_batch<2>(problem, result.value.data(0), result.gradient.data(0), result.hessian.data(0), threads);
    };
    return detail::with_options<HessianBatch<typename Problem::T>>(fill, rest...);
  };
  return detail::with_problem(compute, f, points, options...);
}

}  // namespace fluxion
