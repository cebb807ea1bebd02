// Assembly: the elements are a batch, whose points are gathered from x. Their results are then added in place, in
// order.
#pragma once

#include "batch.hpp"
#include "fluxion/sparse/results.hpp"
#include "projection.hpp"

namespace fluxion {

/// Asks `assemble_hessian` to raise each element's eigenvalues to at least this, as projected Newton needs.
struct Projected {
  double least_eigenvalue = 0;
};

/// A container of std::arrays of indices.
template <class C>
concept Elements = Indexed<C> && requires(const C& elements) {
  typename std::tuple_size<std::remove_cvref_t<decltype(elements[0])>>::type;
  requires std::integral<std::remove_cvref_t<decltype(elements[0][0])>>;
};

namespace FLUXION_DETAIL {

// The elements' points.
template <class P, class E> struct Gathered {
  using T = Common<Element<P>>;
  static constexpr std::size_t width = std::tuple_size_v<std::remove_cvref_t<decltype(std::declval<const E&>()[0])>>;

  const E* elements;
  Kept<std::vector<T>, Gathered> x{};  // A copy, since the point may be a part of the result.

  Gathered(const P& point, const E& all) : elements(&all) {
    x->clear();
    append_numbers(*x, point);
    for (std::size_t e = 0; e < size(); ++e) {
      for (const auto j : all[e]) {
        if (static_cast<std::size_t>(j) >= x->size())
          fail<std::out_of_range>("element ", e, " has the index ", +j, ", but the point has ", x->size(), " entries");
      }
    }
  }

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(std::size(*elements)); }
  [[nodiscard]] std::size_t index(std::size_t e, std::size_t k) const {
    return static_cast<std::size_t>((*elements)[e][k]);
  }

