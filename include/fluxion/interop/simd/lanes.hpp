// One plain number at each of several points. Where code needs a single answer from lanes that disagree, it follows
// some of them, and the others drop out to be run again.
#pragma once

#include <array>
#include <bit>
#include <xsimd/xsimd.hpp>

#include "fluxion/numbers/block.hpp"
#include "fluxion/numbers/errors.hpp"
#include "fluxion/rules/choose.hpp"

namespace fluxion {
namespace detail {

// As bits, the lanes of this thread's pass that still follow it, and those that left wanting a condition to be true.
struct Following {
  unsigned active = 0;
  unsigned wanted_true = 0;

  static Following& now() {
    thread_local Following following;
    return following;
  }

  // Follows the majority.
  [[gnu::noinline]] static bool decide(unsigned condition) {
    auto& [active, wanted_true] = now();
    if (active == 0) fail<std::logic_error>("a batch's numbers were used on another thread");
    const bool taken = 2 * std::popcount(active & condition) >= std::popcount(active);
    if (!taken) wanted_true |= active & condition;
    active &= taken ? condition : ~condition;
    return taken;
  }
};

// An instruction set, in a form that keeps xsimd's functions out of argument-dependent lookup on our numbers.
template <class Instructions> struct Hidden {
  struct Arch {
    using type = Instructions;
  };
};

// The registers that hold one number's lanes. Several narrow ones share the cost of each decision.
template <class Register, std::size_t Count> struct Registers {
  static constexpr std::size_t count = Count;
  Register of[Count];  // NOLINT(*-avoid-c-arrays)

  template <class F, class... Inputs> FLUXION_INLINE static Registers map(const F& f, const Inputs&... inputs) {
    return [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/) FLUXION_INLINE_LAMBDA {
      const auto at = [&]([[maybe_unused]] std::size_t i) FLUXION_INLINE_LAMBDA { return f(inputs.of[i]...); };
      return Registers{{at(I)...}};
    }(std::make_index_sequence<Count>{});
  }
};

template <class T, class Arch>
inline constexpr std::size_t register_count = sizeof(xsimd::batch<T, typename Arch::type>) < 64 ? 2 : 1;

}  // namespace detail

/// A condition at each lane.
template <class T, class Arch>
struct LaneMask : detail::Registers<xsimd::batch_bool<T, typename Arch::type>, detail::register_count<T, Arch>> {
  using Base = typename LaneMask::Registers;
  using Batch = xsimd::batch<T, typename Arch::type>;

  [[nodiscard]] FLUXION_INLINE bool all() const {
    auto every = this->of[0];
    for (std::size_t i = 1; i < Base::count; ++i) every = every & this->of[i];
    return xsimd::all(every);
  }
  [[nodiscard]] FLUXION_INLINE bool any() const {
    auto some = this->of[0];
    for (std::size_t i = 1; i < Base::count; ++i) some = some | this->of[i];
    return xsimd::any(some);
  }

