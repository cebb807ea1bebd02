// How a node records. A user's operation is noted as written; a derivative's is simplified and shared.
#pragma once

#include "fluxion/numbers/selection.hpp"
#include "node.hpp"

namespace fluxion {

// A comparison of nodes. Used as a bool it is a decision, which a replay must repeat; in `choose` it is a selection.
template <class X> struct RecordedCondition {
  X truth;

  operator bool() const { return truth.primal() != 0; }  // NOLINT(*-explicit-*): it stands for a bool.

  RecordedCondition operator!() const { return {detail::Algebra<X>::test(detail::Operation::negation, truth, truth)}; }
  friend RecordedCondition both(const RecordedCondition& a, const RecordedCondition& b) {
    return {detail::Algebra<X>::test(detail::Operation::both, a.truth, b.truth)};
  }
  friend RecordedCondition either(const RecordedCondition& a, const RecordedCondition& b) {
    return {detail::Algebra<X>::test(detail::Operation::either, a.truth, b.truth)};
  }
};

template <class X, Branch A, Branch B>
auto choose(const RecordedCondition<X>& condition, const A& if_true, const B& if_false) {
  using Result = Common<detail::Taken<A>, detail::Taken<B>, X>;
  const auto first = [&] { return static_cast<Result>(detail::take(if_true)); };
  const auto second = [&] { return static_cast<Result>(detail::take(if_false)); };
  if constexpr (std::same_as<Result, X>) {
    if (!condition.truth.is_constant())
      return detail::Algebra<X>::listed(detail::Operation::select, 0, std::array{condition.truth, first(), second()});
  }
  return condition ? first() : second();
}

namespace FLUXION_DETAIL {

// The node that computes what the newest one does: an earlier one, if there is any.
template <class T> [[gnu::noinline]] NodeId shared(Recording<T>& graph) {
  auto& [steps, lists, callees] = graph.tape;
  const auto key = [&](NodeId node) {
    auto hash = static_cast<std::size_t>(steps[node].operation);
    if (steps[node].operation == Operation::constant)
      hash = std::hash<double>{}(static_cast<double>(graph.values[node]));
    graph.tape.each_operand(steps[node], [&](NodeId operand) { hash = (hash + operand) * 0x9e3779b1U; });
    return hash;
  };
  const auto same = [&](NodeId a, NodeId b) {
    if (steps[a].operation != steps[b].operation) return false;
    if (steps[a].operation == Operation::constant)
      return graph.values[a] == graph.values[b] && SignBit::of(graph.values[a]) == SignBit::of(graph.values[b]);
    return graph.tape.operands(a) == graph.tape.operands(b) &&
           (steps[a].operation != Operation::call || steps[a].b == steps[b].b);
  };
  const auto newest = static_cast<NodeId>(steps.size() - 1);
  for (NodeId& node = graph.shared_end; node <= newest; ++node) {
    if (steps[node].operation == Operation::input) continue;
    auto [other, end] = graph.shared.equal_range(key(node));
    while (other != end && !same(other->second, node)) ++other;
    if (other == end) {
      graph.shared.emplace(key(node), node);
    } else if (node == newest) {
      steps.pop_back();
      graph.values.pop_back();
      graph.waiting.pop_back();
      return other->second;
    }
  }
  return newest;
}

template <class T, std::size_t N, class Tag> struct Algebra<Recorded<T, N, Tag>> {
  using X = Recorded<T, N, Tag>;
  static constexpr bool symbolic = std::same_as<Tag, Symbolic>;

  static X negate(const X& a) {
    if (a.is_constant()) return T(-a.value());
    if (is_negation(a)) return X(*a.recording(), step_of(a).a);
    return binary(Operation::negate, a, a);
  }

  static X add(const X& a, const X& b) {
    if (a.is_constant() && b.is_constant()) return T(a.value() + b.value());
    if (is(a, 0) || is(b, 0)) return is(a, 0) ? b : a;
    if (is_negation(b)) return subtract(a, negate(b));
    return arithmetic<Operation::add>(a, b);
  }

  static X subtract(const X& a, const X& b) {
    if (a.is_constant() && b.is_constant()) return T(a.value() - b.value());
    if (is(a, 0) || is(b, 0)) return is(a, 0) ? negate(b) : a;
    return arithmetic<Operation::subtract>(a, b);
  }

  static X multiply(const X& a, const X& b) {
    if (is(a, 0) || is(b, 0)) return 0;
    if (a.is_constant() && b.is_constant()) return T(a.value() * b.value());
    if (is(a, 1) || is(a, -1)) return is(a, 1) ? b : negate(b);
    if (symbolic && b.is_constant()) return multiply(b, a);
    return b.is_constant() ? arithmetic<Operation::multiply>(b, a) : arithmetic<Operation::multiply>(a, b);
  }

  static X divide(const X& a, const X& b) {
    if (is(a, 0) || is(b, 1)) return a;
    if (a.is_constant() && b.is_constant()) return T(a.value() / b.value());
    return binary(Operation::divide, a, b);
  }

  template <class R, class... Args> static X apply(const R& rule, const Args&... args) {
    const std::array operands{X(args)...};
    Recording<T>* graph = graph_of(operands);
    if (graph == nullptr) return chain(rule, X(args).value()...);
    return listed(Operation::call, callee_for<T, R, std::same_as<Args, X>...>(graph->tape, rule), operands);
  }

  template <class Question, class... Args>
  static RecordedCondition<X> ask(Question /*question*/, const X& a, const Args&... b) {
    return {test(operation_of<Question>(), a, nth<sizeof...(b)>(a, b...))};
  }

  static X test(Operation condition, const X& a, const X& b) {
    if (a.is_constant() && b.is_constant()) return Tape<T>::holds(condition, a.value(), b.value()) ? 1 : 0;
    return binary(condition, a, b);
  }

  template <std::size_t Count>
  static X listed(Operation operation, NodeId callee, const std::array<X, Count>& operands) {
    Recording<T>& graph = *graph_of(operands);
    std::array<NodeId, Count> ids{};
    for (std::size_t i = 0; i < Count; ++i) ids[i] = place(operands[i], graph);
    const auto start = static_cast<NodeId>(graph.tape.lists.size());
    graph.tape.lists.insert(graph.tape.lists.end(), ids.begin(), ids.end());
    return finished(graph, graph.push_operation({operation, start, callee}));
  }

  // Whether x has no derivatives with the selections as they are now.
  static bool is_constant_here(const X& x) { return x.is_constant() || !x.recording()->moves(x.id_in(*x.recording())); }

  // `implicit` takes this many steps, which a graph's derivatives are right to.
  static constexpr int order = symbolic ? 0 : 6;
  static constexpr bool is_indefinite = true;
  static constexpr std::size_t size = 0;

  static T derivative(const X& /*x*/, std::size_t /*i*/) { return 0; }

 private:
  static bool is(const X& x, int constant) {
    return symbolic && x.is_constant() && x.value() == static_cast<T>(constant);
  }
  static const Step& step_of(const X& x) { return x.recording()->tape.steps[x.id_in(*x.recording())]; }
  static bool is_negation(const X& x) {
    return symbolic && !x.is_constant() && step_of(x).operation == Operation::negate;
  }

  template <class Question> static consteval Operation operation_of() {
    using enum Operation;
    constexpr std::array matches{std::derived_from<Question, Less>, std::same_as<Question, LessOrEqual>,
                                 std::same_as<Question, Equal>,     std::same_as<Question, IsNan>,
                                 std::same_as<Question, IsInf>,     std::same_as<Question, IsFinite>,
                                 std::same_as<Question, IsNormal>};
    return std::array{
        less, less_or_equal, equal, is_nan, is_inf, is_finite, is_normal, sign_bit}[static_cast<std::size_t>(
        std::ranges::find(matches, true) - matches.begin())];
  }

  template <class Operands> static Recording<T>* graph_of(const Operands& operands) {
    for (const X& operand : operands) {
      if (!operand.is_constant()) return operand.recording();
    }
    return nullptr;
  }

  static NodeId place(const X& x, Recording<T>& graph) {
    const NodeId id = x.id_in(graph);
    return symbolic && x.is_constant() ? shared(graph) : id;
  }

  static X finished(Recording<T>& graph, NodeId id) { return X(graph, symbolic ? shared(graph) : id); }

  template <Operation Which> [[gnu::noinline, gnu::flatten]] static X arithmetic(const X& a, const X& b) {
    return binary(Which, a, b);
  }

  static X binary(Operation operation, const X& a, const X& b) {
    Recording<T>& graph = *(a.is_constant() ? b : a).recording();
    return finished(graph, graph.push_operation({operation, place(a, graph), place(b, graph)}));
  }
};

}  // namespace FLUXION_DETAIL
}  // namespace fluxion