  FLUXION_CONDUIT std::array<T, width> operator[](std::size_t e) const {
    std::array<T, width> point;
    for (std::size_t k = 0; k < width; ++k) point[k] = (*x)[index(e, k)];
    return point;
  }
};

// Where each entry of each element goes in a matrix.
struct Assembly : PatternSource {
  std::array<std::size_t, 4> sizes{};  // The matrix's rows and columns, an element's width and its entries.
  std::vector<int> indices, places;
};

// Keeps the matrix's pattern if it is for the same elements, and clears its values. entry(e, k) is a row and a column.
template <class T, class Points, class Entry>
const int* find_places(SparseMatrix<T>& matrix, const Points& points, std::size_t rows, bool symmetric,
                       std::size_t entries, const Entry& entry) {
  constexpr std::size_t width = Points::width;
  const std::array sizes{rows, points.x->size(), width, entries};
  const auto index = [&](std::size_t k) { return static_cast<int>(points.index(k / width, k % width)); };
  const auto indices = std::views::iota(std::size_t{0}, points.size() * width) | std::views::transform(index);
  const PatternSource* const source = SparseAccess::source(matrix);
  const auto* known = source != nullptr && source->is_assembly ? static_cast<const Assembly*>(source) : nullptr;
  SparseAccess::note_unchanged(matrix);
  if (known == nullptr || known->sizes != sizes || matrix.is_symmetric() != symmetric ||
      !std::ranges::equal(known->indices, indices)) {
    const auto assembly = std::make_shared<Assembly>(Assembly{{true}, sizes, {}, {}});
    std::ranges::copy(indices, std::back_inserter(assembly->indices));
    const auto listed = [&](std::size_t k) { return entry(k / entries, k % entries); };
    Lists by_column = compressed(rows, sizes[1], points.size() * entries, listed, assembly->places);
    SparseAccess::adopt(matrix, std::move(by_column), rows, symmetric, assembly);
    known = assembly.get();
  }
  std::ranges::fill(SparseAccess::values(matrix), T(0));
  return known->places.data();
}

// Finds each element's derivatives up to the order, and calls adjust(them), on any thread. Then it calls add(element,
// them), in the order of the elements.
template <int Order, class Problem, class Threading, class Adjust, class Add>
void each_element(const Problem& problem, Threading threads, const Adjust& adjust, const Add& add) {
  using T = typename Problem::T;
  constexpr std::size_t size = 4 * run_length;
  struct Piece {
    std::vector<T> numbers;
    Tile tile;
    Layout<T> layout;
  };
  const std::size_t row = problem.inputs() * run_length;
  const std::array steps{problem.outputs() * run_length, problem.outputs() * row,
                         Order == 2 ? problem.inputs() * row : 0};
  with_filler<Order>(problem, [&](const auto& fill) {
    const auto work = [&](std::size_t k, const Kept<Piece>& piece) {
      auto& [numbers, tile, layout] = *piece;
      numbers.resize(std::max(numbers.size(), 4 * (steps[0] + steps[1] + steps[2])));
      tile = {k * size, std::min((k + 1) * size, problem.count())};
      T* const slopes = numbers.data() + 4 * steps[0];
      layout = {
          {numbers.data(), run_length, {slopes, row, run_length}, slopes + 4 * steps[1]}, 1, steps, tile.first, true};
      fill(tile, layout);
      for (std::size_t e = tile.first; e < tile.end; ++e) adjust(layout.at(e));
    };
    const auto finish = [&](const Kept<Piece>& piece) {
      for (std::size_t e = piece->tile.first; e < piece->tile.end; ++e) add(e, piece->layout.at(e));
    };
    each_piece<T, Kept<Piece>>(threads, (problem.count() + size - 1) / size, work, finish);
  });
}

inline constexpr auto as_they_are = [](const auto& /*derivatives*/) {};

// Sums the elements' values and gradients, and also calls add(element, derivatives).
template <int Order, class Problem, class Result, class Threading, class Adjust, class Add>
void sum_elements(const Problem& problem, Result& result, Threading threads, const Adjust& adjust, const Add& add) {
  using T = typename Problem::T;
  static_assert(Real<typename Problem::Output>,
                "fluxion: an element that is summed returns one number. For several, use assemble_jacobian");
  const auto& points = problem.points();
  resize(result.gradient, points.x->size());
  T* const gradient = result.gradient.data();
  std::fill_n(gradient, points.x->size(), T(0));
  result.value = 0;
  each_element<Order>(problem, threads, adjust, [&](std::size_t e, const Destination<T>& element) {
    result.value += *element.values;
    for (std::size_t k = 0; k < points.width; ++k) gradient[points.index(e, k)] += element.slopes.data[k * run_length];
    add(e, element);
  });
}

template <class Problem, class Result, class Threading>
void sum_hessians(const Problem& problem, std::optional<Projected> projected, Result& result, Threading threads) {
  using T = typename Problem::T;
  const auto& points = problem.points();
  constexpr std::size_t n = std::remove_cvref_t<decltype(points)>::width;
  static constexpr auto pairs = [] {
    std::array<std::array<std::size_t, 2>, n*(n + 1) / 2> all{};
    for (std::size_t i = 0, k = 0; i < n; ++i) {
      for (std::size_t j = 0; j <= i; ++j) all[k++] = {i, j};
    }
    return all;
  }();
  const auto entry = [&](std::size_t e, std::size_t k) {
    const std::size_t a = points.index(e, pairs[k][0]);
    const std::size_t b = points.index(e, pairs[k][1]);
    return std::pair(std::max(a, b), std::min(a, b));
  };
  const int* const places = find_places(result.hessian, points, points.x->size(), true, pairs.size(), entry);
  T* const values = SparseAccess::values(result.hessian).data();

  const auto project = [&](const Destination<T>& element) {
    if (!projected) return;
    Square<T, n> matrix;
    for (std::size_t k = 0; k < n * n; ++k) matrix[k / n][k % n] = element.curvatures[k * run_length];
    raise_eigenvalues(matrix, T(projected->least_eigenvalue));
    for (std::size_t k = 0; k < n * n; ++k) element.curvatures[k * run_length] = matrix[k / n][k % n];
  };
  sum_elements<2>(problem, result, threads, project, [&](std::size_t e, const Destination<T>& element) {
    const int* place = places + e * pairs.size();
    for (std::size_t i = 0; i < n; ++i) {
      const int diagonal = place[i];
      for (std::size_t j = 0; j <= i; ++j, ++place) {
        const T& curvature = element.curvatures[(i * n + j) * run_length];
        values[*place] += curvature;
        // Where an index stands twice, an entry and its mirror image meet on the diagonal.
        if (*place == diagonal && j < i) [[unlikely]]
          values[*place] += curvature;
      }
    }
  });
}

template <class Result, class Problem, class... Options>
decltype(auto) assemble_hessian(const Problem& problem, std::optional<Projected> projected, Options&... options) {
  return with_options<Result>([&](Result& result, auto threads) { sum_hessians(problem, projected, result, threads); },
                              options...);
}

template <class P, std::size_t Extent = Kind<P>::extent>
using AssembledVector = typename Kind<P>::Results::template Vector<Common<Element<P>>, Extent>;

}  // namespace FLUXION_DETAIL

