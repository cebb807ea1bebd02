// A few tangents that one SIMD instruction works on. A block of width 1 is a plain T, for every other type.
#pragma once

#include <array>
#include <bit>
#include <utility>

#include "fluxion/rules/parts.hpp"

#ifdef __clang__
// Clang fuses a product with a sum only within one expression, unless told otherwise.
#define FLUXION_FUSE _Pragma("clang fp contract(fast)")
#else
#define FLUXION_FUSE
#endif

namespace fluxion::FLUXION_DETAIL {

template <class T>
concept SimdElement = std::same_as<T, float> || std::same_as<T, double>;

// A vector wider than the target's registers is taken apart through memory, several times as slowly.
#if FLUXION_SIMD && defined(__AVX__)
inline constexpr std::size_t register_bytes = 32;
#else
inline constexpr std::size_t register_bytes = 16;
#endif

// With `Folds`, operations skip a block that is known at compile time to be zero.
template <class T, std::size_t Width, bool Folds = false> struct Block;

#if FLUXION_SIMD
// The struct keeps the alignment: GCC would align a bare vector by the -m flags.
template <class T, std::size_t Width, bool Folds> struct Block {
  using Values [[gnu::vector_size(Width * sizeof(T)), gnu::aligned(alignof(T))]] = T;
  Values values;

  // As a vector store. GCC merges the clearing of aggregates into a string instruction, slower than a whole product.
  FLUXION_INLINE static constexpr Block zero() {
    if (FLUXION_IS_CONSTANT_EVALUATED()) return Block();
    Block block;
    block.values = Block().values;
    return block;
  }

  // Constant expressions can reach a vector's elements only through bit_cast.
  FLUXION_INLINE constexpr T get(std::size_t i) const {
    return FLUXION_IS_CONSTANT_EVALUATED() ? std::bit_cast<std::array<T, Width>>(*this)[i] : values[i];
  }
  FLUXION_INLINE constexpr void set(std::size_t i, T value) {
    if (FLUXION_IS_CONSTANT_EVALUATED()) {
      auto elements = std::bit_cast<std::array<T, Width>>(*this);
      elements[i] = value;
      *this = std::bit_cast<Block>(elements);
    } else {
      values[i] = value;
    }
  }
  FLUXION_INLINE void store(T* out) const { *reinterpret_cast<Values*>(out) = values; }  // NOLINT(*-reinterpret-cast)

  template <std::size_t... I> FLUXION_INLINE bool all_zero(std::index_sequence<I...> /*indices*/) const {
    return ((values[I] == 0) & ...);
  }

  // The product or quotient, with 1 for the operand where the element is zero: 0 * inf would raise an exception.
  template <bool Divide> FLUXION_INLINE constexpr Block unless_zero(T operand) const {
    const Block operands{values == 0 ? 1 - Block().values : operand - Block().values};
    return {Divide ? values / operands.values : values * operands.values};
  }
};
#endif

template <class T, bool Folds> struct Block<T, 1, Folds> {
  T values;

  FLUXION_INLINE static constexpr Block zero() { return {T(0)}; }

  FLUXION_INLINE constexpr const T& get(std::size_t /*i*/) const { return values; }
  FLUXION_INLINE constexpr void set(std::size_t /*i*/, const T& value) { values = value; }
  FLUXION_INLINE bool all_zero(std::index_sequence<0> /*indices*/) const { return values == 0; }

  template <bool Divide, class S> FLUXION_HOST_DEVICE constexpr Block unless_zero(const S& operand) const {
    const auto result = [&]() -> Block {
      if constexpr (Divide) {
        return *this / operand;
      } else {
        return *this * operand;
      }
    };
    if constexpr (Undifferentiated<T>) {
      return {choose(values == 0, values, result().values)};
    } else {
      return every_part_is_zero(values) ? *this : result();
    }
  }
};

// IEEE rules keep the compiler from dropping 0 * x or 0 + x, so it would multiply through every zero of every seed.
// Clang settles __builtin_constant_p too late to gain by it.
template <class T, std::size_t W, bool Folds>
FLUXION_INLINE constexpr bool known_zero([[maybe_unused]] const Block<T, W, Folds>& block) {
#if FLUXION_SIMD && defined(__OPTIMIZE__) && !defined(__clang__)
  if constexpr (Folds && SimdElement<T>) {
    if (FLUXION_IS_CONSTANT_EVALUATED()) return false;
    const bool zero = block.all_zero(std::make_index_sequence<W>{});
    return __builtin_constant_p(zero) && zero;
  }
#endif
  return false;
}

template <class T, std::size_t W, bool Folds>
FLUXION_INLINE constexpr Block<T, W, Folds> operator-(const Block<T, W, Folds>& a) {
  if (known_zero(a)) return a;
  return {-a.values};
}

template <class T, std::size_t W, bool Folds>
FLUXION_INLINE constexpr Block<T, W, Folds> operator+(const Block<T, W, Folds>& a, const Block<T, W, Folds>& b) {
  FLUXION_FUSE
  if (known_zero(a)) return b;
  if (known_zero(b)) return a;
  return {a.values + b.values};
}

template <class T, std::size_t W, bool Folds>
FLUXION_INLINE constexpr Block<T, W, Folds> operator-(const Block<T, W, Folds>& a, const Block<T, W, Folds>& b) {
  FLUXION_FUSE
  if (known_zero(b)) return a;
  if (known_zero(a)) return -b;
  return {a.values - b.values};
}

template <class T, std::size_t W, bool Folds, Real S>
FLUXION_INLINE constexpr Block<T, W, Folds> operator*(const Block<T, W, Folds>& a, const S& factor) {
  FLUXION_FUSE
  if (known_zero(a)) return a;
  if constexpr (FixedDigits<T>) {
    if (a.values == 1) return {factor};  // A seed. In many digits the test costs far less than the product.
  }
  return {a.values * factor};
}

template <class T, std::size_t W, bool Folds, Real S>
FLUXION_INLINE constexpr Block<T, W, Folds> operator/(const Block<T, W, Folds>& a, const S& divisor) {
  if (known_zero(a)) return a;
  return {a.values / divisor};
}

}  // namespace fluxion::FLUXION_DETAIL
