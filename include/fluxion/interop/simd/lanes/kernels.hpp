// The operations of a batch, other than sums, products and selections, each on a block of points.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "lanes_algebra.hpp"

namespace fluxion::FLUXION_DETAIL {

// One number of a block of points fills this many registers, which share the cost of each instruction.
template <class L> inline constexpr std::size_t block_registers = std::min<std::size_t>(8, 64 / L::width);
template <class L> inline constexpr std::size_t block_size = block_registers<L> * L::width;

inline constexpr std::size_t most_operands = 4;

template <class L> struct KernelCall {
  std::array<const L*, most_operands> operands;
  std::array<std::size_t, most_operands> steps;  // 0 for a constant, which has one register.
  L *result, *second_result;
  std::uint32_t rule;

  // Calls f(r, operands...) for each register r.
  template <std::size_t Arity, class F> FLUXION_INLINE void each_register(const F& f) const {
    [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/) FLUXION_INLINE_LAMBDA {
      std::array<const L*, Arity> at{operands[I]...};
      const std::array<std::size_t, Arity> step{steps[I]...};
      for (std::size_t r = 0; r < block_registers<L>; ++r, ((at[I] += step[I]), ...)) f(r, L(*at[I])...);
    }(std::make_index_sequence<Arity>{});
  }

  template <std::size_t Arity, class F> FLUXION_INLINE void map(const F& f) const {
    each_register<Arity>([&f, to = result](std::size_t r, const auto&... x) FLUXION_INLINE_LAMBDA { to[r] = f(x...); });
  }
};

template <class L> struct Kernel {
  void (*run)(const KernelCall<L>&);
  std::uint32_t rule = 0;       // The rule's own bytes.
  bool is_approximate = false;  // Whether its last bits may differ from the scalar function's.
  void (*run_with_margin)(const KernelCall<L>&) = nullptr;  // Of a comparison.

  friend bool operator==(const Kernel&, const Kernel&) = default;
};

// A kernel outlives the call that made it, so its rule must be too small to hold a pointer.
template <class R>
concept FitsKernel = std::is_trivially_copyable_v<R> && sizeof(R) <= sizeof(std::uint32_t);

template <class R> inline constexpr bool is_built_in = rules::InTable<R> || std::same_as<R, rules::Sign>;
template <class R, std::size_t I, std::size_t Arity>
inline constexpr bool is_built_in<SlopeRule<R, I, Arity>> = is_built_in<R>;

// A built-in slope is written in other functions, and so works on lanes as it stands.
template <class R, std::size_t I, std::size_t Arity, class... Args>
  requires is_built_in<R>
FLUXION_INLINE auto vector_form(const SlopeRule<R, I, Arity>& rule, const Args&... args) {
  return rule.value(args...);
}

template <class L, class R, std::size_t Arity> [[gnu::flatten]] void apply_rule(const KernelCall<L>& call) {
  std::array<char, sizeof(R)> bytes;
  std::memcpy(bytes.data(), &call.rule, sizeof(R));
  const auto rule = std::bit_cast<R>(bytes);
  call.template map<Arity>([&](const auto&... x) { return chain(rule, x...); });
}

template <class L, std::size_t Arity, FitsKernel R> Kernel<L> kernel_for(const R& rule) {
  using namespace rules;
  Kernel<L> kernel{apply_rule<L, R, Arity>};
  kernel.is_approximate = InTable<R> && !OneOf<R, Sqrt, Abs> && !std::derived_from<R, rules::Step>;
  if constexpr (!std::is_empty_v<R>) std::memcpy(&kernel.rule, &rule, sizeof rule);
  return kernel;
}

template <class L> [[gnu::flatten]] void sine_and_cosine(const KernelCall<L>& call) {
  call.template each_register<1>([sines = call.result, cosines = call.second_result](std::size_t r, const auto& x) {
    const auto [sine, cosine] = vector_sincos(x);
    sines[r] = sine;
    cosines[r] = cosine;
  });
}

template <class L> [[gnu::flatten]] void quotient(const KernelCall<L>& call) {
  call.template map<2>([](const auto& a, const auto& b) { return a / b; });
}

// A condition has the value 0 or 1.
template <class L, class Question, std::size_t Arity> [[gnu::flatten]] void answer(const KernelCall<L>& call) {
  call.template map<Arity>([](const auto&... x) { return choose(condition<Question>(x...), 1, 0); });
}

// 1 where the comparison has the outcome in `rule`, by more than the errors of vector functions could change.
template <class L, class Question> [[gnu::flatten]] void answer_with_margin(const KernelCall<L>& call) {
  call.template map<2>([wanted = call.rule != 0](const auto& a, const auto& b) {
    constexpr auto margin = 64 * std::numeric_limits<Scalar<L>>::epsilon();
    const auto holds = condition<Question>(a, b);
    return choose(both(wanted ? holds : !holds, abs(a - b) > margin * abs(a)), 1, 0);
  });
}

}  // namespace fluxion::FLUXION_DETAIL
