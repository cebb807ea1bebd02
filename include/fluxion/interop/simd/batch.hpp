// `jacobian_batch`, `gradient_batch` and `hessian_batch`: each point has inputs of its own.
#pragma once

#include "fluxion/drivers/hessian.hpp"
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

// Sorts out the optional arguments: a result to refill, then threads. Calls fill(result, threads).
template <class Result, class Fill> Result with_options(const Fill& fill) {
  Result result;
  fill(result, OneThread{});
  return result;
}
template <class Result, class Fill> Result with_options(const Fill& fill, Threads threads) {
  Result result;
  fill(result, threads);
  return result;
}
template <class Result, class Fill> Result& with_options(const Fill& fill, std::type_identity_t<Result>& earlier) {
  fill(earlier, OneThread{});
  return earlier;
}
template <class Result, class Fill>
Result& with_options(const Fill& fill, std::type_identity_t<Result>& earlier, Threads threads) {
  fill(earlier, threads);
  return earlier;
}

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

template <class Problem, class Values, class Slopes, class Threading>
void fill_batch(const Problem& problem, Values& values, Slopes& slopes, Threading threads) {
  using T = typename Problem::T;
  constexpr std::size_t run = Layout<T>::run;
  const std::size_t row = problem.inputs() * run;
  const Layout<T> layout{{values.data(0), run, {slopes.data(0), row, run}},
                         1,
                         problem.outputs() * run,
                         problem.outputs() * row,
                         0,
                         dynamic};
  fill_tiles(problem, layout, threads);
}

template <class Problem, class T> void hessian_at(const Problem& problem, std::size_t p, HessianBatch<T>& batch) {
  problem.at_point(p, [&](auto& f, const auto& x) {
    with_result<T, decltype(hessian(f, x))>([&](auto& result) {
      hessian(f, x, result);
      constexpr std::size_t run = PerPoint<T, 2>::run;
      const std::size_t n = problem.inputs();
      *batch.value.data(p) = result.value;
      for (std::size_t j = 0; j < n; ++j) batch.gradient.data(p)[j * run] = result.gradient.data()[j];
      for (std::size_t k = 0; k < n * n; ++k) batch.hessian.data(p)[k * run] = result.hessian.data()[k];
    });
  });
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
      detail::fill_batch(problem, result.value, result.jacobian, threads);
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
      detail::fill_batch(problem, result.value, result.gradient, threads);
    };
    return detail::with_options<GradientBatch<typename Problem::T>>(fill, rest...);
  };
  return detail::with_problem(compute, f, points, options...);
}

/// A Hessian fills the SIMD registers by itself, so this takes one point at a time.
template <class F, Indexed Points, class... Options>
decltype(auto) hessian_batch(F&& f, const Points& points, Options&&... options) {
  const auto compute = []<class Problem>(const Problem& problem, auto&... rest) -> decltype(auto) {
    const auto fill = [&](auto& result, auto threads) {
      result.value.resize(problem.count());
      result.gradient.resize(problem.count(), problem.inputs());
      result.hessian.resize(problem.count(), problem.inputs(), problem.inputs());
      detail::each_tile<typename Problem::T>(threads, problem.count(), [&](detail::Tile tile) {
        for (std::size_t p = tile.first; p < tile.end; ++p) detail::hessian_at(problem, p, result);
      });
    };
    return detail::with_options<HessianBatch<typename Problem::T>>(fill, rest...);
  };
  return detail::with_problem(compute, f, points, options...);
}

}  // namespace fluxion
