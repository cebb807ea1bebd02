#pragma once

#include <array>

#include "block.hpp"
#include "fluxion/core/errors.hpp"
#include "fluxion/rules/saturation.hpp"
#include "operators.hpp"

namespace fluxion {

template <Real T, std::size_t K, class Tag = void> class Taylor;

template <class T, std::size_t K, class Tag> inline constexpr bool detail::is_number<Taylor<T, K, Tag>> = true;

namespace FLUXION_DETAIL {

// With this tag a series knows at run time how many of its terms are valid.
namespace no_adl {
struct Ragged;
}

template <std::size_t K, class Tag> struct Terms {
  static constexpr std::size_t count = K + 1;
};
template <std::size_t K> struct Terms<K, Ragged> {
  std::size_t count = K + 1;
};

template <class X> struct Series;

}  // namespace FLUXION_DETAIL

/// A Taylor series in one variable, up to the power K.
template <Real T, std::size_t K, class Tag> class Taylor {
  static_assert(!std::numeric_limits<Scalar<T>>::is_integer,
                "fluxion: an integer has no derivative. Use Taylor<double, K>");
  static_assert(K <= (std::same_as<Scalar<T>, float> ? 30 : 160) || !detail::SimdElement<Scalar<T>>,
                "fluxion: 1/K! underflows beyond order 30 in float and 160 in double. Use a wider type");

 public:
  using Primal = T;
  static constexpr std::size_t order = K;

  constexpr Taylor() = default;

  template <detail::ConvertsTo<T> U>
  constexpr Taylor(const U& value) : terms_{static_cast<T>(value)} {}  // NOLINT(*-explicit-*): as Dual.

  constexpr explicit Taylor(const std::array<T, K + 1>& coefficients) : terms_(coefficients) {}

  /// The series of value + speed t.
  template <detail::ConvertsTo<T> U = T> static constexpr Taylor variable(const U& value, const T& speed = T(1)) {
    Taylor x(value);
    if constexpr (K > 0) x.terms_[1] = speed;
    detail::set_passed_pole(false);
    return x;
  }

  [[nodiscard]] constexpr const T& primal() const& { return terms_[0]; }
  [[nodiscard]] constexpr T primal() const&& { return terms_[0]; }

  /// The factor of t^k.
  template <std::integral Index> [[nodiscard]] constexpr T coefficient(Index k) const { return terms_[checked(k)]; }
  template <std::integral Index> constexpr void set_coefficient(Index k, const T& value) { terms_[checked(k)] = value; }

  /// The primal, then the derivatives up to order K.
  [[nodiscard]] constexpr std::array<T, K + 1> derivatives() const {
    std::array<T, K + 1> all = terms_;
    Scalar<T> factorial = 1;
    for (std::size_t k = 2; k <= K; ++k) all[k] *= factorial *= static_cast<Scalar<T>>(k);
    return all;
  }

  template <detail::PlainCast<T> U> constexpr explicit operator U() const {
    detail::observe_conversion<U>(*this);
    return static_cast<U>(terms_[0]);
  }

 private:
  template <class X> friend struct detail::Series;
  friend struct detail::Algebra<Taylor>;

  template <class Index> static constexpr std::size_t checked(Index k) {
    if (static_cast<std::size_t>(k) > K)
      detail::fail<std::out_of_range>("a series of order ", K, " has no coefficient ", k);
    return static_cast<std::size_t>(k);
  }

  std::array<T, K + 1> terms_{};
  [[no_unique_address]] detail::Terms<K, Tag> known_;
};

}  // namespace fluxion