  [[nodiscard]] FLUXION_INLINE unsigned bits() const {
    unsigned result = 0;
    for (std::size_t i = 0; i < Base::count; ++i) {
#if XSIMD_VERSION_MAJOR >= 9
      result |= static_cast<unsigned>(this->of[i].mask()) << i * Batch::size;
#else
      static constexpr std::array<T, 16> powers{1,   2,   4,    8,    16,   32,   64,    128,
                                                256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
      const T sum = xsimd::hadd(xsimd::select(this->of[i], Batch::load_unaligned(powers.data()), Batch(T(0))));
      result |= static_cast<unsigned>(sum) << i * Batch::size;
#endif
    }
    return result;
  }

  FLUXION_INLINE operator bool() const {  // NOLINT(*-explicit-*): it stands for a bool.
    return all() || (any() && detail::Following::decide(bits()));
  }

  FLUXION_INLINE LaneMask operator!() const {
    return {Base::map([](auto a) FLUXION_INLINE_LAMBDA { return !a; }, *this)};
  }
  FLUXION_INLINE friend LaneMask both(const LaneMask& a, const LaneMask& b) {
    return {Base::map([](auto x, auto y) FLUXION_INLINE_LAMBDA { return x & y; }, a, b)};
  }
  FLUXION_INLINE friend LaneMask either(const LaneMask& a, const LaneMask& b) {
    return {Base::map([](auto x, auto y) FLUXION_INLINE_LAMBDA { return x | y; }, a, b)};
  }
};

// Only the batch drivers make these. N is unused: every number type has the same template parameters.
template <class T, std::size_t N, class Arch> class Lanes;

template <class T, std::size_t N, class Arch> inline constexpr bool detail::is_number<Lanes<T, N, Arch>> = true;
template <class T, std::size_t N, class Arch> inline constexpr bool detail::in_registers<Lanes<T, N, Arch>> = true;

template <class T, std::size_t N, class Arch> class Lanes {
 public:
  using Primal = T;
  using Batch = xsimd::batch<T, typename Arch::type>;
  using Mask = LaneMask<T, Arch>;
  using Register = detail::Block<T, Batch::size>;  // Unlike xsimd's, its operators are sure to be inlined early.
  using Registers = detail::Registers<Register, detail::register_count<T, Arch>>;
  static constexpr std::size_t width = Batch::size * detail::register_count<T, Arch>;
  using Array = std::array<T, width>;

  alignas(sizeof(Batch)) Registers registers;

  Lanes() = default;
  FLUXION_INLINE explicit Lanes(const Registers& from) : registers(from) {}

  template <detail::ConvertsTo<T> U>
  FLUXION_INLINE Lanes(const U& value)  // NOLINT(*-explicit-*): as Dual.
      : registers(Registers::map(
            [&]() FLUXION_INLINE_LAMBDA { return Register{static_cast<T>(value) - Register::zero().values}; })) {}

  FLUXION_INLINE static Batch to_batch(const Register& r) { return typename Batch::register_type(r.values); }
  FLUXION_INLINE static Register from_batch(const Batch& b) { return {b.data}; }

  template <class F, class... Inputs> FLUXION_INLINE static Lanes map(const F& f, const Inputs&... inputs) {
    return Lanes(Registers::map(f, inputs.registers...));
  }

  // f on each register as a batch of xsimd.
  template <class F, class... Inputs> FLUXION_INLINE static Lanes map_batches(const F& f, const Inputs&... inputs) {
    return map([&](const auto&... r) FLUXION_INLINE_LAMBDA { return from_batch(f(to_batch(r)...)); }, inputs...);
  }
  template <class F, class... Inputs> FLUXION_INLINE static Mask test(const F& f, const Inputs&... inputs) {
    return {Mask::Base::map([&](const auto&... r) FLUXION_INLINE_LAMBDA { return f(to_batch(r)...); },
                            inputs.registers...)};
  }

  FLUXION_INLINE static Lanes select(const Mask& condition, const Lanes& a, const Lanes& b) {
    const auto blend = [](auto c, const Register& x, const Register& y)
                           FLUXION_INLINE_LAMBDA { return from_batch(xsimd::select(c, to_batch(x), to_batch(y))); };
    return Lanes(Registers::map(blend, condition, a.registers, b.registers));
  }

  template <class At> FLUXION_INLINE static Lanes gather(const At& at) {
    const auto one = [&]<std::size_t... I>(std::size_t first, std::index_sequence<I...> /*indices*/)
                         FLUXION_INLINE_LAMBDA { return Register{{static_cast<T>(at(first + I))...}}; };
    return [&]<std::size_t... R>(std::index_sequence<R...> /*indices*/) FLUXION_INLINE_LAMBDA {
      return Lanes(Registers{{one(R * Batch::size, std::make_index_sequence<Batch::size>{})...}});
    }(std::make_index_sequence<Registers::count>{});
  }
  FLUXION_INLINE static Lanes load(const T* from) {
    Lanes x;
    __builtin_memcpy(&x.registers, from, sizeof x.registers);
    return x;
  }
  FLUXION_INLINE void store(T* to) const {
    [&]<std::size_t... R>(std::index_sequence<R...> /*indices*/) FLUXION_INLINE_LAMBDA {
      (registers.of[R].store(to + R * Batch::size), ...);
    }(std::make_index_sequence<Registers::count>{});
  }
  [[nodiscard]] FLUXION_INLINE Array array() const {
    Array values;
    store(values.data());
    return values;
  }

  // For known_zero. A register that the compiler knows holds a constant, which is the same in every lane.
  [[nodiscard]] FLUXION_INLINE bool all_zero() const {
    return [&]<std::size_t... R>(std::index_sequence<R...> /*indices*/) FLUXION_INLINE_LAMBDA {
      return ((__builtin_constant_p(registers.of[R].values) & (registers.of[R].values[0] == 0)) & ...);
    }(std::make_index_sequence<Registers::count>{});
  }

  [[nodiscard]] T primal() const { return static_cast<T>(*this); }

  // That of the first active lane. Lanes that convert to something else drop out.
  template <class U>
    requires std::is_arithmetic_v<U>
  explicit operator U() const {
    unsigned& active = detail::Following::now().active;
    if (active == 0) detail::fail<std::logic_error>("a batch's numbers were used on another thread");
    const Array values = array();
    const auto same = [](U a, U b) {
      return a == b && std::signbit(static_cast<double>(a)) == std::signbit(static_cast<double>(b));
    };
    const auto result = static_cast<U>(values[static_cast<std::size_t>(std::countr_zero(active))]);
    for (unsigned rest = active & (active - 1); rest != 0; rest &= rest - 1) {
      if (!same(static_cast<U>(values[static_cast<std::size_t>(std::countr_zero(rest))]), result))
        active &= ~(rest & -rest);
    }
    return result;
  }
};

namespace detail {
template <class T> using NativeLanes = Lanes<T, 1, Hidden<xsimd::default_arch>::Arch>;
}  // namespace detail

/// A blend, where the lanes disagree.
template <class T, class Arch, Branch A, Branch B>
FLUXION_INLINE auto choose(const LaneMask<T, Arch>& condition, const A& if_true, const B& if_false) {
  using Result = Common<detail::Taken<A>, detail::Taken<B>, Lanes<T, 1, Arch>>;
  const auto first = [&]() FLUXION_INLINE_LAMBDA { return static_cast<Result>(detail::take(if_true)); };
  const auto second = [&]() FLUXION_INLINE_LAMBDA { return static_cast<Result>(detail::take(if_false)); };
  if constexpr (!requires(Result x) { detail::Algebra<Result>::blend(condition, x, x); }) {
    return condition ? first() : second();
  } else if constexpr (Real<A> && Real<B>) {
    return detail::Algebra<Result>::blend(condition, first(), second());
  } else {
    const bool all = condition.all();
    const Result chosen = all || condition.any() ? first() : Result(0);
    return all ? chosen : detail::Algebra<Result>::blend(condition, chosen, second());
  }
}

}  // namespace fluxion
