// Sweeps over a tape. A forward sweep carries tangents from the inputs to each place. A backward sweep carries
// adjoints, an output's derivatives in each place, back to the inputs. A `V` is one double, or a `Several` of them side
// by side.
#pragma once

#include <span>
#include <tuple>

#include "fluxion/numbers/block.hpp"
#include "fluxion/numbers/tangent_tape.hpp"
#include "kept.hpp"
#include "underflow.hpp"

namespace fluxion::FLUXION_DETAIL {

template <std::size_t Count> struct alignas(64) Several {
#if FLUXION_SIMD && defined(__AVX512F__)
  static constexpr std::size_t width = 8;
#else
  static constexpr std::size_t width = FLUXION_SIMD ? register_bytes / sizeof(double) : 1;
#endif
  Block<double, width> blocks[Count / width];  // NOLINT(*-avoid-c-arrays)

  template <class At> FLUXION_CONDUIT static Several generate(const At& at) {
    return [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/)
               FLUXION_CONDUIT_LAMBDA { return Several{{at(I)...}}; }(std::make_index_sequence<Count / width>{});
  }
  FLUXION_CONDUIT friend Several operator+(const Several& a, const Several& b) {
    return generate([&](std::size_t i) FLUXION_CONDUIT_LAMBDA { return a.blocks[i] + b.blocks[i]; });
  }
  FLUXION_CONDUIT friend Several operator*(const Several& a, double factor) {
    return generate([&](std::size_t i) FLUXION_CONDUIT_LAMBDA { return a.blocks[i] * factor; });
  }
};

template <class V> inline constexpr std::size_t lane_count = sizeof(V) / sizeof(double);
template <> inline constexpr std::size_t lane_count<double> = 1;

FLUXION_CONDUIT double lane(double x, std::size_t /*i*/) { return x; }
template <std::size_t Count> FLUXION_CONDUIT double lane(const Several<Count>& x, std::size_t i) {
  return x.blocks[i / Several<Count>::width].get(i % Several<Count>::width);
}
FLUXION_CONDUIT void add_to_lane(double& x, std::size_t /*i*/, double term) { x += term; }
template <std::size_t Count> FLUXION_CONDUIT void add_to_lane(Several<Count>& x, std::size_t i, double term) {
  x.blocks[i / Several<Count>::width].set(i % Several<Count>::width, lane(x, i) + term);
}

// Block by block: GCC copies or clears a whole aggregate through memory.
FLUXION_CONDUIT void assign(double& to, double from) { to = from; }
template <std::size_t Count> FLUXION_CONDUIT void assign(Several<Count>& to, const Several<Count>& from) {
  FLUXION_UNROLL
  for (std::size_t i = 0; i < Count / Several<Count>::width; ++i) to.blocks[i].values = from.blocks[i].values;
}

// An array whose memory the thread keeps for the next call, if it is not too much. Arrays in use together differ in
// `Use`.
template <class V, int Use = 0> class Scratch {
 public:
  // The entries are unspecified.
  explicit Scratch(std::size_t count) {
    if (count > memory_->size()) *memory_ = std::vector<V>(count);
  }
  Scratch(std::size_t count, const V& value) : Scratch(count) { std::fill_n(data(), count, value); }
  ~Scratch() {
    if (memory_->size() * sizeof(V) > most_kept_bytes / 4) *memory_ = std::vector<V>();
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] V* data() const { return memory_->data(); }
  V& operator[](std::size_t i) const { return data()[i]; }

 private:
  Kept<std::vector<V>, std::integral_constant<int, Use>> memory_;
};

template <int Order> class TapeSweeps {
  using Entry = TapeEntry<Order>;

 public:
  explicit TapeSweeps(const TangentTape<Order>& tape)
      : tape_(&tape), entries_(tape.entries()), first_(tape.inputs() + 1), end_(tape.places()) {}

  [[nodiscard]] std::size_t places() const { return end_; }
  [[nodiscard]] std::size_t inputs() const { return first_ - 1; }

  template <class V> void forward(V* tangents) const {
    const Entry* entry = entries_;
    for (std::size_t k = first_; k < end_; ++k, ++entry) {
      if (entry->a() == Entry::of_matrix) [[unlikely]] {
        if (operation(*entry).first_result == k) push_forward(operation(*entry), tangents);
      } else {
        assign(tangents[k], tangents[entry->a()] * entry->d.a + tangents[entry->b()] * entry->d.b);
      }
    }
  }

  // To second order it leaves every place's adjoint. Otherwise it leaves only the inputs'.
  void backward(double* adjoints) const {
    const std::size_t first = first_;
    // Most entries have the one before as an operand. Its adjoint stays in a register, to shorten the chain of sums.
    double adjoint = adjoints[end_ - 1];
    const Entry* entry = entries_ + (end_ - first) - 1;
    // Operands are read two entries ahead, because a load may have to wait for the addresses of all earlier stores.
    std::uint64_t operands = entry->operands;
    std::uint64_t ahead = entry[-1].operands;
    for (std::size_t k = end_ - 1; k >= first; --k, --entry) {
      const std::size_t a = static_cast<Place>(operands);
      const std::size_t b = operands >> 32U;
      operands = ahead;
      ahead = entry[-2].operands;
      const Partials<1> d{entry->d.a, entry->d.b};
      if constexpr (Order == 2) adjoints[k] = adjoint;
      if (a == k - 1) {
        adjoints[b] += adjoint * d.b;
        adjoint = adjoints[k - 1] + adjoint * d.a;
      } else if (a == Entry::of_matrix) [[unlikely]] {
        const MatrixOperation& whole = operation(*entry);
        adjoints[k] = adjoint;
        pull_back(whole, adjoints);
        entry -= k - whole.first_result;
        k = whole.first_result;
        adjoint = adjoints[k - 1];
        operands = entry[-1].operands;
        ahead = entry[-2].operands;
      } else if (b == k - 1) {
        adjoints[a] += adjoint * d.a;
        adjoint = adjoints[k - 1] + adjoint * d.b;
      } else {
        adjoints[a] += adjoint * d.a;
        adjoints[b] += adjoint * d.b;
        adjoint = adjoints[k - 1];
      }
    }
    adjoints[first - 1] = adjoint;
  }

  // A backward sweep over the places that are marked in `pending`, and those that they rest on. It calls
  // reached(input, adjoint) for each input among those, leaves all zero, and returns how many places there were.
  template <class V, class Reached>
  std::size_t backward_from(std::uint64_t* pending, V* adjoints, const Reached& reached) const {
    const auto mark = [pending](Place place) { pending[place / 64] |= std::uint64_t{1} << place % 64; };
    std::size_t visited = 0;
    for (std::size_t word = end_ / 64 + 1; word-- > 0;) {
      for (; pending[word] != 0; ++visited) {
        const auto bit = static_cast<std::size_t>(63 - std::countl_zero(pending[word]));
        const std::size_t k = word * 64 + bit;
        pending[word] ^= std::uint64_t{1} << bit;
        if (k < first_) {
          if (k > 0) reached(k - 1, adjoints[k]);
        } else if (const Entry& entry = entries_[k - first_]; entry.a() == Entry::of_matrix) [[unlikely]] {
          const MatrixOperation& whole = operation(entry);
          pull_back(whole, adjoints);
          std::ranges::for_each(whole.operands, mark);
          std::fill_n(adjoints + whole.first_result, whole.results, V{});
          for (std::size_t j = whole.first_result; j < k; ++j) pending[j / 64] &= ~(std::uint64_t{1} << j % 64);
          visited += whole.operands.size();
        } else {
          assign(adjoints[entry.a()], adjoints[entry.a()] + adjoints[k] * entry.d.a);
          assign(adjoints[entry.b()], adjoints[entry.b()] + adjoints[k] * entry.d.b);
          mark(entry.a());
          mark(entry.b());
        }
        assign(adjoints[k], V{});
      }
    }
    return visited;
  }

  // The derivative of a backward sweep along the tangents. `changes` starts as zeros, and ends as the Hessian times the
  // tangents at the inputs, with zeros again at the entries.
  template <class V> void backward_along(const double* adjoints, const V* tangents, V* changes) const {
    for (std::size_t k = end_; k-- > first_;) {
      const Entry& entry = entries_[k - first_];
      const auto [a, b, d] = std::tuple(entry.a(), entry.b(), entry.d);
      if (a == Entry::of_matrix) [[unlikely]] {
        const MatrixOperation& whole = operation(entry);
        pull_back(whole, changes);
        add_curvature(whole, adjoints, tangents, changes);
        std::fill_n(changes + whole.first_result, whole.results, V{});
        k = whole.first_result;
        continue;
      }
      V to_a = changes[k] * d.a;
      V to_b = changes[k] * d.b;
      assign(changes[k], V{});
      if ((std::bit_cast<std::uint64_t>(d.aa) | std::bit_cast<std::uint64_t>(d.ab) | std::bit_cast<std::uint64_t>(d.bb))
              << 1U !=
          0) {
        const double ab = adjoints[k] * d.ab;
        assign(to_a, to_a + (tangents[a] * (adjoints[k] * d.aa) + tangents[b] * ab));
        assign(to_b, to_b + (tangents[b] * (adjoints[k] * d.bb) + tangents[a] * ab));
      }
      assign(changes[a], changes[a] + to_a);
      assign(changes[b], changes[b] + to_b);
    }
  }

  // Cuts out the entries that the output does not rest on, where a zero adjoint could meet an infinite partial. To
  // first order it also cuts each link whose partial is zero, since a zero tangent stays zero.
  void prune(Place output) const {
    const Scratch<char> needed(end_, 0);
    needed[output] = 1;
    for (std::size_t k = end_; k-- > first_;) {
      Entry& entry = entries_[k - first_];
      if (entry.a() == Entry::of_matrix) {
        const MatrixOperation& whole = operation(entry);
        k = whole.first_result;
        if (std::count(&needed[k], &needed[k] + whole.results, 1) == 0) continue;
        for (const Place operand : whole.operands) needed[operand] = 1;
      } else if (needed[k] == 0) {
        entry = {};
      } else {
        needed[entry.a()] = needed[entry.b()] = 1;
        if (Order == 1 && entry.d.a == 0) entry.operands = std::uint64_t{entry.b()} << 32U;
        if (Order == 1 && entry.d.b == 0) entry.operands = entry.a();
      }
    }
  }

  // Whether an underflow may have lost what forward mode keeps. A partial or an adjoint is a ratio of two tangents. So
  // it can be out of range while both are in it only if one is huge, or is large and the other is about to be
  // magnified.
  [[nodiscard]] bool could_lose_to_underflow() const {
    const Scratch<double, 1> first(end_, 0);
    const Scratch<double, 2> second(Order == 2 ? end_ : 0, 0);
    for (std::size_t j = 1; j < first_; ++j) first[j] = generic_weight(j);
    forward(first.data());
    double largest = 0;
    for (std::size_t k = first_; k < end_; ++k) {
      largest = std::max(largest, std::abs(first[k]));
      if constexpr (Order == 2) {
        const Entry& entry = entries_[k - first_];
        const auto [a, b, d] = std::tuple(entry.a(), entry.b(), entry.d);
        if (a == Entry::of_matrix) continue;
        second[k] = d.a * second[a] + d.b * second[b] + d.aa * first[a] * first[a] + 2 * d.ab * first[a] * first[b] +
                    d.bb * first[b] * first[b];
        largest = std::max({largest, first[k] * first[k], std::abs(second[k])});
      }
    }
    return largest > (tape_->has_steep_slope ? 0x1p10 : 0x1p100);
  }

 private:
  [[nodiscard]] const MatrixOperation& operation(const Entry& entry) const { return tape_->operation(entry.b()); }

  // A matrix operation works on plain arrays, one lane at a time.
  template <class V>
  static void gather_operands(const MatrixOperation& whole, const V* from, std::size_t i, double* to) {
    for (const Place operand : whole.operands) *to++ = lane(from[operand], i);
  }
  template <class V>
  static void add_to_operands(const MatrixOperation& whole, const double* from, std::size_t i, V* to) {
    for (const Place operand : whole.operands) add_to_lane(to[operand], i, *from++);
  }

  struct Arrays {
    Scratch<double, 3> memory;
    double *operands = memory.data(), *more_operands, *results;

    explicit Arrays(const MatrixOperation& whole)
        : memory(2 * whole.operands.size() + whole.results),
          more_operands(operands + whole.operands.size()),
          results(more_operands + whole.operands.size()) {}
  };

  template <class V> [[gnu::noinline]] static void push_forward(const MatrixOperation& whole, V* tangents) {
    const Arrays arrays(whole);
    std::fill_n(tangents + whole.first_result, whole.results, V{});
    for (std::size_t i = 0; i < lane_count<V>; ++i) {
      gather_operands(whole, tangents, i, arrays.operands);
      whole.push_forward(arrays.operands, arrays.results);
      for (std::size_t k = 0; k < whole.results; ++k)
        add_to_lane(tangents[whole.first_result + k], i, arrays.results[k]);
    }
  }

  template <class V> [[gnu::noinline]] static void pull_back(const MatrixOperation& whole, V* adjoints) {
    const Arrays arrays(whole);
    for (std::size_t i = 0; i < lane_count<V>; ++i) {
      for (std::size_t k = 0; k < whole.results; ++k) arrays.results[k] = lane(adjoints[whole.first_result + k], i);
      whole.pull_back(arrays.results, arrays.operands);
      add_to_operands(whole, arrays.operands, i, adjoints);
    }
  }

  template <class V>
  [[gnu::noinline]] static void add_curvature(const MatrixOperation& whole, const double* adjoints, const V* tangents,
                                              V* changes) {
    const Arrays arrays(whole);
    for (std::size_t i = 0; i < lane_count<V>; ++i) {
      gather_operands(whole, tangents, i, arrays.operands);
      if (!whole.curvature(adjoints + whole.first_result, arrays.operands, arrays.more_operands)) return;
      add_to_operands(whole, arrays.more_operands, i, changes);
    }
  }

  const TangentTape<Order>* tape_;
  Entry* entries_;
  std::size_t first_, end_;
};

}  // namespace fluxion::FLUXION_DETAIL
