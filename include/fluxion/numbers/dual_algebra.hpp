// How a Dual carries slopes. A `C` is a constant of the dual.
#pragma once

#include "dual.hpp"
#include "fluxion/rules/chain.hpp"
#include "fluxion/rules/float_bits.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class T, std::size_t N, class Tag> struct DualAlgebra {
  using X = Dual<T, N, Tag>;
  using Tangents = typename X::Tangents;

  static constexpr bool optimistic = is_optimistic<Tag>;

  // In hardware one test of a slope is cheaper than a test of each tangent. In other types a product costs so much
  // more than a test that skipping each zero is the faster way as well as the safe one.
  static constexpr bool tests_slope = std::floating_point<T>;

  FLUXION_INLINE static constexpr X negate(const X& a) { return X(-a.tangents_, -a.primal_); }

  FLUXION_INLINE static constexpr X add(const X& a, const X& b) {
    return X(a.tangents_ + b.tangents_, a.primal_ + b.primal_);
  }
  template <class C> FLUXION_INLINE static constexpr X add(const X& a, const C& b) {
    return X(a.tangents_.copy(), a.primal_ + b);
  }

  FLUXION_INLINE static constexpr X subtract(const X& a, const X& b) {
    return X(a.tangents_ - b.tangents_, a.primal_ - b.primal_);
  }
  template <class C> FLUXION_INLINE static constexpr X subtract(const X& a, const C& b) {
    return X(a.tangents_.copy(), a.primal_ - b);
  }
  template <class C> FLUXION_INLINE static constexpr X subtract(const C& a, const X& b) {
    return X(-b.tangents_, a - b.primal_);
  }

  // d(a b) = b da + a db
  FLUXION_INLINE static constexpr X multiply(const X& a, const X& b) {
    T v = a.primal_ * b.primal_;
    if constexpr (tests_slope) {
      if (optimistic || finite_bits(v)) [[likely]]
        return unguarded_product(a, b);
    }
    return X(a.tangents_.times_any(b.primal_) + b.tangents_.times_any(a.primal_), static_cast<T&&>(v));
  }
  template <class C> FLUXION_INLINE static constexpr X multiply(const X& a, const C& b) {
    return X(scaled(a.tangents_, b), a.primal_ * b);
  }

  // Right only if the primal comes out finite. So is a sum of these, which one test then covers.
  FLUXION_INLINE static constexpr X unguarded_product(const X& a, const X& b) {
    return X(Tangents::combination(a.tangents_, b.primal_, b.tangents_, a.primal_), a.primal_ * b.primal_);
  }
  FLUXION_INLINE static X unguarded_product(const X& a, const T& b) {
    return X(a.tangents_.times_finite(b), a.primal_ * b);
  }
  FLUXION_INLINE static X unguarded_product(const T& a, const X& b) { return unguarded_product(b, a); }

  // d(a / b) = (da - v db) / b, which has no b^2 to overflow. The primal is a true division: 49 * (1/49) is not 1.
  FLUXION_INLINE static constexpr X divide(const X& a, const X& b) {
    T v = a.primal_ / b.primal_;
    if constexpr (std::floating_point<T>) {
      if (invertible_bits(b.primal_) && (optimistic || finite_bits(v))) [[likely]]
        return X(Tangents::scaled_difference(a.tangents_, b.tangents_, v, 1 / b.primal_), v);
      if (vanishes(v, b)) return X(v);
      return X((a.tangents_ - b.tangents_.times_any(v)).over_any(b.primal_), v);
    } else {
      if (vanishes(v, b)) return X(v);
      Tangents tangents = divided(a.tangents_ - multiplied(b.tangents_, v), b.primal_);
      return X(static_cast<Tangents&&>(tangents), static_cast<T&&>(v));
    }
  }
  template <class C> FLUXION_INLINE static constexpr X divide(const X& a, const C& b) {
    return X(divided(a.tangents_, b), a.primal_ / b);
  }
  template <class C> FLUXION_INLINE static constexpr X divide(const C& a, const X& b) {
    T v = a / b.primal_;
    if constexpr (std::floating_point<T>) {
      if (!invertible_bits(b.primal_) && vanishes(v, b)) [[unlikely]]
        return X(v);
    } else {
      if (vanishes(v, b)) return X(v);
    }
    Tangents tangents = divided(multiplied(b.tangents_, T(-v)), b.primal_);
    return X(static_cast<Tangents&&>(tangents), static_cast<T&&>(v));
  }

  // df = sum of slope_i d(arg_i), over the arguments that are duals of this level.
  template <class R, class... Args> FLUXION_INLINE static constexpr X apply(const R& rule, const Args&... args) {
    if constexpr (Plain<T> && requires { rule.value_and_slope(below<X>(args)...); }) {
      const auto [v, s] = rule.value_and_slope(below<X>(args)...);
      return X(scaled(args.tangents_..., s), v);
    } else {
      T v = chain(rule, below<X>(args)...);
      Tangents tangents = total(std::index_sequence_for<Args...>{}, rule, v, args...);
      return X(static_cast<Tangents&&>(tangents), static_cast<T&&>(v));
    }
  }

  static constexpr std::size_t size = N;
  static constexpr int order = 1;

  static constexpr int degree(std::size_t /*i*/) { return 1; }
  FLUXION_INLINE static constexpr decltype(auto) derivative(const X& x, std::size_t i) { return x.tangents_[i]; }

  template <class Derivatives> FLUXION_INLINE static constexpr X assemble(const T& primal, const Derivatives& at) {
    X x(primal);
    for (std::size_t i = 0; i < N; ++i) x.tangents_.set(i, at(i));
    return x;
  }

  FLUXION_INLINE static constexpr X on_primal(const X& x, const T& primal) { return X(x.tangents_.copy(), primal); }
  FLUXION_INLINE static constexpr bool is_flat(const X& x) { return x.tangents_.is_zero(); }
  FLUXION_INLINE static constexpr X copy(const X& x) { return on_primal(x, x.primal_); }
  FLUXION_INLINE static constexpr const Tangents& tangents(const X& x) { return x.tangents_; }
  FLUXION_INLINE static constexpr Tangents& tangents(X& x) { return x.tangents_; }

  template <class Vector, class S>
  FLUXION_INLINE static constexpr Vector divided(const Vector& tangents, const S& divisor) {
    if constexpr (tests_slope) {
      if (invertible_bits(divisor)) [[likely]]
        return tangents.times_finite(T(1 / divisor));
    } else if constexpr (FixedDigits<T> && N > 2) {
      if (divisor != 0 && all_finite(divisor)) return tangents.times_any(T(1 / divisor));
    }
    return tangents.over_any(divisor);
  }

 private:
  // Whether a quotient has saturated. An optimistic dual leaves that to the run with the guard.
  FLUXION_INLINE static constexpr bool vanishes(const T& quotient, const X& divisor) {
    note_divisor(divisor);
    return !optimistic && has_saturated(divisor, quotient, quotient);
  }

  template <class S> FLUXION_INLINE static constexpr Tangents scaled(const Tangents& tangents, const S& slope) {
    if constexpr (tests_slope) {
      if (finite_bits(slope)) [[likely]]
        return tangents.times_finite(slope);
    }
    return tangents.times_any(slope);
  }

  // An infinite slope is an everyday event, as in sqrt(max(x, 0)), so it is always guarded. An infinite factor is not.
  template <class S> FLUXION_INLINE static constexpr Tangents multiplied(const Tangents& tangents, const S& factor) {
    if constexpr (optimistic) {
      return tangents.times_finite(factor);
    } else {
      return scaled(tangents, factor);
    }
  }

  template <std::size_t... I, class R, class... Args>
  FLUXION_INLINE static constexpr Tangents total(std::index_sequence<I...> /*indices*/, const R& rule, const T& v,
                                                 const Args&... args) {
    return sum_of_terms<Tangents>(term<I>(args, rule, v, below<X>(args)...)...);
  }

  template <std::size_t I, class Arg, class R, class... Primals>
  FLUXION_INLINE static constexpr auto term(const Arg& arg, const R& rule, const T& v, const Primals&... primals) {
    if constexpr (!moves<X, Arg, I, R, T, Primals...>()) {
      return Flat{};
    } else {
      if constexpr (MayHavePoles<R>) {
        if (arg.tangents_.is_zero()) [[unlikely]] {
          if (is_at_pole(rule, v, primals...)) note<X, Notes::hidden_pole>();
          return arg.tangents_.copy();
        }
      }
      const T s = slope<I>(rule, v, primals...);
      if constexpr (MayHavePoles<R> && Watchable<X>) {
        if (!every_part_is_finite(s)) [[unlikely]] {
          note<X, Notes::pole>();
          if (!optimistic && is_at_pole(rule, v, primals...)) set_passed_pole(true);
        }
      }
      if (!optimistic && has_saturated(arg, v, s)) [[unlikely]]
        return Tangents::zero();
      return scaled(arg.tangents_, s);
    }
  }
};

template <class T, std::size_t N, class Tag> struct Algebra<Dual<T, N, Tag>> : DualAlgebra<T, N, Tag> {};

}  // namespace fluxion::FLUXION_DETAIL
