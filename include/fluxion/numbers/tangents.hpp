// The N tangents of a number, as a vector space.
#pragma once

#include <utility>

#include "block.hpp"
#include "fluxion/rules/choose.hpp"

namespace fluxion::FLUXION_DETAIL {

// The multiple that N tangents are padded to. It depends on T and N alone, so that the layout is the same under all
// compiler flags.
template <class T, std::size_t N>
inline constexpr std::size_t padding = SimdElement<T> && N > 1 ? (N * sizeof(T) <= 16 ? 16 : 32) / sizeof(T) : 1;

// Up to `MostUnrolled` blocks are written out one by one, and up to `MostFolded` are skipped if known to be zero.
template <class T, std::size_t N, std::size_t Unit = padding<T, N>, std::size_t MostUnrolled = 32,
          std::size_t MostFolded = MostUnrolled>
class Tangents {
 public:
  static constexpr std::size_t width =
      FLUXION_SIMD && Unit > 1 ? Unit / (Unit * sizeof(T) > register_bytes ? 2 : 1) : 1;
  static constexpr std::size_t count = (N + Unit - 1) / Unit * Unit / width;

  // Blocks stay in registers only when each is named by a constant index.
  static constexpr bool unrolled = SimdElement<T> ? count <= MostUnrolled : count == 1;

  // The tests for zeros make code look large, so that GCC stops inlining it. With a block or two they would gain
  // little.
  using Part = Block<T, width, (count > 2 && count <= MostFolded)>;

  Part blocks[count];  // NOLINT(*-avoid-c-arrays): std::array is not available in device code.

  FLUXION_INLINE constexpr decltype(auto) operator[](std::size_t i) const { return blocks[i / width].get(i % width); }
  FLUXION_INLINE constexpr void set(std::size_t i, const T& value) { blocks[i / width].set(i % width, value); }

  // From the block that `at` gives for each index.
  template <class F> FLUXION_INLINE static constexpr Tangents generate(const F& at) {
    if constexpr (unrolled) {
      return generate(at, std::make_index_sequence<count>{});
    } else {
      Tangents result;
      for (std::size_t i = 0; i < count; ++i) result.blocks[i] = at(i);
      return result;
    }
  }

  template <class F, std::same_as<Tangents>... Inputs>
  FLUXION_INLINE static constexpr Tangents map(const F& f, const Inputs&... inputs) {
    return generate([&](std::size_t i)
                        FLUXION_INLINE_LAMBDA { return i * width < N ? f(inputs.blocks[i]...) : Part::zero(); });
  }

  FLUXION_INLINE static constexpr Tangents zero() {
    return map([]() FLUXION_INLINE_LAMBDA { return Part::zero(); });
  }

  // As `copy`, but moves what is costly to copy.
  FLUXION_INLINE constexpr Tangents taken() {
    if constexpr (SimdElement<T> && unrolled) {
      return copy();
    } else {
      return static_cast<Tangents&&>(*this);
    }
  }

  // Block by block: GCC copies a whole aggregate through memory.
  FLUXION_INLINE constexpr Tangents copy() const {
    return map([](const Part& x) FLUXION_INLINE_LAMBDA { return x; }, *this);
  }

  FLUXION_INLINE friend constexpr Tangents operator-(const Tangents& a) {
    return map([](const Part& x) FLUXION_INLINE_LAMBDA { return -x; }, a);
  }
  FLUXION_INLINE friend constexpr Tangents operator+(const Tangents& a, const Tangents& b) {
    return map([](const Part& x, const Part& y) FLUXION_INLINE_LAMBDA { return x + y; }, a, b);
  }
  FLUXION_INLINE friend constexpr Tangents operator-(const Tangents& a, const Tangents& b) {
    return map([](const Part& x, const Part& y) FLUXION_INLINE_LAMBDA { return x - y; }, a, b);
  }

  // a s + b t, for finite factors.
  FLUXION_INLINE static constexpr Tangents combination(const Tangents& a, const T& s, const Tangents& b, const T& t) {
    return map([&](const Part& x, const Part& y) FLUXION_INLINE_LAMBDA { return x * s + y * t; }, a, b);
  }

  // (a - b s) t, likewise.
  FLUXION_INLINE static constexpr Tangents scaled_difference(const Tangents& a, const Tangents& b, const T& s,
                                                             const T& t) {
    return map([&](const Part& x, const Part& y) FLUXION_INLINE_LAMBDA { return (x - y * s) * t; }, a, b);
  }

  // For a factor that is known to be finite.
  template <Real S> FLUXION_INLINE constexpr Tangents times_finite(const S& factor) const {
    return map([&](const Part& x) FLUXION_INLINE_LAMBDA { return x * factor; }, *this);
  }

  // For any factor or divisor: a zero tangent stays zero, direction by direction.
  template <Real S> FLUXION_INLINE constexpr Tangents times_any(const S& factor) const {
    return unless_zero<false>(factor);
  }
  template <Real S> FLUXION_INLINE constexpr Tangents over_any(const S& divisor) const {
    return unless_zero<true>(divisor);
  }

  [[nodiscard]] FLUXION_INLINE constexpr bool is_zero() const {
    if constexpr (width > 1) {
      if (!FLUXION_IS_CONSTANT_EVALUATED()) {
        auto moves = blocks[0].values != 0;
        FLUXION_UNROLL
        for (std::size_t i = 1; i * width < N; ++i) moves |= blocks[i].values != 0;
        auto any = moves[0];
        FLUXION_UNROLL
        for (std::size_t i = 1; i < width; ++i) any |= moves[i];
        return any == 0;
      }
    }
    for (std::size_t i = 0; i < N; ++i) {
      if (!every_part_is_zero((*this)[i])) return false;
    }
    return true;
  }

  // A quick test of them all: it is finite only if each is, and NaN if one is.
  [[nodiscard]] FLUXION_INLINE constexpr T total() const {
    Part columns = blocks[0];
    FLUXION_UNROLL
    for (std::size_t i = 1; i * width < N; ++i) columns = columns + blocks[i];
    T sum = columns.get(0);
    FLUXION_UNROLL
    for (std::size_t i = 1; i < width; ++i) sum += columns.get(i);
    return sum;
  }

  // Writes the first `size` tangents, `stride` apart.
  FLUXION_INLINE void store(T* out, std::size_t size, std::size_t stride) const {
    std::size_t done = 0;
    if constexpr (width > 1) {
      if (size == N && stride == 1) {
        FLUXION_UNROLL
        for (; done + width <= N; done += width) blocks[done / width].store(out + done);
      }
    }
    FLUXION_UNROLL
    for (; done < N; ++done) {
      if (done < size) out[done * stride] = (*this)[done];
    }
  }

 private:
  template <class F, std::size_t... I>
  FLUXION_INLINE static constexpr Tangents generate(const F& at, std::index_sequence<I...> /*indices*/) {
    return {{at(I)...}};
  }

  template <bool Divide, class S> FLUXION_INLINE constexpr Tangents unless_zero(const S& operand) const {
    const auto guarded = [&](const Part& x) FLUXION_INLINE_LAMBDA {
      return known_zero(x) ? x : x.template unless_zero<Divide>(operand);
    };
    return map(guarded, *this);
  }
};

}  // namespace fluxion::FLUXION_DETAIL
