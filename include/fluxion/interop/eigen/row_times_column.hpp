// The inner loop of small products and solves.
#pragma once

#include "scalar.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class X>
concept HardwareDual =
    std::floating_point<typename X::Primal> && requires(const X& x) { Algebra<X>::unguarded_product(x, x); };

// As `each_index`, for a size of Eigen's. Only the smallest are worth writing out.
template <int Size, class F> FLUXION_INLINE void each_position(Eigen::Index size, const F& f) {
  if constexpr (Size != Eigen::Dynamic && Size <= 6) {
    [&]<int... I>(std::integer_sequence<int, I...> /*indices*/)
        FLUXION_INLINE_LAMBDA { (f(I), ...); }(std::make_integer_sequence<int, Size>{});
  } else {
    for (Eigen::Index i = 0; i < size; ++i) f(i);
  }
}

// The sum of a(i, k) b(k, j), over k from `first` to `end`.
template <class X, class A, class B>
[[gnu::noinline]] X guarded_row_times_column(const A& a, Eigen::Index i, const B& b, Eigen::Index j, Eigen::Index first,
                                             Eigen::Index end) {
  X sum(0);
  for (Eigen::Index k = first; k < end; ++k) sum += a.coeff(i, k) * b.coeff(k, j);
  return sum;
}

// The same, with one test for all the products.
template <class X, class A, class B>
FLUXION_INLINE X row_times_column(const A& a, Eigen::Index i, const B& b, Eigen::Index j, Eigen::Index first,
                                  Eigen::Index end) {
  if constexpr (HardwareDual<X> || std::floating_point<X>) {
    if (first == end) return X(0);
    const auto term = [&](Eigen::Index k) FLUXION_INLINE_LAMBDA {
      if constexpr (Plain<X>) {
        return a.coeff(i, k) * b.coeff(k, j);
      } else {
        return Algebra<X>::unguarded_product(a.coeff(i, k), b.coeff(k, j));
      }
    };
    X sum = term(first);
    if constexpr (A::ColsAtCompileTime != Eigen::Dynamic && A::ColsAtCompileTime <= 8) {
      FLUXION_UNROLL
      for (Eigen::Index k = 1; k < A::ColsAtCompileTime; ++k) {
        if (first + k < end) sum += term(first + k);
      }
    } else {
      // In pairs, so that half of the terms need not wait for the sum.
      Eigen::Index k = first + 1;
      for (; k + 1 < end; k += 2) sum += term(k) + term(k + 1);
      if (k < end) sum += term(k);
    }
    if constexpr (Plain<X>) {
      return sum;
    } else if (Algebra<X>::optimistic || finite_bits(sum.primal())) [[likely]] {
      return Algebra<X>::copy(sum);
    }
  }
  return guarded_row_times_column<X>(a, i, b, j, first, end);
}

}  // namespace fluxion::FLUXION_DETAIL
