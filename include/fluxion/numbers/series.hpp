// The recurrences of Taylor arithmetic, each in O(K^2). Most come from equating coefficients in y' = slope x'.
#pragma once

#include "taylor.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class T, std::size_t K, class Tag> struct Series<Taylor<T, K, Tag>> {
  using X = Taylor<T, K, Tag>;
  using S = Scalar<T>;
  using Row = std::array<T, K + 1>;

  FLUXION_INLINE static constexpr const Row& terms(const X& x) { return x.terms_; }
  FLUXION_INLINE static constexpr Row& terms(X& x) { return x.terms_; }
  FLUXION_INLINE static constexpr std::size_t known(const X& x) { return x.known_.count; }

  FLUXION_INLINE static constexpr void limit([[maybe_unused]] X& x, [[maybe_unused]] std::size_t count) {
    if constexpr (std::same_as<Tag, Ragged>) x.known_.count = count < known(x) ? count : known(x);
  }

  // The series whose term k is `term(k, the terms before it)`, as far as all the inputs are known.
  template <bool Guarded = false, class Term, class... Inputs>
  FLUXION_INLINE static constexpr X build(const Term& term, const Inputs&... inputs) {
    X y;
    (limit(y, known(inputs)), ...);
    if constexpr (written_out && !Guarded) {
      [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/)
          FLUXION_INLINE_LAMBDA { ((y.terms_[I] = term(I, y.terms_)), ...); }(std::make_index_sequence<K + 1>{});
    } else {
      for (std::size_t k = 0; k < known(y); ++k) y.terms_[k] = term(k, y.terms_);
    }
    return y;
  }

  // The sum of a[j] b[k - j] for j from `first` up to `end`. With `Guarded`, a zero derivative stays zero.
  // The newest term of b comes last, so that a recurrence need not wait for it before it starts on the next.
  template <bool Guarded = false>
  FLUXION_INLINE static constexpr T convolution(const Row& a, const Row& b, std::size_t k, std::size_t first,
                                                std::size_t end) {
    if constexpr (Guarded || !std::floating_point<T>) {
      T sum{};
      for (std::size_t j = end; j-- > first;) {
        if ((j == 0 || !every_part_is_zero(a[j])) && (j == k || !every_part_is_zero(b[k - j]))) sum += a[j] * b[k - j];
      }
      return sum;
    } else {
      T sum = -0.0;  // The compiler drops this one from a sum.
      FLUXION_UNROLL
      for (std::size_t j = end; j > first; --j) sum += a[j - 1] * b[k + 1 - j];
      return sum;
    }
  }

  template <bool Guarded> FLUXION_INLINE static constexpr X product(const X& a, const X& b) {
    const auto term = [&](std::size_t k, const Row& /*y*/) FLUXION_INLINE_LAMBDA {
      return k == 0 ? T(a.terms_[0] * b.terms_[0]) : convolution<Guarded>(a.terms_, b.terms_, k, 0, k + 1);
    };
    return build<Guarded>(term, a, b);
  }

  // Unless `Guarded`, it needs a divisor whose primal has a normal reciprocal.
  template <bool Guarded> FLUXION_INLINE static constexpr X quotient(const X& a, const X& b) {
    const T inverse = Guarded ? T() : T(1 / b.terms_[0]);
    const auto term = [&](std::size_t k, const Row& y) FLUXION_INLINE_LAMBDA {
      if (k == 0) return T(a.terms_[0] / b.terms_[0]);
      const T rest = a.terms_[k] - convolution<Guarded>(b.terms_, y, k, 1, k + 1);
      if constexpr (Guarded) return every_part_is_zero(rest) ? rest : T(rest / b.terms_[0]);
      return T(rest * inverse);
    };
    return build<Guarded>(term, a, b);
  }

  // The terms of t x'.
  FLUXION_INLINE static constexpr Row rate(const X& x) {
    return build([&](std::size_t k, const Row& /*y*/) FLUXION_INLINE_LAMBDA { return T(x.terms_[k] * whole(k)); }, x)
        .terms_;
  }

  // Term k of y, where y' = slope x'.
  template <bool Guarded = false>
  FLUXION_INLINE static constexpr T integral(const Row& rate, const Row& slope, std::size_t k) {
    return over(convolution<Guarded>(rate, slope, k, 1, k + 1), k);
  }

  // A function whose slope is a quadratic in its value: s + linear (y - v) + square (y - v)^2.
  template <int Square> static X riccati(const X& x, const T& v, const T& s, const T& linear) {
    const Row speed = rate(x);
    Row slope{s};
    const auto term = [&](std::size_t k, const Row& y) FLUXION_INLINE_LAMBDA {
      if (k == 0) return v;
      T next = integral(speed, slope, k);
      slope[k] = linear * next;
      if constexpr (Square != 0) slope[k] += Square * convolution(y, y, k, 1, k);
      return next;
    };
    return build(term, x);
  }

  // A function with y'' = Sign y in its argument.
  template <int Sign> static X oscillation(const X& x, const T& v, const T& s) {
    const Row speed = rate(x);
    Row slope{s};
    const auto term = [&](std::size_t k, const Row& y) FLUXION_INLINE_LAMBDA {
      if (k == 0) return v;
      slope[k] = Sign * integral(speed, y, k);
      return integral(speed, slope, k);
    };
    return build(term, x);
  }

  // x y' = x'
  static X logarithm(const X& x, const T& v) {
    X speed = x;
    speed.terms_ = rate(x);
    const X ratio = speed / x;
    return build([&](std::size_t k, const Row& /*y*/)
                     FLUXION_INLINE_LAMBDA { return k == 0 ? v : over(ratio.terms_[k], k); },
                 x);
  }

  // x y' = p y x', in units of the primal so that nothing overflows early.
  static X power(const X& x, const T& p, const T& v) {
    const X unit = x / x.terms_[0];
    const auto term = [&](std::size_t k, const Row& y) FLUXION_INLINE_LAMBDA {
      T sum{};
      FLUXION_UNROLL
      for (std::size_t j = k; j > 0; --j) sum += (p * whole(j) - whole(k - j)) * unit.terms_[j] * y[k - j];
      return k == 0 ? v : over(sum, k);
    };
    return build(term, x);
  }

  // y = a + d for the longest side a > 0. Then d (2a + d) is the sum of the other squares, in which nothing cancels.
  template <std::size_t Count> static X hypotenuse(const std::array<X, Count>& sides, const T& v) {
    const X& a = sides[0];
    X squares;
    T others{};
    for (std::size_t i = 1; i < Count; ++i) {
      const X share = sides[i] / v;
      squares += sides[i] * share;
      others += share.terms_[0] * share.terms_[0];
    }
    const X twice = a / v * 2;
    Row unit{T(others / (1 + a.terms_[0] / v))};  // d / v, whose primal survives where that of d underflows.
    const auto term = [&](std::size_t k, const Row& d) {
      if (k == 0) return T(0);
      const T cross = 2 * a.terms_[k] * unit[0] + convolution(twice.terms_, d, k, 1, k);
      T next = (squares.terms_[k] - cross - convolution(unit, d, k, 1, k)) / 2;
      unit[k] = next / v;
      return next;
    };
    X y = a + build(term, a, squares);
    y.terms_[0] = v;
    return y;
  }

  static constexpr X whole_power(X x, int n, const T& v) {
    X y = n % 2 == 1 ? x : X(1);
    for (bool is_one = n % 2 == 0; (n /= 2) > 0;) {
      x = x * x;
      if (n % 2 == 1) y = is_one ? x : y * x;
      is_one = is_one && n % 2 == 0;
    }
    y.terms_[0] = v;
    return y;
  }

 private:
  static constexpr bool written_out = std::floating_point<T> && K <= 24 && !std::same_as<Tag, Ragged>;

  FLUXION_INLINE static constexpr T over(const T& x, std::size_t k) {
    if constexpr (std::floating_point<T>) return x * (1 / whole(k));  // The compiler knows 1/k.
    return x / whole(k);
  }

  FLUXION_INLINE static constexpr S whole(std::size_t k) { return static_cast<S>(static_cast<int>(k)); }
};

}  // namespace fluxion::FLUXION_DETAIL
