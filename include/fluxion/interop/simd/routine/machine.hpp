// Runs a routine on a block of points.
#pragma once

#include "fluxion/drivers/kept.hpp"
#include "fluxion/interop/simd/layout.hpp"
#include "routine.hpp"

// A case for each Form. Only a switch keeps the accumulator in registers from one instruction to the next.
#define FLUXION_CASE(form)               \
  case Instruction::arithmetic + (form): \
    step<(form)>(*now, memory, held);    \
    break;
#define FLUXION_4_CASES(n) FLUXION_CASE(n) FLUXION_CASE((n) + 1) FLUXION_CASE((n) + 2) FLUXION_CASE((n) + 3)
#define FLUXION_16_CASES(n) \
  FLUXION_4_CASES(n) FLUXION_4_CASES((n) + 4) FLUXION_4_CASES((n) + 8) FLUXION_4_CASES((n) + 12)
#define FLUXION_64_CASES(n) \
  FLUXION_16_CASES(n) FLUXION_16_CASES((n) + 16) FLUXION_16_CASES((n) + 32) FLUXION_16_CASES((n) + 48)

namespace fluxion::FLUXION_DETAIL {

template <class L> class Machine {
  using T = Scalar<L>;
  using Batch = typename L::Batch;
  static constexpr std::size_t registers = block_registers<L>;

  struct Memory {
    Roomy<L> numbers;
    Roomy<T> results;
  };

 public:
  // The circuit has the constants and the kernels.
  explicit Machine(const Circuit<L>& circuit) : circuit_(&circuit) {}

  void load(const Routine& routine) {
    routine_ = &routine;
    auto& numbers = memory_->numbers;
    numbers.resize(std::max(numbers.size(), routine.uniforms.size() + routine.slots * registers));
    L* to = numbers.data();
    for (const auto& [op, a, b] : routine.uniforms) {
      using enum Gate::Op;
      if (op == constant) *to++ = circuit_->constants[a];
      if (op == add) *to++ = numbers[a] + numbers[b];
      if (op == subtract) *to++ = numbers[a] - numbers[b];
      if (op == multiply) *to++ = numbers[a] * numbers[b];
    }
  }

  // To be filled before each run: the registers of input 0, then those of input 1, and so on.
  [[nodiscard]] L* inputs() { return memory_->numbers.data() + routine_->uniforms.size(); }

  // For a block whose results cannot go straight to their place.
  [[nodiscard]] Destination<T> scratch(std::size_t outputs, std::size_t directions) {
    auto& results = memory_->results;
    const std::size_t row = (1 + directions) * block_size<L>;
    results.resize(std::max(results.size(), outputs * row));
    return {results.data(), row, {results.data() + block_size<L>, row, block_size<L>}};
  }

  // Returns true only if every result is finite. The slopes of a later block, `ahead` of these, are fetched meanwhile.
  [[gnu::noinline, gnu::flatten]] bool run(const Destination<T>& to, std::size_t ahead = 0) {
    L* const memory = memory_->numbers.data();
    Accumulator held;
    clear(held);
    Batch total(T(0));
    for (const Instruction* now = routine_->instructions.data();; ++now) {
      switch (now->code) {
        FLUXION_64_CASES(0)
        FLUXION_64_CASES(64)
        FLUXION_64_CASES(128)
        FLUXION_64_CASES(192)
        case Instruction::put:
          total += put(held, to.at(now->x, now->y), now->y == 0 ? 0 : ahead);
          continue;
        case Instruction::call:
          call(now++, memory);
          clear(held);  // So that it need not be saved.
          continue;
        case Instruction::stop:
          return std::ranges::all_of(L(total).array(), finite_bits<T>);
        default:
          FLUXION_UNREACHABLE();
      }
      if (now->to != 0) {
        L* const slot = at(memory, now->to);
        FLUXION_UNROLL
        for (std::size_t r = 0; r < registers; ++r) slot[r].batch = held.of[r];
      }
    }
  }

 private:
  struct Accumulator {
    Batch of[registers];  // NOLINT(*-avoid-c-arrays)
  };

  FLUXION_INLINE static void clear(Accumulator& held) {
    FLUXION_UNROLL
    for (std::size_t r = 0; r < registers; ++r) held.of[r] = T(0);
  }

  FLUXION_INLINE static L* at(L* memory, std::uint32_t place) {
    return reinterpret_cast<L*>(reinterpret_cast<char*>(memory) + place);  // NOLINT(*-reinterpret-cast)
  }

  template <Source From> FLUXION_INLINE static auto read(const L* place, const Accumulator& held, std::size_t r) {
    return From == Source::accumulator ? held.of[r].data : place[From == Source::slot ? r : 0].batch.data;
  }

  template <unsigned Index> FLUXION_INLINE static void step(const Instruction& now, L* memory, Accumulator& held) {
    constexpr Form form = Form::at(Index);
    if constexpr (form.occurs()) {
      const L* const xs = at(memory, now.x);
      const L* const ys = at(memory, now.y);
      const L* const zs = at(memory, now.z);
      FLUXION_UNROLL
      for (std::size_t r = 0; r < registers; ++r) {
        FLUXION_FUSE
        const auto x = read<form.x>(xs, held, r);
        const auto y = read<form.y>(ys, held, r);
        const auto z = read<form.z>(zs, held, r);
        const auto product = form.y == Source::none ? x : x * y;
        if constexpr (form.join == Join::sum) held.of[r] = form.z == Source::none ? product : product + z;
        if constexpr (form.join == Join::minus_term) held.of[r] = product - z;
        if constexpr (form.join == Join::minus_product) held.of[r] = z - product;
        if constexpr (form.join == Join::select) held.of[r] = y == 0 ? z : x;
      }
    } else {
      FLUXION_UNREACHABLE();
    }
  }

  // Returns a sum, which is finite only if each term is.
  FLUXION_INLINE static Batch put(const Accumulator& held, T* to, std::size_t ahead) {
    Batch sum = held.of[0];
    FLUXION_UNROLL
    for (std::size_t r = 0; r < registers; ++r) {
      held.of[r].store_unaligned(to + r * L::width);
      if (r * sizeof(L) % 64 == 0) FLUXION_PREFETCH(to + r * L::width + ahead);
      if (r > 0) sum += held.of[r];
    }
    return sum;
  }

  FLUXION_INLINE void call(const Instruction* now, L* memory) const {
    const Kernel<L>& kernel = circuit_->kernels[now->x];
    const std::size_t first_slot = routine_->uniforms.size() * sizeof(L);
    const auto stride = [&](std::uint32_t place) -> std::size_t { return place < first_slot ? 0 : 1; };
    const Instruction& in = now[1];
    kernel.run({{at(memory, in.to), at(memory, in.x), at(memory, in.y), at(memory, in.z)},
                {stride(in.to), stride(in.x), stride(in.y), stride(in.z)},
                at(memory, now->to),
                at(memory, now->y),
                kernel.rule});
  }

  const Circuit<L>* circuit_;
  const Routine* routine_ = nullptr;
  Kept<Memory> memory_;
};

}  // namespace fluxion::FLUXION_DETAIL
