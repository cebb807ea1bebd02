// A dual whose tangent is written on a tape. It holds its primal, the id of one tape entry, and its slope in that
// entry. An operation on one such tangent changes only the slope. One that joins two writes a new entry. To `Order` 2
// it also holds its curvature in the entry, and the entries have second partials.
#pragma once

#include "second_order.hpp"
#include "tangent_tape.hpp"

namespace fluxion::FLUXION_DETAIL {

namespace no_adl {
template <class Tag, int Order> struct OnTape;
}

template <class T, class Tag, int Order = 1> using Taped = Dual<T, 1, OnTape<Tag, Order>>;

template <class X> inline constexpr bool is_taped = false;
template <class T, class Tag, int Order> inline constexpr bool is_taped<Taped<T, Tag, Order>> = true;

template <class T, class Tag, int Order> inline constexpr bool can_survey<Taped<T, Tag, Order>> = false;
template <class Tag, int Order> struct RootOf<OnTape<Tag, Order>> : RootOf<Tag> {};

template <class T, int Order> struct TapedTangent {
  struct None {};

  TapeId id;
  double slope;
  [[no_unique_address]] std::conditional_t<Order == 2, double, None> curvature;

  FLUXION_INLINE static constexpr TapedTangent zero() { return {}; }
  [[nodiscard]] FLUXION_INLINE constexpr TapedTangent taken() const { return *this; }

  // There is no tangent to read or set before the sweep. The driver learns of the attempt, and runs forward instead.
  T operator[](std::size_t /*direction*/) const {
    if (id != 0) TangentTape<Order>::note_tangent_read();
    return 0;
  }
  void set(std::size_t /*direction*/, const T& tangent) {
    if (id != 0 || tangent != 0) TangentTape<Order>::note_tangent_read();
  }
};

template <class T, class Tag, int Order> struct Storage<T, 1, OnTape<Tag, Order>> {
  using type = TapedTangent<T, Order>;
};

// Each operation multiplies in the order that a Dual does, so that its partials underflow no sooner than tangents.
template <class T, class Tag, int Order> struct DualAlgebra<T, 1, OnTape<Tag, Order>> {
  using X = Taped<T, Tag, Order>;
  using Tape = TangentTape<Order>;

  static constexpr bool optimistic = false;

  FLUXION_CONDUIT static X negate(const X& a) { return scaled(-a.primal_, a, -1); }

  FLUXION_CONDUIT static X add(const X& a, const X& b) {
    return joined(a.primal_ + b.primal_, a, b, {slope(a), slope(b), curvature(a), 0, curvature(b)});
  }
  FLUXION_CONDUIT static X add(const X& a, T b) { return on_primal(a, a.primal_ + b); }

  FLUXION_CONDUIT static X subtract(const X& a, const X& b) {
    return joined(a.primal_ - b.primal_, a, b, {slope(a), -slope(b), curvature(a), 0, -curvature(b)});
  }
  FLUXION_CONDUIT static X subtract(const X& a, T b) { return on_primal(a, a.primal_ - b); }
  FLUXION_CONDUIT static X subtract(T a, const X& b) { return scaled(a - b.primal_, b, -1); }

  FLUXION_CONDUIT static X multiply(const X& a, const X& b) {
    const double x = a.primal_;
    const double y = b.primal_;
    return joined(
        a.primal_ * b.primal_, a, b,
        {slope(a) * y, slope(b) * x, second(curvature(a), y), second(slope(a), slope(b)), second(curvature(b), x)});
  }
  FLUXION_CONDUIT static X multiply(const X& a, T b) { return scaled(a.primal_ * b, a, b); }

  // v' = (a' - v b') / b, and v'' = (a'' - v b'' - 2 v' b') / b
  FLUXION_CONDUIT static X divide(const X& a, const X& b) {
    const T v = a.primal_ / b.primal_;
    const double inverse = reciprocal(b.primal_);
    const double da = slope(a) * inverse;
    const double db = -(v * slope(b)) * inverse;
    return joined(v, a, b,
                  {da, db, second(curvature(a), inverse), second(second(-da, slope(b)), inverse),
                   second(second(-v, curvature(b)) - second(db, 2 * slope(b)), inverse)});
  }
  FLUXION_CONDUIT static X divide(const X& a, T b) { return scaled(a.primal_ / b, a, reciprocal(b)); }
  FLUXION_CONDUIT static X divide(T a, const X& b) { return divide(X(a), b); }

  template <class R, class... Args> FLUXION_CONDUIT static X apply(const R& rule, const Args&... args) {
    if constexpr (Order == 2) {
      return applied_twice(std::index_sequence_for<Args...>{}, rule, args...);
    } else if constexpr (requires { rule.value_and_slope(below<X>(args)...); }) {
      const auto [v, s] = rule.value_and_slope(below<X>(args)...);
      return term<R>(v, args..., [&] { return s; }, [] { return false; });
    } else {
      return applied(std::index_sequence_for<Args...>{}, rule, args...);
    }
  }

  static constexpr std::size_t size = Order;
  static constexpr int order = Order;

  static constexpr int degree(std::size_t i) { return static_cast<int>(i) + 1; }
  static T derivative(const X& x, std::size_t i) { return x.tangents_[i]; }

  template <class Derivatives> static X assemble(const T& primal, const Derivatives& at) {
    X x(primal);
    for (std::size_t i = 0; i < size; ++i) x.tangents_.set(i, at(i));
    return x;
  }

  // Tests of the derivatives need not wait for the sweep: they are all zero or finite if the slope is.
  template <class Test> FLUXION_CONDUIT static bool each_derivative_passes(const X& x, const Test& test) {
    return x.tangents_.id == 0 || (test(slope(x)) && test(curvature(x)));
  }

  FLUXION_CONDUIT static bool is_flat(const X& x) {
    return x.tangents_.id == 0 || (is_nought(slope(x)) && is_nought(curvature(x)));
  }
  FLUXION_CONDUIT static bool is_literal(const X& x) { return x.tangents_.id == 0; }

  FLUXION_CONDUIT static X on_primal(const X& x, T primal) {
    return made(primal, x.tangents_.id, slope(x), curvature(x));
  }

  // The number that is an entry of the tape itself.
  FLUXION_CONDUIT static X at_entry(T primal, TapeId id) { return made(primal, id, 1, 0); }

  // A place whose tangent is that of x. Unless x is an entry itself, that takes a new one.
  FLUXION_CONDUIT static Place place(const X& x, Tape& tape) {
    const TapeId id = x.tangents_.id;
    if (id == 0 || (slope(x) == 1 && curvature(x) == 0)) return tape.place(id);
    if (!Tape::can_append(id, id)) [[unlikely]] {
      if (const TapeId failed = Tape::make_room(id, id); failed != 0) return tape.place(failed);
    }
    return static_cast<Place>(Tape::append(id, 0, kept({slope(x), 0, curvature(x), 0, 0})));
  }

 private:
  FLUXION_CONDUIT static double slope(const X& x) { return x.tangents_.slope; }
  FLUXION_CONDUIT static double curvature([[maybe_unused]] const X& x) {
    if constexpr (Order == 2) return x.tangents_.curvature;
    return 0;
  }

  // A product that only the second order needs.
  FLUXION_CONDUIT static double second(double a, double b) { return Order == 2 ? a * b : 0; }

  FLUXION_CONDUIT static Partials<Order> kept(const Partials<2>& d) {
    if constexpr (Order == 2) {
      return d;
    } else {
      return {d.a, d.b};
    }
  }

  FLUXION_CONDUIT static bool is_nought(double x) { return FloatBits<double>::magnitude(x) == 0; }

  FLUXION_CONDUIT static X made(T primal, TapeId id, double slope, [[maybe_unused]] double curvature) {
    X x(primal);
    x.tangents_.id = id;
    x.tangents_.slope = slope;
    if constexpr (Order == 2) x.tangents_.curvature = curvature;
    return x;
  }

  FLUXION_CONDUIT static X scaled(T primal, const X& x, double factor) {
    return made(primal, x.tangents_.id, slope(x) * factor, second(curvature(x), factor));
  }

  // `d` is the result's partials in the entries of a and b.
  FLUXION_CONDUIT static X joined(T primal, const X& a, const X& b, const Partials<2>& d) {
    const TapeId left = a.tangents_.id;
    const TapeId right = b.tangents_.id;
    if (left == right) return made(primal, left, d.a + d.b, d.aa + 2 * d.ab + d.bb);
    if (!Tape::can_append(left, right)) [[unlikely]] {
      if (right == 0) return made(primal, left, d.a, d.aa);
      if (left == 0) return made(primal, right, d.b, d.bb);
      if (const TapeId failed = Tape::make_room(left, right); failed != 0) return at_entry(primal, failed);
    }
    const TapeId id = Tape::append(left, right, kept(d));
    // A tangent that is zero must say so, in order to stay zero at a pole.
    if (is_nought(d.b)) [[unlikely]] {
      if (Tape::latest_is_zero()) return made(primal, id, 0, 0);
    }
    return at_entry(primal, id);
  }

  FLUXION_CONDUIT static double watched(double slope) {
    constexpr double steep = Order == 2 ? 0x1p400 : 0x1p800;
    if (FloatBits<double>::magnitude(slope) > FloatBits<double>::magnitude(steep)) [[unlikely]] {
      if (Tape* const tape = Tape::current()) tape->has_steep_slope = true;
    }
    return slope;
  }

  FLUXION_CONDUIT static double reciprocal(double x) { return watched(1 / x); }

  // One argument's share of a rule's tangent. As in a Dual, a zero tangent stays zero at a pole.
  template <class R, class Slope, class AtPole>
  FLUXION_CONDUIT static X term(T primal, const X& x, const Slope& rules_slope, const AtPole& at_pole) {
    if (MayHavePoles<R> && is_nought(slope(x))) {
      if (!is_literal(x) && at_pole()) note<X, Notes::hidden_pole>();
      return on_primal(x, primal);
    }
    return scaled(primal, x, watched(rules_slope()));
  }

  template <std::size_t... I, class R, class... Args>
  FLUXION_CONDUIT static X applied(std::index_sequence<I...> /*indices*/, const R& rule, const Args&... args) {
    const T v = chain(rule, below<X>(args)...);
    X sum;
    const auto add_term = [&]<std::size_t J, class Arg>(Wrt<J> /*wrt*/, const Arg& arg) FLUXION_CONDUIT_LAMBDA {
      if constexpr (moves<X, Arg, J, R, T, Args...>()) {
        sum =
            add(sum, term<R>(
                         0, arg, [&]() FLUXION_CONDUIT_LAMBDA { return detail::slope<J>(rule, v, below<X>(args)...); },
                         [&]() FLUXION_CONDUIT_LAMBDA { return is_at_pole(rule, v, below<X>(args)...); }));
      }
    };
    (add_term(Wrt<I>{}, args), ...);
    return on_primal(sum, v);
  }

  // The rule on second-order numbers, with a direction for each argument, gives the partials in their entries.
  template <std::size_t... I, class R, class... Args>
  static X applied_twice(std::index_sequence<I...> /*indices*/, const R& rule, const Args&... args) {
    constexpr std::size_t count = sizeof...(Args);
    using Local = SecondOrder<double, count>;
    const auto local = []<class Arg>(const Arg& arg, std::size_t i) {
      if constexpr (std::same_as<Arg, X>) {
        if (arg.tangents_.id == 0) return Local(arg.primal_);
        return Algebra<Local>::along(i, arg.primal_, slope(arg), curvature(arg));
      } else {
        return static_cast<double>(arg);
      }
    };
    const Local y = chain(rule, local(args, I)...);
    const std::array<X, count> all{X(args)...};
    X sum;
    for (std::size_t i = 0; i < count; ++i) {
      if (all[i].tangents_.id == 0) continue;
      if (!is_nought(slope(all[i]))) watched(y.tangent(i) / slope(all[i]));
      sum = add(sum, made(0, all[i].tangents_.id, y.tangent(i), y.curvature(i, i)));
      for (std::size_t j = 0; j < i; ++j) {
        if (y.curvature(i, j) != 0) sum = add(sum, joined(0, all[i], all[j], {0, 0, 0, y.curvature(i, j), 0}));
      }
    }
    if constexpr (std::same_as<T, double>) return on_primal(sum, static_cast<T>(y.primal()));
    return on_primal(sum, chain(rule, below<X>(args)...));
  }
};

}  // namespace fluxion::FLUXION_DETAIL
