// One plain number at each of several points, in one SIMD register.
#pragma once

#include <array>
#include <xsimd/xsimd.hpp>

#include "fluxion/numbers/block.hpp"
#include "fluxion/rules/choose.hpp"

namespace fluxion {
namespace FLUXION_DETAIL::no_adl {

// An instruction set, in a form that keeps xsimd's functions out of argument-dependent lookup on our numbers.
template <class Instructions> struct Hidden {
  struct Arch {
    using type = Instructions;
  };
};

}  // namespace FLUXION_DETAIL::no_adl

// A condition at each lane.
template <class T, class Arch> struct LaneMask {
  xsimd::batch_bool<T, typename Arch::type> holds;

  [[nodiscard]] FLUXION_INLINE bool all() const { return xsimd::all(holds); }
  [[nodiscard]] FLUXION_INLINE bool any() const { return xsimd::any(holds); }

  FLUXION_INLINE LaneMask operator!() const { return {!holds}; }
  FLUXION_INLINE friend LaneMask both(const LaneMask& a, const LaneMask& b) { return {a.holds & b.holds}; }
  FLUXION_INLINE friend LaneMask either(const LaneMask& a, const LaneMask& b) { return {a.holds | b.holds}; }
};

// Only the built-in rules see these. N is unused: every number type has the same template parameters.
template <class T, std::size_t N, class Arch> struct Lanes;

template <class T, std::size_t N, class Arch> inline constexpr bool detail::is_number<Lanes<T, N, Arch>> = true;

template <class T, std::size_t N, class Arch> struct Lanes {
  using Primal = T;
  using Batch = xsimd::batch<T, typename Arch::type>;
  using Mask = LaneMask<T, Arch>;
  static constexpr std::size_t width = Batch::size;
  using Array = std::array<T, width>;

  Batch batch;

  Lanes() = default;
  FLUXION_INLINE explicit Lanes(const Batch& from) : batch(from) {}

  template <class U>
    requires std::is_arithmetic_v<U>
  FLUXION_INLINE Lanes(U value) : batch(static_cast<T>(value)) {}  // NOLINT(*-explicit-*): as Dual.

  template <class At> FLUXION_INLINE static Lanes gather(const At& at) {
    return [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/) FLUXION_INLINE_LAMBDA {
      return Lanes(Batch{static_cast<T>(at(I))...});
    }(std::make_index_sequence<width>{});
  }
  FLUXION_INLINE static Lanes load(const T* from) { return Lanes(Batch::load_unaligned(from)); }
  FLUXION_INLINE void store(T* to) const { batch.store_unaligned(to); }

  [[nodiscard]] FLUXION_INLINE Array array() const {
    Array values;
    store(values.data());
    return values;
  }
};

namespace FLUXION_DETAIL {
// Under GCC at -O0, the AVX-512BW code of xsimd 8 does not compile. Floating point does not need it.
using NativeArch = Hidden<
    std::conditional_t<std::same_as<xsimd::default_arch, xsimd::avx512bw>, xsimd::avx512dq, xsimd::default_arch>>::Arch;

// All that runs on lanes has them as a template parameter, so that files built with different flags link together.
template <class T> using NativeLanes = Lanes<T, 1, NativeArch>;
}  // namespace FLUXION_DETAIL

// A blend, where the lanes disagree.
template <class T, class Arch, Branch A, Branch B>
FLUXION_INLINE Lanes<T, 1, Arch> choose(const LaneMask<T, Arch>& condition, const A& if_true, const B& if_false) {
  using L = Lanes<T, 1, Arch>;
  const L first = Real<A> || condition.any() ? L(detail::take(if_true)) : L(0);
  if (!Real<B> && condition.all()) return first;
  return L(xsimd::select(condition.holds, first.batch, L(detail::take(if_false)).batch));
}

}  // namespace fluxion
