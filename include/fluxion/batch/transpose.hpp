// From a container for each point to a row of points for each entry.
#pragma once

#include <cstring>

#include "fluxion/backends/frame.hpp"
#include "fluxion/backends/instruction_set.hpp"
#include "fluxion/drivers/containers.hpp"

namespace fluxion::FLUXION_DETAIL {

// The first `size` entries of rows[point(0)], rows[point(1)], and so on.
template <class T, class Rows, class PointAt>
FLUXION_CONDUIT void gather_entries(T* to, std::size_t size, const Rows& rows, const PointAt& point) {
  for (std::size_t lane = 0; lane < run_length; ++lane) {
    const auto& row = rows[point(lane)];
    for (std::size_t j = 0; j < size; ++j) to[j * run_length + lane] = static_cast<T>(entry_of(row, j));
  }
}

#if FLUXION_SIMD

// Each 16 bytes of a register are loaded from one point, and a small square is then turned over within them. No vector
// is passed by value, since the width may be more than the file is compiled for.
template <class T, std::size_t Bytes> class Transposer {
 public:
  static constexpr std::size_t side = 16 / sizeof(T);

  // A run reads in bursts, which the hardware does not foresee. So the points from `later` on are fetched meanwhile.
  template <class Rows>
  FLUXION_CONDUIT static void run(T* to, std::size_t size, const Rows& rows, std::size_t first, std::size_t later) {
    for (std::size_t lane = 0; lane < run_length; lane += width) {
      [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/) FLUXION_CONDUIT_LAMBDA {
        const std::array starts{&at(rows[first + lane + I], 0)...};
        for (std::size_t j = 0; j < size; j += 64 / sizeof(T)) (FLUXION_PREFETCH(&at(rows[later + lane + I], j)), ...);
        for (std::size_t next = 0; next < size; next += side) {
          const std::size_t j = std::min(next, size - side);  // The last square may overlap the one before.
          square(to + j * run_length + lane, starts, j);
        }
      }(std::make_index_sequence<width>{});
    }
  }

 private:
  static constexpr std::size_t width = Bytes / sizeof(T);
  template <std::size_t Count> struct Lanes {
    using Values [[gnu::vector_size(Count * sizeof(T))]] = T;
    Values values;
  };
  using V = Lanes<width>;

  template <std::size_t Count, class Starts>
  FLUXION_CONDUIT static void load(Lanes<Count>& to, const Starts& starts, std::size_t lane, std::size_t j) {
    if constexpr (Count == side) {
      std::memcpy(&to, starts[lane] + j, sizeof to);
    } else {
      Lanes<Count / 2> low;
      Lanes<Count / 2> high;
      load(low, starts, lane, j);
      load(high, starts, lane + Count / 2, j);
      [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/) FLUXION_CONDUIT_LAMBDA {
        to.values = __builtin_shufflevector(low.values, high.values, I...);
      }(std::make_index_sequence<Count>{});
    }
  }

  // Within each 16 bytes, interleaves the first halves of a and b into a, and the second halves into b.
  FLUXION_CONDUIT static void zip(V& a, V& b) {
    [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/) FLUXION_CONDUIT_LAMBDA {
      const auto low = __builtin_shufflevector(a.values, b.values, (I / side * side + I % side / 2 + I % 2 * width)...);
      b.values =
          __builtin_shufflevector(a.values, b.values, (I / side * side + side / 2 + I % side / 2 + I % 2 * width)...);
      a.values = low;
    }(std::make_index_sequence<width>{});
  }

  template <class Starts> FLUXION_CONDUIT static void square(T* to, const Starts& starts, std::size_t j) {
    const auto put = [&](std::size_t entry, const V& v)
                         FLUXION_CONDUIT_LAMBDA { std::memcpy(to + entry * run_length, &v.values, Bytes); };
    V a;
    V b;
    load(a, starts, 0, j);
    load(b, starts, 1, j);
    if constexpr (side == 4) {
      V c;
      V d;
      load(c, starts, 2, j);
      load(d, starts, 3, j);
      zip(a, c), zip(b, d), zip(c, d);
      put(2, c), put(3, d);
    }
    zip(a, b);
    put(0, a), put(1, b);
  }
};

#if FLUXION_X86
template <class Work> [[gnu::target("avx2")]] void with_avx2(const Work& work) { work(); }
template <class Work> [[gnu::target("avx512f")]] void with_avx512(const Work& work) { work(); }
#endif

#endif

// The first `size` entries of the run of rows from `first` on, in vectors of that many bytes.
template <class T, class Rows>
void transpose(T* to, std::size_t size, const Rows& rows, std::size_t first, [[maybe_unused]] std::size_t later,
               [[maybe_unused]] std::size_t bytes) {
  using Row = std::remove_cvref_t<decltype(rows[0])>;
  const auto known_size = [size] { return Kind<Row>::extent == dynamic ? size : Kind<Row>::extent; };
#if FLUXION_SIMD
  if constexpr (std::is_reference_v<decltype(rows[0])> && ContiguousOf<Row, T> && Kind<Row>::extent >= 16 / sizeof(T)) {
    if (known_size() >= 16 / sizeof(T)) {
#if FLUXION_X86
      if (bytes == 64)
        return with_avx512(
            [&]() FLUXION_CONDUIT_LAMBDA { Transposer<T, 64>::run(to, known_size(), rows, first, later); });
      if (bytes == 32)
        return with_avx2([&]()
                             FLUXION_CONDUIT_LAMBDA { Transposer<T, 32>::run(to, known_size(), rows, first, later); });
#endif
      return Transposer<T, 16>::run(to, known_size(), rows, first, later);
    }
  }
#endif
  gather_entries(to, known_size(), rows, [first](std::size_t lane) { return first + lane; });
}

}  // namespace fluxion::FLUXION_DETAIL
