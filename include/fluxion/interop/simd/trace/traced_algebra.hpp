// How a traced number notes its operations.
#pragma once

#include "traced.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class T, std::size_t N, class L> struct Algebra<Traced<T, N, L>> {
  using X = Traced<T, N, L>;
  using C = Circuit<L>;

  static X negate(X a) {
    a.value_ = -a.value_;
    a.wire_ = -a.wire_;
    return a;
  }
  [[gnu::noinline, gnu::flatten]] static X add(X a, X b) {
    return noted(a.value_ + b.value_, [](Trace<L>& t, Wire x, Wire y) { return t.circuit.add(x, y); }, a, b);
  }
  static X subtract(X a, X b) { return add(a, negate(b)); }
  [[gnu::noinline, gnu::flatten]] static X multiply(X a, X b) {
    return noted(a.value_ * b.value_, [](Trace<L>& t, Wire x, Wire y) { return t.circuit.multiply(x, y); }, a, b);
  }
  [[gnu::noinline]] static X divide(X a, X b) { return called(a.value_ / b.value_, {quotient<L>}, a, b); }

  template <class R, class... Args> static X apply(const R& rule, const Args&... args) {
    return applied(rule, X(args)...);
  }

  // Most slopes are a kernel of their own, whose branches are blends. These others reuse what the circuit has.
  template <std::size_t I, class R, class... Args> static X slope(const R& rule, const X& v, const Args&... args) {
    using namespace rules;
    if constexpr (OneOf<R, Exp, Exp2, Sin, Cos, Tan, Sinh, Cosh, SmallPower, Fma>) {
      return stated_slope<I>(rule, X(args)..., v);
    } else {
      return apply(SlopeRule<R, I, sizeof...(Args)>{rule}, args..., v);
    }
  }

  template <class Question, class... Rest>
  [[gnu::noinline]] static TracedCondition<X> ask(Question /*question*/, const X& a, const Rest&... b) {
    if constexpr (std::same_as<Question, Equal>) {
      // Only a point's own duals know whether all their tangents are zero.
      if (is_tangent(a) && (b.is_absent() && ...)) return refuse(a), TracedCondition<X>{0};
    }
    const T truth = Question::of(a.value_, b.value_...) ? 1 : 0;
    Kernel<L> kernel{answer<L, Question, 1 + sizeof...(b)>};
    if constexpr (sizeof...(b) == 1) kernel.run_with_margin = answer_with_margin<L, Question>;
    return {called(truth, kernel, a, b...)};
  }

  [[gnu::noinline]] static bool decide(const X& truth) {
    const bool taken = truth.value_ != 0;
    const auto narrow = [taken](Trace<L>& t, Wire holds) {
      t.circuit.broken |= !t.may_branch;
      return t.on_path = t.circuit.multiply(t.on_path, t.circuit.has_outcome(holds, taken));
    };
    noted(1, narrow, truth);
    return taken;
  }

  [[gnu::noinline]] static X blend(const TracedCondition<X>& condition, const X& a, const X& b) {
    const X& chosen = condition.truth.value_ != 0 ? a : b;
    if (condition.truth.serial_ == 0 || (a.is_absent() && b.is_absent())) return chosen;
    const auto select = [&](Trace<L>& t, Wire truth, Wire x, Wire y) {
      return t.circuit.select(truth, a.is_absent() ? C::zero : x, b.is_absent() ? C::zero : y);
    };
    return noted(chosen.value_, select, condition.truth, a, b);
  }

  [[gnu::noinline]] static T pinned(X x) {
    if (x == x.value_ && x.value_ == 0) decide(signbit(x).truth);
    if (IsNan::of(x.value_) || is_tangent(x)) refuse(x);
    return x.value_;
  }

  static constexpr bool is_indefinite = true;
  static constexpr std::size_t size = 0;
  static constexpr int order = 0;

  static constexpr int degree(std::size_t /*i*/) { return 0; }
  static T derivative(const X& /*x*/, std::size_t /*i*/) { return 0; }
  template <class Derivatives> static X assemble(const T& primal, const Derivatives& /*at*/) { return primal; }

 private:
  // The points of this path are taken alone.
  static void refuse(const X& x) {
    noted(0, [](Trace<L>& t, Wire wire) { return t.circuit.broken = true, wire; }, x);
  }

  // At a jump, the last bit of a vector function would give a point another answer than it has alone.
  static void refuse_if_approximate(const X& x) {
    noted(0, [](Trace<L>& t, Wire wire) { return t.circuit.broken |= t.circuit.is_approximate(wire), wire; }, x);
  }

  static bool is_tangent(X x) {
    const Trace<L>* const trace = x.serial_ == 0 ? nullptr : Trace<L>::with_serial(x.serial_);
    return trace != nullptr && trace->circuit.is_tangent(x.wire_);
  }

  // The number with this value, whose wire is build(trace, the operands' wires).
  template <class Build, class... Operands> static X noted(T value, const Build& build, Operands... operands) {
    const std::uint32_t serial = std::max({operands.serial_...});
    Trace<L>* const trace = serial == 0 ? nullptr : Trace<L>::with_serial(serial);
    if (trace == nullptr) return value;
    return X(value, *trace, build(*trace, operands.wire_in(*trace)...));
  }

  template <class... Operands> static X called(T value, const Kernel<L>& kernel, Operands... operands) {
    return noted(value, [&](Trace<L>& t, auto... wires) { return t.circuit.call(kernel, wires...); }, operands...);
  }

  template <class R, class... Operands> [[gnu::noinline]] static X applied(const R& rule, Operands... operands) {
    const T value = chain(rule, operands.value_...);
    using namespace rules;
    if constexpr (std::derived_from<R, rules::Step> || std::derived_from<R, Residue> ||
                  std::same_as<R, FractionalPart>) {
      (refuse_if_approximate(operands), ...);
    }
    if constexpr (std::same_as<R, rules::SmallPower>) {
      return rule.value(operands...);
    } else if constexpr (OneOf<R, rules::Sin, rules::Cos>) {
      const auto pick = [](Trace<L>& t, Wire x) {
        const Wire sine = t.circuit.call({sine_and_cosine<L>, 0, true}, x);
        const Wire cosine = t.circuit.second_result(sine);
        return std::same_as<R, rules::Sin> ? sine : cosine;
      };
      return noted(value, pick, operands...);
    } else if constexpr (!FitsKernel<R> || sizeof...(operands) > most_operands) {
      (static_cast<void>(operands.primal()), ...);
      return value;
    } else if constexpr (is_built_in<R>) {
      return called(value, kernel_for<L, sizeof...(operands)>(rule), operands...);
    } else {
      return called(value, kernel_for<L, sizeof...(operands)>(rule), on_path_only(operands)...);
    }
  }

  // Another rule may rely on the decisions before it, so the points off the path hand it the traced point's operand.
  static X on_path_only(const X& x) {
    const auto select = [&](Trace<L>& t, Wire wire) {
      return t.circuit.select(t.on_path, wire, t.circuit.constant(x.value_));
    };
    return noted(x.value_, select, x);
  }
};

}  // namespace fluxion::FLUXION_DETAIL
