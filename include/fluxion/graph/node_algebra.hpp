// How the tracing number records. A user's operation is noted as written; a symbol's goes through the simplifier.
#pragma once

#include "fluxion/numbers/selection.hpp"
#include "rule_callee.hpp"

namespace fluxion {

// A comparison of nodes. Used as a bool it is a decision, which a replay must repeat; in `choose` it is a selection.
template <class X> struct RecordedCondition {
  X truth;

  operator bool() const { return truth.decided() != 0; }  // NOLINT(*-explicit-*): it stands for a bool.
  RecordedCondition operator!() const { return {detail::Algebra<X>::noted(detail::Opcode::negation, truth)}; }
  friend RecordedCondition both(const RecordedCondition& a, const RecordedCondition& b) {
    return {detail::Algebra<X>::noted(detail::Opcode::both, a.truth, b.truth)};
  }
  friend RecordedCondition either(const RecordedCondition& a, const RecordedCondition& b) {
    return {detail::Algebra<X>::noted(detail::Opcode::either, a.truth, b.truth)};
  }
};

template <class X, Branch A, Branch B>
auto choose(const RecordedCondition<X>& condition, const A& if_true, const B& if_false) {
  using Result = Common<detail::Taken<A>, detail::Taken<B>, X>;
  const auto first = [&] { return static_cast<Result>(detail::take(if_true)); };
  const auto second = [&] { return static_cast<Result>(detail::take(if_false)); };
  if constexpr (std::same_as<Result, X>) {
    if (!condition.truth.is_constant()) {
      const X a = first();
      const bool left_out = !Real<B> && detail::Algebra<X>::is_usual(condition.truth);
      const X b = left_out ? X(std::numeric_limits<Scalar<X>>::quiet_NaN()) : second();
      return detail::Algebra<X>::noted(detail::Opcode::select, condition.truth, a, b);
    }
  }
  return condition ? first() : second();
}

namespace FLUXION_DETAIL {

template <class T, int Order> struct Algebra<Dual<T, 1, OnGraph<Order>>> {
  using X = Dual<T, 1, OnGraph<Order>>;
  using Handle = typename X::Handle;
  static constexpr bool symbolic = Order == 0;

  static X negate(const X& a) { return noted(Opcode::negate, a); }
  static X add(const X& a, const X& b) { return arithmetic<Opcode::add, std::plus<T>>(a, b); }
  static X subtract(const X& a, const X& b) { return arithmetic<Opcode::subtract, std::minus<T>>(a, b); }
  static X divide(const X& a, const X& b) { return arithmetic<Opcode::divide, std::divides<T>>(a, b); }
  static X multiply(const X& a, const X& b) {
    const bool swap = b.at_.graph == nullptr;  // A constant is written first.
    return arithmetic<Opcode::multiply, std::multiplies<T>>(swap ? b : a, swap ? a : b);
  }

  template <class R, class... Args> [[gnu::noinline]] static X apply(const R& rule, const Args&... args) {
    const std::array operands{X(args)...};
    Recording<T>* const graph = graph_of(operands);
    // A batch's code outlives the call, which a rule that points at the caller's data may not.
    if constexpr (Order <= 0 || (PlainDataRule<R> && sizeof...(Args) <= most_arguments)) {
      if (graph != nullptr) {
        using Own = RuleCallee<T, R, Order <= 0 || is_built_in<R> ? any_order : Order, std::same_as<Args, X>...>;
        const NodeId callee = graph->callee_for([&](const Callee<T>& other) { return Own::is_for(other, rule); },
                                                [&] { return std::make_shared<Own>(rule); });
        return noted({Opcode::call, 0, callee, sizeof...(Args)}, operands);
      }
    } else if (graph != nullptr) {
      state::Tracing::abandon(Fallback::rule_with_state);
    }
    return chain(rule, X(args).value_...);
  }

  template <class Question, class... Args> static RecordedCondition<X> ask(Question /*question*/, const Args&... args) {
    return {noted(opcode_of<Question>(), args...)};
  }

  template <std::same_as<X>... Args> static X noted(Opcode opcode, const Args&... args) {
    return noted({opcode, 0}, std::array{args...});
  }

  static bool is_usual(const X& condition) {
    return symbolic && condition.at_.graph->simplifier->is_usual(condition.at_.id);
  }

  // Whether x has no derivatives, with the selections as they are now. Tangents may also cancel, which only the duals
  // of each point of a batch can tell.
  static bool is_constant_here(const X& x) {
    const bool moves = !x.is_constant() && x.at_.graph->moves(x.at_.id);
    if (Order > 0 && moves) state::Tracing::abandon(Fallback::tangent_read);
    return !moves;
  }
  static bool is_zero_here(const X& x) {
    return Order > 0 ? x == 0 && is_constant_here(x) : is_constant_here(x) && x == 0;
  }

  // `implicit` takes this many steps, which a graph's derivatives are right to.
  static constexpr int order = Order == any_order ? 6 : Order;
  static constexpr bool is_indefinite = true;
  static constexpr std::size_t size = Order > 0 ? 1 : 0;
  static constexpr int degree(std::size_t /*i*/) { return 1; }
  static T derivative([[maybe_unused]] const X& x, std::size_t /*i*/) {
    if constexpr (Order > 0) return x.tangent();
    return 0;
  }
  template <class Derivatives> static X assemble(const T& primal, const Derivatives& at) { return X(primal, at(0)); }

 private:
  template <class Question> static consteval Opcode opcode_of() {
    using enum Opcode;
    constexpr std::array matches{std::derived_from<Question, Less>, std::same_as<Question, LessOrEqual>,
                                 std::same_as<Question, Equal>,     std::same_as<Question, IsNan>,
                                 std::same_as<Question, IsInf>,     std::same_as<Question, IsFinite>,
                                 std::same_as<Question, IsNormal>};
    return std::array{
        less, less_or_equal, equal, is_nan, is_inf, is_finite, is_normal, sign_bit}[static_cast<std::size_t>(
        std::ranges::find(matches, true) - matches.begin())];
  }

  static Recording<T>* graph_of(std::span<const X> operands) {
    const auto node = std::ranges::find_if_not(operands, &X::is_constant);
    return node == operands.end() ? nullptr : node->at_.graph;
  }

  template <Opcode Code, class Compute> static X arithmetic(const X& a, const X& b) {
    if constexpr (!symbolic && std::floating_point<T>) {
      const Handle at = noted_quickly<Code, Compute>(a.at_, a.value_, b.at_, b.value_);
      return X(at, at.graph != nullptr ? at.graph->values[at.id] : Compute{}(a.value_, b.value_));
    } else {
      return noted(Code, a, b);
    }
  }

  // Most of a recording's time goes here. All is passed in registers, and the usual cases have a short way.
  template <Opcode Code, class Compute>
  [[gnu::noinline, gnu::flatten]] static Handle noted_quickly(Handle a, T x, Handle b, T y) {
    const Handle at = a.graph == nullptr ? b : a;
    if (!state::Tracing::is_innermost(at.serial) || (b.serial != at.serial && b.graph != nullptr)) [[unlikely]]
      return noted_slowly(Code, a, x, b, y);
    const NodeId first = a.graph == nullptr ? at.graph->constant(x) : a.id;
    const NodeId second = b.graph == nullptr ? at.graph->constant(y) : b.id;
    return {at.graph, at.graph->push({Code, first, second}, Compute{}(x, y)), at.serial};
  }

  [[gnu::noinline]] static Handle noted_slowly(Opcode opcode, Handle a, T x, Handle b, T y) {
    return a.graph == nullptr && b.graph == nullptr ? a : noted(opcode, X(a, x), X(b, y)).at_;
  }

  [[gnu::noinline]] static X noted(Operation node, std::span<const X> operands) {
    Recording<T>* const graph = graph_of(operands);
    if (graph == nullptr) {
      const std::array<T, 2> values{operands.front().value_, operands.back().value_};
      static Dag<T> none;  // As a temporary, GCC would warn of its callees, which no operation here reads.
      return none.evaluate({node.opcode, 0, 1}, values.data());
    }
    OperandList ids;
    if constexpr (symbolic) {
      Simplifier<T>& simplifier = *graph->simplifier;
      for (const X& operand : operands) ids.push_back(simplifier.node(operand));
      return simplifier.symbol(node.opcode == Opcode::call ? simplifier.applied(node.b, ids)
                                                           : simplifier.operation(node.opcode, ids));
    } else {
      for (const X& operand : operands) ids.push_back(operand.id_in(*graph));
      return X(*graph, graph->add(graph->with_operands(node, ids)));
    }
  }
};

}  // namespace FLUXION_DETAIL
}  // namespace fluxion
