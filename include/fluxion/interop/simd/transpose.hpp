// From a container for each point to a block of registers for each entry.
#pragma once

#include "fluxion/drivers/containers.hpp"
#include "kernels.hpp"

namespace fluxion::detail {

template <class C> FLUXION_CONDUIT decltype(auto) entry_of(const C& numbers, [[maybe_unused]] std::size_t i) {
  if constexpr (Real<C>) {
    return (numbers);
  } else {
    return at(numbers, i);
  }
}

template <class C, class T>
concept ContiguousOf =
    Point<C> && std::same_as<Element<C>, T> && std::contiguous_iterator<decltype(first_of(std::declval<const C&>()))>;

// Each 16 bytes of a register are loaded from one row, and a small square is then turned over within them.
template <class L> struct Transposer {
  using T = Scalar<L>;
  static constexpr std::size_t side = 16 / sizeof(T);

  template <std::size_t Count, class Row> FLUXION_INLINE static auto pieces(const Row& row, std::size_t lane) {
    if constexpr (Count == side) {
      Block<T, side> piece;
      __builtin_memcpy(&piece, row(lane), sizeof piece);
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

// The first `size` entries of rows[index(0)], rows[index(1)], and so on.
template <std::size_t Extent, class L, class Rows, class Index>
[[gnu::flatten]] void transpose(L* to, std::size_t size, const Rows& rows, const Index& index) {
  using T = typename L::Primal;
  constexpr std::size_t registers = block_registers<L>;
  constexpr std::size_t side = Transposer<L>::side;
  const std::size_t count = Extent == dynamic ? size : Extent;
  for (std::size_t r = 0; r < registers; ++r) {
    const auto row = [&](std::size_t lane) -> decltype(auto) { return rows[index(r * L::width + lane)]; };
    std::size_t j = 0;
    if constexpr (std::is_reference_v<decltype(row(0))> && ContiguousOf<std::remove_cvref_t<decltype(row(0))>, T>) {
      for (; j + side <= count; j += side)
        Transposer<L>::square(to + j * registers + r, [&](std::size_t lane) { return &at(row(lane), j); });
    }
    for (; j < count; ++j)
      to[j * registers + r] = L::gather([&](std::size_t lane) { return static_cast<T>(entry_of(row(lane), j)); });
  }
}

}  // namespace fluxion::detail
