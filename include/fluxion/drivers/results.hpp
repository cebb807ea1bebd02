// What the drivers return: aggregates that suit structured bindings.
#pragma once

#include <cstdint>

#include "matrix.hpp"

namespace fluxion {

/// V is a number, or a vector for a function with several outputs.
template <class V> struct DerivativeResult {
  V value;
  V derivative;
};

template <Real T, class V = Vector<T>> struct GradientResult {
  T value;
  V gradient;
};

template <class V, class M> struct JacobianResult {
  V value;
  M jacobian;
};

template <Real T, class V, class M> struct HessianResult {
  T value;
  V gradient;
  M hessian;
};

template <Real T, class V> struct HvpResult {
  T value;
  V gradient;
  V product;
};

namespace FLUXION_DETAIL {

// A scalar counts as a vector of one.
template <class V> FLUXION_CONDUIT auto* entries(V& vector) {
  if constexpr (Real<V>) {
    return &vector;
  } else {
    return vector.data();
  }
}

template <class V> auto values_of(const V& value) {
  if constexpr (Real<V>) {
    return std::span(&value, 1);
  } else {
    return std::span(value.data(), static_cast<std::size_t>(value.size()));
  }
}

template <class M> FLUXION_CONDUIT void resize(M& matrix, std::size_t rows, std::size_t columns) {
  using Index = decltype(matrix.rows());
  matrix.resize(static_cast<Index>(rows), static_cast<Index>(columns));
}

FLUXION_CONDUIT void check_dense_size(const char* matrix, std::size_t rows, std::size_t columns, const char* instead) {
  constexpr std::uint64_t most_entries = std::uint64_t{1} << 32U;
  if ((rows | columns) >> 16U != 0 && columns != 0 && rows > most_entries / columns) [[unlikely]] {
    fail<std::length_error>("a dense ", matrix, " of ", rows, " by ", columns,
                            " is over the limit of 2^32 entries. Use ", instead);
  }
}

// A matrix's entries, in whichever order it stores them.
template <class T> struct Strided {
  T* data;
  std::size_t row_step, column_step;

  FLUXION_CONDUIT T& operator()(std::size_t i, std::size_t j) const { return data[i * row_step + j * column_step]; }
};

template <class M> FLUXION_CONDUIT auto strided(M& matrix) {
  using View = Strided<std::remove_pointer_t<decltype(matrix.data())>>;
  if constexpr (!M::IsRowMajor) {
    return View{matrix.data(), 1, static_cast<std::size_t>(matrix.rows())};
  } else {
    return View{matrix.data(), static_cast<std::size_t>(matrix.cols()), 1};
  }
}

// Each overload calls visit(number, output, degree) on every number of a result, in an order that its shape fixes.
template <class V, class Visit> void each_in_vector(V& vector, int degree, bool are_outputs, const Visit& visit) {
  for (std::size_t i = 0; i < values_of(vector).size(); ++i) visit(entries(vector)[i], are_outputs ? i : 0, degree);
}
template <class M, class Visit> void each_in_matrix(M& matrix, int degree, bool are_outputs, const Visit& visit) {
  for (std::size_t i = 0; i < static_cast<std::size_t>(matrix.rows()); ++i) {
    for (std::size_t j = 0; j < static_cast<std::size_t>(matrix.cols()); ++j)
      visit(strided(matrix)(i, j), are_outputs ? i : 0, degree);
  }
}

template <class V, class Visit> void each_entry(DerivativeResult<V>& result, const Visit& visit) {
  each_in_vector(result.value, 0, true, visit);
  each_in_vector(result.derivative, 1, true, visit);
}
template <class T, class V, class Visit> void each_entry(GradientResult<T, V>& result, const Visit& visit) {
  visit(result.value, 0, 0);
  each_in_vector(result.gradient, 1, false, visit);
}
template <class V, class M, class Visit> void each_entry(JacobianResult<V, M>& result, const Visit& visit) {
  each_in_vector(result.value, 0, true, visit);
  each_in_matrix(result.jacobian, 1, true, visit);
}
template <class T, class V, class M, class Visit> void each_entry(HessianResult<T, V, M>& result, const Visit& visit) {
  visit(result.value, 0, 0);
  each_in_vector(result.gradient, 1, false, visit);
  each_in_matrix(result.hessian, 2, false, visit);
}
template <class T, class V, class Visit> void each_entry(HvpResult<T, V>& result, const Visit& visit) {
  visit(result.value, 0, 0);
  each_in_vector(result.gradient, 1, false, visit);
  each_in_vector(result.product, 2, false, visit);
}

// The results of `derivatives<K>`, for one output and for several.
template <Real T, std::size_t N, class Visit> void each_entry(std::array<T, N>& orders, const Visit& visit) {
  for (std::size_t k = 0; k < N; ++k) visit(orders[k], 0, static_cast<int>(k));
}
template <class Outputs, class Visit>
  requires Real<typename Outputs::value_type::value_type>
void each_entry(Outputs& outputs, const Visit& visit) {
  for (std::size_t i = 0; i < outputs.size(); ++i)
    each_entry(outputs[i], [&](auto& number, std::size_t /*output*/, int degree) { visit(number, i, degree); });
}

}  // namespace FLUXION_DETAIL
}  // namespace fluxion
