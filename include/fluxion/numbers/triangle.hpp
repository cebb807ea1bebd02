// The lower triangle of a symmetric matrix, row after row, each row padded to whole SIMD blocks.
#pragma once

#include "fluxion/rules/float_bits.hpp"
#include "operators.hpp"
#include "tangents.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class T, std::size_t N> struct Triangle {
  using Vector = Tangents<T, N>;
  static constexpr std::size_t unit = padding<T, N>;

  FLUXION_INLINE static constexpr std::size_t row_start(std::size_t i) {
    const std::size_t full = i / unit;
    return (unit * full * (full + 1) / 2 + i % unit * (full + 1)) * unit;
  }
  FLUXION_INLINE static constexpr std::size_t index(std::size_t i, std::size_t j) {
    return i < j ? row_start(j) + i : row_start(i) + j;
  }

  // An operation on a larger one is so much code that it is compiled as a call, and so never knows of zeros.
  static constexpr bool is_small = N <= 8;

  using Entries = Tangents<T, row_start(N), unit, 64, is_small ? 64 : 0>;
  using Part = typename Entries::Part;

  // The terms of a Hessian: slope * hessian, and left right'.
  template <class S> struct Scaled {
    const S& slope;
    const Entries& hessian;
  };
  struct Outer {
    const Vector& left;
    const Vector& right;
  };

  // The sum of the terms, which must be symmetric. Unless `Unguarded`, zeros stay zero.
  template <bool Unguarded, class... Terms> FLUXION_INLINE static constexpr Entries sum(const Terms&... terms) {
    if constexpr (std::floating_point<T>) {
      if (Unguarded || (finite(terms) && ...)) [[likely]] {
        return Entries::generate([&](std::size_t k) FLUXION_INLINE_LAMBDA {
          const Place place = place_of(k);
          return place.block * Entries::width > place.row ? Part::zero() : (... + block(terms, k, place));
        });
      }
    }
    return guarded_sum(terms...);
  }

 private:
  struct Place {
    std::size_t row, block;
  };
  struct Places {
    Place of[Entries::count];  // NOLINT(*-avoid-c-arrays)
  };
  static constexpr Places places = [] {
    Places all{};
    for (std::size_t row = 0, k = 0; row < N; ++row) {
      for (std::size_t block = 0; k * Entries::width < row_start(row + 1); ++block) all.of[k++] = {row, block};
    }
    return all;
  }();
  FLUXION_INLINE static constexpr Place place_of(std::size_t k) {
#ifdef __CUDA_ARCH__
    constexpr Places copy = places;  // Device code cannot refer to the host's table.
    return copy.of[k];
#else
    return places.of[k];
#endif
  }

  template <class S> FLUXION_INLINE static constexpr bool finite(const Scaled<S>& term) {
    return finite_bits(term.slope);
  }
  FLUXION_INLINE static constexpr bool finite(const Outer& term) {
    return finite_bits((term.left + term.right).total());
  }

  template <class S> FLUXION_INLINE static constexpr Part block(const Scaled<S>& term, std::size_t k, Place /*place*/) {
    return term.hessian.blocks[k] * term.slope;
  }
  FLUXION_INLINE static constexpr Part block(const Outer& term, std::size_t /*k*/, Place place) {
    const Block<T, 1, is_small> factor{term.left[place.row]};
    return known_zero(factor) ? Part::zero() : Part{term.right.blocks[place.block].values} * factor.values;
  }

  template <class... Terms> FLUXION_HOST_DEVICE static constexpr Entries guarded_sum(const Terms&... terms) {
    Entries result{};
    for (std::size_t i = 0; i < N; ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        T entry{};
        (add_guarded(entry, terms, i, j), ...);
        result.set(index(i, j), entry);
      }
    }
    return result;
  }

  template <class S>
  FLUXION_HOST_DEVICE static constexpr void add_guarded(T& entry, const Scaled<S>& term, std::size_t i, std::size_t j) {
    if (!every_part_is_zero(term.hessian[index(i, j)])) entry += term.hessian[index(i, j)] * term.slope;
  }
  FLUXION_HOST_DEVICE static constexpr void add_guarded(T& entry, const Outer& term, std::size_t i, std::size_t j) {
    if (!every_part_is_zero(term.left[i]) && !every_part_is_zero(term.right[j])) entry += term.left[i] * term.right[j];
  }
};

}  // namespace fluxion::FLUXION_DETAIL
