// How a Taylor number carries slopes: by a recurrence where one is known, otherwise by integrating the rule's slope.
#pragma once

#include <optional>

#include "functions.hpp"
#include "planes.hpp"
#include "series.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class T, std::size_t K, class Tag> struct Algebra<Taylor<T, K, Tag>> {
  using X = Taylor<T, K, Tag>;
  using Series = detail::Series<X>;

  static constexpr bool optimistic = false;

  FLUXION_INLINE static constexpr X negate(const X& a) {
    return each([](const T& x) { return T(-x); }, a);
  }

  FLUXION_INLINE static constexpr X add(const X& a, const X& b) {
    return each([](const T& x, const T& y) { return T(x + y); }, a, b);
  }
  template <class C> FLUXION_INLINE static constexpr X add(const X& a, const C& b) {
    return on_primal(a, a.primal() + b);
  }

  FLUXION_INLINE static constexpr X subtract(const X& a, const X& b) {
    return each([](const T& x, const T& y) { return T(x - y); }, a, b);
  }
  template <class C> FLUXION_INLINE static constexpr X subtract(const X& a, const C& b) {
    return on_primal(a, a.primal() - b);
  }
  template <class C> FLUXION_INLINE static constexpr X subtract(const C& a, const X& b) {
    return on_primal(negate(b), a - b.primal());
  }

  FLUXION_INLINE static constexpr X multiply(const X& a, const X& b) {
    X y = Series::template product<false>(a, b);
    if (!ends_finite(y)) [[unlikely]]
      y = guarded_product(a, b);
    return y;
  }
  template <class C> FLUXION_INLINE static constexpr X multiply(const X& a, const C& b) {
    return all_finite(b) ? each([&](const T& x) { return T(x * b); }, a) : guarded_product(a, X(b));
  }

  template <class A, class B> FLUXION_INLINE static constexpr X divide(const A& a, const B& b) {
    if (!has_reciprocal(below<X>(b))) [[unlikely]] {
      if constexpr (std::same_as<B, X>) {
        note_divisor(b);
        const T v = below<X>(a) / b.primal();
        if (has_saturated(b, v, v)) return X(v);
      }
      return guarded_quotient(as<X>(a), as<X>(b));
    }
    if constexpr (std::same_as<B, X>) {
      X y = Series::template quotient<false>(as<X>(a), b);
      if (!ends_finite(y)) [[unlikely]]
        y = guarded_quotient(as<X>(a), b);
      return y;
    } else {
      const B inverse = 1 / b;
      return on_primal(each([&](const T& x) { return T(x * inverse); }, a), a.primal() / b);
    }
  }

  template <class R, class... Args> static constexpr X apply(const R& rule, const Args&... args) {
    const T v = chain(rule, below<X>(args)...);
    if constexpr (MayHavePoles<R> && !std::derived_from<R, rules::Step>) {
      if (is_at_pole(rule, v, below<X>(args)...)) [[unlikely]] {
        note<X, Notes::hidden_pole>();
        if (!all_finite(v) && !(every_derivative_is_zero(args) && ...)) set_passed_pole(true);
      }
    }
    const Unnoted<X> unnoted;
    if (all_finite(v) && !(is_saturated(args) || ...)) {
      if (std::optional<X> y = by_recurrence(rule, v, args...)) return *y;
    }
    return by_integration(std::index_sequence_for<Args...>{}, rule, v, args...);
  }

  static constexpr std::size_t size = K;
  static constexpr int order = K > 0 ? K : 1;  // Order 0 would mean a type that carries no derivatives at all.

  static constexpr int degree(std::size_t i) { return static_cast<int>(i) + 1; }
  static constexpr const T& derivative(const X& x, std::size_t i) { return x.terms_[i + 1]; }

  template <class Derivatives> static constexpr X assemble(const T& primal, const Derivatives& at) {
    return Series::build([&](std::size_t k, const auto& /*y*/) { return k == 0 ? primal : T(at(k - 1)); });
  }

  static constexpr bool is_flat(const X& x) {
    for (std::size_t k = 1; k < Series::known(x); ++k) {
      if (!every_part_is_zero(x.terms_[k])) return false;
    }
    return true;
  }

 private:
  template <class F, class... Inputs> FLUXION_INLINE static constexpr X each(const F& f, const Inputs&... inputs) {
    return Series::build([&](std::size_t k, const auto& /*y*/) FLUXION_INLINE_LAMBDA { return f(inputs.terms_[k]...); },
                         inputs...);
  }

  FLUXION_INLINE static constexpr X on_primal(X x, const T& primal) {
    x.terms_[0] = primal;
    return x;
  }

  // NOLINTBEGIN(performance-*): by value, so that the usual way can keep its numbers in registers.
  [[gnu::noinline]] static constexpr X guarded_product(X a, X b) { return Series::template product<true>(a, b); }
  [[gnu::noinline]] static constexpr X guarded_quotient(X a, X b) { return Series::template quotient<true>(a, b); }
  // NOLINTEND(performance-*)

  template <class U> FLUXION_INLINE static constexpr bool has_reciprocal(const U& divisor) {
    if constexpr (std::floating_point<U>) return invertible_bits(divisor);
    return FixedDigits<Scalar<U>> && all_finite(divisor) && divisor != 0;
  }

  // In a product or a quotient, the last term has every other term as a factor.
  FLUXION_INLINE static constexpr bool ends_finite(const X& y) {
    return all_finite(y.terms_[Series::known(y) - 1 < K ? Series::known(y) - 1 : K]);
  }

  // Integration is already O(K^2) for a rule whose slope is made of these and does not use the rule's own value.
  template <class R, class... Args>
  static constexpr std::optional<X> by_recurrence(const R& /*rule*/, const T& /*v*/, const Args&... /*args*/) {
    return std::nullopt;
  }

  template <class R> static constexpr std::optional<X> by_recurrence(const R& rule, const T& v, const X& x) {
    using namespace rules;
    const T& at = x.primal();
    [[maybe_unused]] const auto s = [&](auto...) { return slope<0>(rule, v, at); };
    if constexpr (OneOf<R, Exp, Expm1>) return Series::template riccati<0>(x, v, s(), T(1));
    if constexpr (OneOf<R, Exp2>) return Series::template riccati<0>(x, v, s(), T(ln2(at)));
    if constexpr (OneOf<R, Tan>) return Series::template riccati<1>(x, v, s(), T(2 * v));
    if constexpr (OneOf<R, Tanh>) return Series::template riccati<-1>(x, v, s(), T(-2 * v));
    if constexpr (OneOf<R, Logistic>) return Series::template riccati<-1>(x, v, s(), T(-chain(Tanh{}, T(at / 2))));
    if constexpr (OneOf<R, Sin, Cos>) return Series::template oscillation<-1>(x, v, s());
    if constexpr (OneOf<R, Sinh, Cosh>) return Series::template oscillation<1>(x, v, s());
    if constexpr (OneOf<R, Log>) return Series::logarithm(x, v);
    if constexpr (OneOf<R, Sqrt, Cbrt>) return power(x, T(T(1) / (OneOf<R, Sqrt> ? 2 : 3)), v);
    if constexpr (OneOf<R, SmallPower>) return rule.exponent < 0 ? 1 / x : Series::whole_power(x, rule.exponent, v);
    return std::nullopt;
  }

  template <class A, class B>
  static std::optional<X> by_recurrence(const rules::Pow& /*rule*/, const T& v, const A& base, const B& exponent) {
    const X& x = as<X>(base);
    const X& p = as<X>(exponent);
    if (is_flat(p) && Series::known(p) >= Series::known(x)) return power(x, p.primal(), v);
    if (x > 0 && isfinite(x) && isfinite(p)) return Series::template riccati<0>(p * log(x), v, v, T(1));
    return std::nullopt;
  }

  template <class A, class B, class... Rest>
  static std::optional<X> by_recurrence(const rules::Hypot& /*rule*/, const T& v, const A& a, const B& b,
                                        const Rest&... rest) {
    std::array<X, 2 + sizeof...(Rest)> sides{as<X>(a), as<X>(b), as<X>(rest)...};
    for (X& side : sides) {
      if (abs(side) > abs(sides[0])) std::swap(side, sides[0]);
    }
    if (v == 0) return at_origin(sides);
    if (sides[0] < 0) sides[0] = -sides[0];
    return Series::hypotenuse(sides, v);
  }

  // As in a Dual: slope 0, and nothing beyond it.
  template <class Sides> static X at_origin(const Sides& sides) {
    X tip;
    for (const X& side : sides) {
      Series::limit(tip, Series::known(side));
      for (std::size_t k = 2; k <= K && !is_flat(side); ++k) tip.terms_[k] = std::numeric_limits<T>::quiet_NaN();
    }
    return tip;
  }

  static std::optional<X> power(const X& x, const T& p, const T& v) {
    using rules::isnormal, rules::trunc;
    if (is_constant(p) && p >= 0 && p <= 64 && trunc(p) == p) return Series::whole_power(x, static_cast<int>(p), v);
    if (isnormal(v) && isnormal(x.primal())) return Series::power(x, p, v);
    return std::nullopt;
  }

  // y' is the sum of slope_i arg_i'. If the slopes do not use y, one evaluation gives every term. Otherwise their
  // series end where y's does so far, and each evaluation gives one term more.
  template <std::size_t... I, class R, class... Args>
  static constexpr X by_integration(std::index_sequence<I...> /*indices*/, const R& rule, const T& v,
                                    const Args&... args) {
    using Short = Taylor<T, K, Ragged>;
    using Shorts = detail::Series<Short>;
    X y(v);
    (limit_by(y, args), ...);
    const auto shortened = [](const X& x, std::size_t count) {
      Short copy(x.terms_);
      Shorts::limit(copy, count);
      return copy;
    };

    for (std::size_t done = 1, reach = Series::known(y); done < Series::known(y); reach = done + 1) {
      std::array<T, K + 1> sum{};
      const auto add_term = [&]<std::size_t J, class Arg>(Wrt<J> /*wrt*/, const Arg& arg) {
        if constexpr (moves<X, Arg, J, R, Short, Args...>()) {
          if (is_flat(arg) || (is_saturated(arg) && has_saturated(arg, v, slope<J>(rule, v, below<X>(args)...))))
            return;
          const auto s =
              static_cast<Short>(stated_slope<J>(rule, shortened(as<X>(args), reach - 1)..., shortened(y, done)));
          reach = reach < Shorts::known(s) + 1 ? reach : Shorts::known(s) + 1;
          const auto rate = Series::rate(arg);
          for (std::size_t k = done; k < reach; ++k)
            sum[k] += Series::template integral<true>(rate, Shorts::terms(s), k);
        }
      };
      (add_term(Wrt<I>{}, args), ...);
      for (; done < reach; ++done) y.terms_[done] = sum[done];
    }
    return y;
  }

  template <class U> static constexpr void limit_by(X& y, const U& arg) {
    if constexpr (std::same_as<U, X>) Series::limit(y, Series::known(arg));
  }
};

}  // namespace fluxion::FLUXION_DETAIL