/// The sum of f over the elements, and its gradient. An element is a std::array of indices into x, and f gets those
/// entries as a std::array. Optionally follow, in this order: data, of which f gets each element's as a last argument;
/// an earlier result to refill; Threads.
template <class F, Point P, Elements E, class... Options>
decltype(auto) assemble_gradient(F&& f, const P& x, const E& elements, Options&&... options) {
  using Result = GradientResult<Common<detail::Element<P>>, detail::AssembledVector<P>>;
  const auto compute = [](const auto& problem, auto&... rest) -> decltype(auto) {
    const auto fill = [&](Result& result, auto threads) {
      detail::sum_elements<1>(problem, result, threads, detail::as_they_are, [](std::size_t, const auto&) {});
    };
    return detail::with_options<Result>(fill, rest...);
  };
  return detail::with_problem(compute, f, detail::Gathered(x, elements), options...);
}

/// The same with the sparse Hessian. `Projected` may follow the data.
template <class F, Point P, Elements E, class... Options>
decltype(auto) assemble_hessian(F&& f, const P& x, const E& elements, Options&&... options) {
  using Result = SparseHessianResult<Common<detail::Element<P>>, detail::AssembledVector<P>>;
  const auto compute = []<class... Rest>(const auto& problem, Rest&... rest) -> decltype(auto) {
    if constexpr ((std::same_as<std::remove_const_t<Rest>, Projected> || ...)) {
      return detail::assemble_hessian<Result>(problem, rest...);
    } else {
      return detail::assemble_hessian<Result>(problem, std::nullopt, rest...);
    }
  };
  return detail::with_problem(compute, f, detail::Gathered(x, elements), options...);
}

/// The elements' outputs, one element's after another's, and their sparse Jacobian.
template <class F, Point P, Elements E, class... Options>
decltype(auto) assemble_jacobian(F&& f, const P& x, const E& elements, Options&&... options) {
  using T = Common<detail::Element<P>>;
  using Result = SparseJacobianResult<T, detail::AssembledVector<P, dynamic>>;
  const auto compute = [](const auto& problem, auto&... rest) -> decltype(auto) {
    const auto fill = [&](Result& result, auto threads) {
      const auto& points = problem.points();
      constexpr std::size_t n = detail::Gathered<P, E>::width;
      const std::size_t m = problem.outputs();
      const auto entry = [&](std::size_t e, std::size_t k) { return std::pair(e * m + k / n, points.index(e, k % n)); };
      const int* const places = detail::find_places(result.jacobian, points, points.size() * m, false, m * n, entry);
      T* const values = detail::SparseAccess::values(result.jacobian).data();
      detail::resize(result.value, points.size() * m);
      const auto add = [&](std::size_t e, const detail::Destination<T>& element) {
        for (std::size_t i = 0; i < m; ++i) result.value.data()[e * m + i] = element.values[i * detail::run_length];
        for (std::size_t k = 0; k < m * n; ++k)
          values[places[e * m * n + k]] += element.slopes.data[k * detail::run_length];
      };
      detail::each_element<1>(problem, threads, detail::as_they_are, add);
    };
    return detail::with_options<Result>(fill, rest...);
  };
  return detail::with_problem(compute, f, detail::Gathered(x, elements), options...);
}

}  // namespace fluxion
