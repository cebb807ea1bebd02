#pragma once

#include <array>
#include <utility>

#include "fluxion/core/errors.hpp"
#include "fluxion/rules/saturation.hpp"
#include "tangents.hpp"

namespace fluxion {

namespace FLUXION_DETAIL {
template <class T, std::size_t N, class Tag> struct DualAlgebra;

// How a dual holds its tangents. A driver's tag may ask for another way.
template <class T, std::size_t N, class Tag> struct Storage {
  using type = Tangents<T, N>;
};

// Entry i of a std::array. Its own members are host functions, which device code can use only in a constant expression.
#ifdef __CUDACC__
#pragma nv_exec_check_disable
#endif
template <class T, class Array> FLUXION_INLINE constexpr T& element(Array& array, std::size_t i) {
#ifdef __CUDA_ARCH__
  if (!FLUXION_IS_CONSTANT_EVALUATED()) return reinterpret_cast<T*>(&array)[i];
#endif
  return array[i];
}

}  // namespace FLUXION_DETAIL

template <Real T, std::size_t N = 1, class Tag = void> class Dual;

template <class T, std::size_t N, class Tag> inline constexpr bool detail::is_number<Dual<T, N, Tag>> = true;

/// A primal and its derivatives in N directions. Duals with different tags do not mix.
template <Real T, std::size_t N, class Tag> class Dual {
  static_assert(!std::numeric_limits<Scalar<T>>::is_integer,
                "fluxion: an integer has no derivative. Use Dual<double>, or Dual<cpp_rational> for exact arithmetic");
  static_assert(N > 0, "fluxion: a Dual needs at least one direction");

 public:
  using Primal = T;
  static constexpr std::size_t directions = N;

  constexpr Dual() = default;

  /// A constant.
  template <detail::ConvertsTo<T> U>
  FLUXION_INLINE constexpr Dual(const U& value)  // NOLINT(*-explicit-*): a double is a dual wherever one is needed.
      : primal_(static_cast<T>(value)) {}

  /// A constant from what T takes only explicitly, such as a string of digits.
  template <class U>
    requires(!Number<U> && !detail::ConvertsTo<U, T> && std::is_class_v<Scalar<T>> &&
             std::is_constructible_v<Scalar<T>, const U&>)
  constexpr explicit Dual(const U& value) : primal_(static_cast<Scalar<T>>(value)) {}

  template <detail::ConvertsTo<T> P, detail::ConvertsTo<T> D>
  FLUXION_INLINE constexpr Dual(const P& primal, const D& tangent) : Dual(primal) {
    static_assert(N == 1,
                  "fluxion: with several directions, write Dual<T, N>::variable(x, direction), or give every "
                  "tangent: Dual<T, N>(x, {1, 0, 0})");
    set_tangent(0, static_cast<T>(tangent));
  }

  FLUXION_INLINE constexpr Dual(const T& primal, const std::array<T, N>& tangents) : primal_(primal) {
    for (std::size_t i = 0; i < N; ++i) set_tangent(i, detail::element<const T>(tangents, i));
  }

  /// The same number in another precision.
  template <class U>
    requires(!std::same_as<U, T> && detail::Nesting<U>::depth == detail::Nesting<T>::depth &&
             std::is_constructible_v<T, const U&>)
  FLUXION_HOST_DEVICE constexpr explicit Dual(const Dual<U, N, Tag>& other) : primal_(static_cast<T>(other.primal())) {
    for (std::size_t i = 0; i < N; ++i) tangents_.set(i, static_cast<T>(other.tangent(i)));
  }

  /// The input that `direction` differentiates with respect to.
  template <detail::ConvertsTo<T> U = T, std::integral Index>
  FLUXION_INLINE static constexpr Dual variable(const U& value, Index direction) {
    Dual x(value);
    x.set_tangent(direction, T(1));
    return x;
  }
  template <detail::ConvertsTo<T> U = T> FLUXION_INLINE static constexpr Dual variable(const U& value) {
    return Dual(value, 1);
  }

  [[nodiscard]] FLUXION_INLINE constexpr const T& primal() const& { return primal_; }
  [[nodiscard]] FLUXION_INLINE constexpr T primal() const&& { return primal_; }

  template <std::integral Index> [[nodiscard]] FLUXION_INLINE constexpr T tangent(Index direction) const {
    return tangents_[detail::checked_direction(direction, N)];
  }
  [[nodiscard]] FLUXION_INLINE constexpr T tangent() const {
    static_assert(N == 1, "fluxion: with several directions, say which one: tangent(direction)");
    return tangents_[0];
  }
  [[nodiscard]] FLUXION_INLINE constexpr std::array<T, N> tangents() const {
    std::array<T, N> all{};
    for (std::size_t i = 0; i < N; ++i) detail::element<T>(all, i) = tangents_[i];
    return all;
  }

  template <std::integral Index> FLUXION_INLINE constexpr void set_tangent(Index direction, const T& tangent) {
    tangents_.set(detail::checked_direction(direction, N), tangent);
    if constexpr (detail::can_survey<Dual>) detail::set_passed_pole(false);
  }

  /// Drops the derivatives, so it is never implicit.
  template <detail::PlainCast<T> U> FLUXION_INLINE constexpr explicit operator U() const {
    detail::observe_conversion<U>(*this);
    return static_cast<U>(primal_);
  }

 private:
  friend struct detail::DualAlgebra<T, N, Tag>;
  using Tangents = typename detail::Storage<T, N, Tag>::type;

  FLUXION_INLINE constexpr Dual(Tangents&& tangents, T primal)
      : tangents_(tangents.taken()), primal_(static_cast<T&&>(primal)) {}

  // In this order a copy's loads match the stores that came before them, and so need not wait for the cache.
  Tangents tangents_ = Tangents::zero();
  T primal_{};
};

template <Real T, Real D> Dual(T, D) -> Dual<Common<T, D>>;

/// One variable for each argument, each in a direction of its own.
template <Real... Args> FLUXION_HOST_DEVICE constexpr auto variables(const Args&... values) {
  using X = Dual<Common<Args...>, sizeof...(Args)>;
  std::size_t direction = 0;
  return std::array<X, sizeof...(Args)>{X::variable(values, direction++)...};
}

}  // namespace fluxion
