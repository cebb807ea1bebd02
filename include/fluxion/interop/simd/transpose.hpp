// From a container for each point to a block of registers for each entry.
#pragma once

#include "fluxion/drivers/containers.hpp"
#include "lanes/kernels.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class C, class T>
concept ContiguousOf =
    Point<C> && std::same_as<Element<C>, T> && std::contiguous_iterator<decltype(first_of(std::declval<const C&>()))>;

#if FLUXION_SIMD
// Each 16 bytes of a register are loaded from one row, and a small square is then turned over within them.
template <class L> struct Transposer {
  using T = Scalar<L>;
  static constexpr std::size_t side = 16 / sizeof(T);

  template <std::size_t Count, class Row> FLUXION_INLINE static auto pieces(const Row& row, std::size_t lane) {
    if constexpr (Count == side) {
      Block<T, side> piece;
      std::memcpy(&piece, row(lane), sizeof piece);
      return piece;
    } else {
      const auto low = pieces<Count / 2>(row, lane);
      const auto high = pieces<Count / 2>(row, lane + Count / 2);
      return [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/) FLUXION_INLINE_LAMBDA {
        return Block<T, Count>{__builtin_shufflevector(low.values, high.values, I...)};
      }(std::make_index_sequence<Count>{});
    }
  }

  // Within each 16 bytes, the first or second halves of a and b, interleaved.
  template <std::size_t Half, class B> FLUXION_INLINE static B zip(const B& a, const B& b) {
    return [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/) FLUXION_INLINE_LAMBDA {
      return B{__builtin_shufflevector(a.values, b.values,
                                       (I / side * side + Half * side / 2 + I % side / 2 + I % 2 * L::width)...)};
    }(std::make_index_sequence<L::width>{});
  }

  // row(lane) points to `side` entries of that lane's point.
  template <class Row> FLUXION_INLINE static void square(L* to, const Row& row) {
    const auto put = [&](std::size_t entry, const auto& block)
                         FLUXION_INLINE_LAMBDA { to[entry * block_registers<L>].batch.data = block.values; };
    const auto a = pieces<L::width>(row, 0);
    const auto b = pieces<L::width>(row, 1);
    if constexpr (side == 2) {
      put(0, zip<0>(a, b));
      put(1, zip<1>(a, b));
    } else {
      const auto c = pieces<L::width>(row, 2);
      const auto d = pieces<L::width>(row, 3);
      put(0, zip<0>(zip<0>(a, c), zip<0>(b, d)));
      put(1, zip<1>(zip<0>(a, c), zip<0>(b, d)));
      put(2, zip<0>(zip<1>(a, c), zip<1>(b, d)));
      put(3, zip<1>(zip<1>(a, c), zip<1>(b, d)));
    }
  }
};
#endif

// Entry j of rows[point(0)], rows[point(1)], and so on.
template <class L, class Rows, class PointAt>
FLUXION_INLINE void gather_entry(L* to, std::size_t j, const Rows& rows, const PointAt& point) {
  for (std::size_t r = 0; r < block_registers<L>; ++r) {
    to[j * block_registers<L> + r] = L::gather(
        [&](std::size_t lane) { return static_cast<Scalar<L>>(entry_of(rows[point(r * L::width + lane)], j)); });
  }
}

// The first `size` entries of the rows from `first` on. Those from `later` on are fetched meanwhile.
template <class L, class Rows>
[[gnu::flatten]] inline void transpose(L* to, std::size_t size, const Rows& rows, std::size_t first,
                                       [[maybe_unused]] std::size_t later) {
  std::size_t done = 0;
#if FLUXION_SIMD
  constexpr std::size_t side = Transposer<L>::side;
  if constexpr (std::is_reference_v<decltype(rows[0])> &&
                ContiguousOf<std::remove_cvref_t<decltype(rows[0])>, Scalar<L>>) {
    done = size / side * side;
    for (std::size_t r = 0; done > 0 && r < block_registers<L>; ++r) {
      const auto starts = [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/) {
        return std::array{&at(rows[first + r * L::width + I], 0)...};
      }(std::make_index_sequence<L::width>{});
      for (std::size_t lane = 0; lane < L::width; ++lane) {
        for (std::size_t j = 0; j < size; j += 64 / sizeof(Scalar<L>))
          FLUXION_PREFETCH(&at(rows[later + r * L::width + lane], j));
      }
      for (std::size_t j = 0; j < done; j += side)
        Transposer<L>::square(to + j * block_registers<L> + r, [&](std::size_t lane) { return starts[lane] + j; });
    }
  }
#endif
  for (std::size_t j = done; j < size; ++j) gather_entry(to, j, rows, [&](std::size_t lane) { return first + lane; });
}

}  // namespace fluxion::FLUXION_DETAIL
