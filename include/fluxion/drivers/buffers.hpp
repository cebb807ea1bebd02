// For code in the style of C callbacks: functions that fill an output, and Jacobians in the caller's memory.
#pragma once

#include "level.hpp"
#include "results.hpp"

namespace fluxion {
namespace FLUXION_DETAIL {

template <class F> struct Writes {
  std::size_t outputs;
  mutable F f;

  // A function that takes y by value gets a span, since it would fill its own copy of a vector.
  template <Point P> auto operator()(const P& x) const {
    using X = Element<P>;
    using Y = typename Kind<P>::Results::template Vector<X, dynamic>;
    Y y;
    resize(y, outputs);
    std::fill_n(y.data(), outputs, X(0));
    if constexpr (std::invocable<F&, const P&, Y&> && !std::invocable<F&, const P&, Y>) {
      f(x, y);
    } else if constexpr (std::invocable<F&, const P&, std::span<X>>) {
      f(x, std::span<X>(y.data(), outputs));
    } else {
      static_assert(std::invocable<F&, const X*, X*>,
                    "fluxion: writes needs an f(x, y) that takes y by reference, as a span, or both as pointers");
      f(length(x) == 0 ? nullptr : &at(x, 0), y.data());
    }
    if (length(y) != outputs) fail<std::length_error>("the function changed its ", outputs, " outputs to ", length(y));
    return y;
  }
};

template <class Parameter> struct FirstParameterOfWrites {
  using type = Parameter;
};
template <class X> struct FirstParameterOfWrites<const X*> {
  using type = std::vector<X>;
};
template <class F> struct FirstParameter<Writes<F>> : FirstParameterOfWrites<typename FirstParameter<F>::type> {};

}  // namespace FLUXION_DETAIL

/// A function for the drivers, from an f(x, y) that fills y with that many outputs. They start at zero.
template <class F> [[nodiscard]] auto writes(std::size_t outputs, F f) {
  return detail::Writes<F>{outputs, std::move(f)};
}

/// Copies a dense matrix of a result into a buffer with room for all its entries.
template <class M, Real T>
  requires requires { M::IsRowMajor; }
void store(const M& matrix, T* buffer, Order order) {
  const auto rows = static_cast<std::size_t>(matrix.rows());
  const auto columns = static_cast<std::size_t>(matrix.cols());
  const detail::Strided<T> to{buffer, order == Order::by_rows ? columns : 1, order == Order::by_rows ? 1 : rows};
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < columns; ++j) to(i, j) = detail::strided(matrix)(i, j);
  }
}

}  // namespace fluxion
