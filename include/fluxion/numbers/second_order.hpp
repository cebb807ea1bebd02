#pragma once

#include "seldom.hpp"
#include "triangle.hpp"

namespace fluxion {

namespace FLUXION_DETAIL {
template <class T, std::size_t N, class Tag> struct SecondOrderAlgebra;
}

template <Real T, std::size_t N = 1, class Tag = void> class SecondOrder;

template <class T, std::size_t N, class Tag> inline constexpr bool detail::is_number<SecondOrder<T, N, Tag>> = true;

/// A primal with its gradient and Hessian in N directions.
template <Real T, std::size_t N, class Tag> class SecondOrder {
 public:
  using Primal = T;
  static constexpr std::size_t directions = N;

  constexpr SecondOrder() = default;

  template <detail::ConvertsTo<T> U>
  FLUXION_INLINE constexpr SecondOrder(const U& value) : first_(value) {}  // NOLINT(*-explicit-*): as Dual.

  template <detail::ConvertsTo<T> U = T, std::integral Index>
  FLUXION_INLINE static constexpr SecondOrder variable(const U& value, Index direction) {
    SecondOrder x(value);
    x.set_tangent(direction, T(1));
    return x;
  }

  [[nodiscard]] FLUXION_INLINE constexpr const T& primal() const& { return first_.primal(); }
  [[nodiscard]] FLUXION_INLINE constexpr T primal() const&& { return first_.primal(); }

  template <std::integral Index> [[nodiscard]] FLUXION_INLINE constexpr T tangent(Index direction) const {
    return first_.tangent(direction);
  }
  template <std::integral Index> FLUXION_INLINE constexpr void set_tangent(Index direction, const T& tangent) {
    first_.set_tangent(direction, tangent);
  }

  /// The second derivative in directions i and j.
  template <std::integral I, std::integral J> [[nodiscard]] FLUXION_INLINE constexpr T curvature(I i, J j) const {
    return hessian_[Triangle::index(detail::checked_direction(i, N), detail::checked_direction(j, N))];
  }

  template <detail::PlainCast<T> U> FLUXION_INLINE constexpr explicit operator U() const {
    detail::observe_conversion<U>(*this);
    return static_cast<U>(primal());
  }

 private:
  friend struct detail::SecondOrderAlgebra<T, N, Tag>;
  using First = Dual<T, N, Tag>;
  using Triangle = detail::Triangle<T, N>;
  using Entries = typename Triangle::Entries;

  FLUXION_INLINE constexpr SecondOrder(const First& first, Entries&& hessian)
      : first_(detail::Algebra<First>::copy(first)), hessian_(hessian.taken()) {}

  First first_;
  Entries hessian_ = Entries::zero();
};

namespace FLUXION_DETAIL {

// The value and gradient are a Dual's work. A slope evaluated on that dual has the curvatures for its tangents.
template <class T, std::size_t N, class Tag> struct SecondOrderAlgebra {
  using X = SecondOrder<T, N, Tag>;
  using First = typename X::First;
  using Triangle = typename X::Triangle;
  using Entries = typename X::Entries;
  using Outer = typename Triangle::Outer;

  static constexpr bool optimistic = is_optimistic<Tag>;

  FLUXION_INLINE static constexpr X negate(const X& a) { return X(-a.first_, -a.hessian_); }

  FLUXION_INLINE static constexpr X add(const X& a, const X& b) {
    return X(a.first_ + b.first_, a.hessian_ + b.hessian_);
  }
  template <class C> FLUXION_INLINE static constexpr X add(const X& a, const C& b) {
    return X(a.first_ + b, a.hessian_.copy());
  }

  FLUXION_INLINE static constexpr X subtract(const X& a, const X& b) {
    return X(a.first_ - b.first_, a.hessian_ - b.hessian_);
  }
  template <class C> FLUXION_INLINE static constexpr X subtract(const X& a, const C& b) {
    return X(a.first_ - b, a.hessian_.copy());
  }
  template <class C> FLUXION_INLINE static constexpr X subtract(const C& a, const X& b) {
    return X(a - b.first_, -b.hessian_);
  }

  // (a b)'' = b a'' + a b'' + a' b' + b' a'
  FLUXION_INLINE static constexpr X multiply(const X& a, const X& b) {
    const auto& da = gradient(a.first_);
    const auto& db = gradient(b.first_);
    return X(a.first_ * b.first_, sum(scaled(b.primal(), a), scaled(a.primal(), b), Outer{da, db}, Outer{db, da}));
  }
  template <class C> FLUXION_INLINE static constexpr X multiply(const X& a, const C& b) {
    return X(a.first_ * b, sum(scaled(b, a)));
  }

  // v'' = (a'' - v b'' - v' b' - b' v') / b. The division comes last: v / b may underflow where v'' does not.
  template <class A> FLUXION_INLINE static constexpr X divide(const A& a, const X& b) {
    const First v = first(a) / b.first_;
    if (!optimistic && has_saturated(b, v, v)) [[unlikely]]
      return X(v, Entries::zero());
    const Outer half{gradient(v), gradient(b.first_)};
    const Entries rest = sum(scaled(v.primal(), b), half, Outer{half.right, half.left});
    if constexpr (std::same_as<A, X>) {
      return X(v, divided(a.hessian_ - rest, b.primal()));
    } else {
      return X(v, divided(rest, T(-b.primal())));
    }
  }
  template <ConstantOf<X> C> FLUXION_INLINE static constexpr X divide(const X& a, const C& b) {
    return X(a.first_ / b, divided(a.hessian_, b));
  }

  // f'' = sum of slope_i arg_i'' + arg_i' slope_i'
  template <class R, class... Args> FLUXION_INLINE static constexpr X apply(const R& rule, const Args&... args) {
    const First v = chain(rule, first(args)...);
    return [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/) FLUXION_INLINE_LAMBDA {
      return X(v, sum_of_terms<Entries>(term<I>(args, rule, v, first(args)...)...));
    }(std::index_sequence_for<Args...>{});
  }

  static constexpr std::size_t size = N + N * (N + 1) / 2;
  static constexpr int order = 2;

  static constexpr int degree(std::size_t i) { return i < N ? 1 : 2; }
  static constexpr T derivative(const X& x, std::size_t i) {
    return i < N ? x.tangent(i) : T(x.hessian_[unpacked(i - N)]);
  }

  template <class Derivatives> static constexpr X assemble(const T& primal, const Derivatives& at) {
    X x(Algebra<First>::assemble(primal, at), Entries::zero());
    for (std::size_t i = N; i < size; ++i) x.hessian_.set(unpacked(i - N), at(i));
    return x;
  }

  // A number that moves in one direction alone.
  FLUXION_INLINE static X along(std::size_t direction, const T& primal, const T& slope, const T& curvature) {
    X x(primal);
    x.set_tangent(direction, slope);
    x.hessian_.set(Triangle::index(direction, direction), curvature);
    return x;
  }

  FLUXION_INLINE static constexpr bool is_flat(const X& x) {
    return gradient(x.first_).is_zero() && x.hessian_.is_zero();
  }

  // NaN if any derivative is.
  FLUXION_INLINE static T total(const X& x) { return gradient(x.first_).total() + x.hessian_.total(); }

 private:
  template <class U> FLUXION_INLINE static constexpr const auto& first(const U& u) {
    if constexpr (std::same_as<U, X>) {
      return u.first_;
    } else {
      return u;
    }
  }

  FLUXION_INLINE static constexpr const auto& gradient(const First& x) { return Algebra<First>::tangents(x); }

  template <class S> FLUXION_INLINE static constexpr auto scaled(const S& slope, const X& x) {
    return typename Triangle::template Scaled<S>{slope, x.hessian_};
  }
  template <class S> FLUXION_INLINE static constexpr Entries divided(const Entries& entries, const S& divisor) {
    return Algebra<First>::divided(entries, divisor);
  }
  template <class... Terms> FLUXION_INLINE static constexpr Entries sum(const Terms&... terms) {
    return Triangle::template sum<optimistic>(terms...);
  }

  template <std::size_t I, class Arg, class R, class... Firsts>
  FLUXION_INLINE static constexpr auto term(const Arg& arg, const R& rule, const First& v, const Firsts&... firsts) {
    if constexpr (!moves<X, Arg, I, R, First, Firsts...>()) {
      return Flat{};
    } else {
      if constexpr (MayHavePoles<R>) {
        if (is_flat(arg)) [[unlikely]]
          return Entries::zero();
      }
      const First s = slope<I>(rule, v, firsts...);
      if (!optimistic && has_saturated(arg, v, s)) [[unlikely]]
        return Entries::zero();
      return sum(scaled(s.primal(), arg), Outer{gradient(arg.first_), gradient(s)});
    }
  }

  // The place of the k-th entry of the triangle, counted without padding.
  static constexpr std::size_t unpacked(std::size_t k) {
    std::size_t row = 0;
    for (; k > row; ++row) k -= row + 1;
    return Triangle::index(row, k);
  }
};

template <class T, std::size_t N, class Tag>
struct Algebra<SecondOrder<T, N, Tag>>
    : std::conditional_t<Triangle<T, N>::is_small && !is_seldom<Tag>, SecondOrderAlgebra<T, N, Tag>,
                         OutOfLine<SecondOrderAlgebra<T, N, Tag>>> {};

}  // namespace FLUXION_DETAIL
}  // namespace fluxion
