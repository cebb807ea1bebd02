// Operations in a flat array, each after its operands, and what each one computes.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "fluxion/numbers/dual_algebra.hpp"
#include "fluxion/numbers/functions.hpp"

namespace fluxion {

template <class T, std::size_t N, class Tag> class Recorded;

namespace FLUXION_DETAIL {

// With this tag a node belongs to a derivative: it is simplified, and its branches become selections.
namespace no_adl {
struct Symbolic;
}
template <class T> using Symbol = Recorded<T, 1, Symbolic>;

using NodeId = std::uint32_t;
// One for each node. Unlike in a std::vector<bool>, each is quick to reach.
struct Flag {
  bool set = false;
  Flag(bool value = false) : set(value) {}  // NOLINT(*-explicit-*): it stands for a bool.
  operator bool() const { return set; }     // NOLINT(*-explicit-*)
};
using Flags = std::vector<Flag>;

inline constexpr std::size_t most_arguments = 8;

// A condition has the value 0 or 1. `expect` is a decision of the recorded run: its operands must stay equal.
enum class Operation : std::uint8_t {
  input,
  constant,
  negate,
  is_nan,
  is_inf,
  is_finite,
  is_normal,
  sign_bit,
  negation,
  add,
  subtract,
  multiply,
  divide,
  less,
  less_or_equal,
  equal,
  both,
  either,
  expect,
  select,
  call
};

// The operands of `select` and `call` are a list that starts at `a`. For `call`, `b` is the callee.
struct Step {
  Operation operation;
  NodeId a = 0, b = 0;
};

// A rule, whatever its type. Each function takes the values of all nodes and the arguments' places among them.
template <class T> class Callee {
 public:
  Callee() = default;
  Callee(const Callee&) = delete;
  Callee& operator=(const Callee&) = delete;
  virtual ~Callee() = default;

  virtual T value(const T* values, const NodeId* arguments) const = 0;
  virtual Dual<T> value(const Dual<T>* values, const NodeId* arguments) const = 0;

  // Only those in `moving` are written.
  virtual void slopes(const T* values, const NodeId* arguments, const T& v, T* out) const = 0;
  virtual void slopes(const Dual<T>* values, const NodeId* arguments, const Dual<T>& v, Dual<T>* out) const = 0;
  virtual void slopes(const Symbol<T>* values, const NodeId* arguments, const Symbol<T>& v, Symbol<T>* out) const = 0;

  std::string name;
  std::string parameter;  // Shown after the arguments, as the 2 of pow(x, 2).
  std::string source;     // Standard C++ with $0, $1 for the arguments, or empty if there is none.
  std::size_t arity = 0;
  unsigned moving = 0;  // As bits, the arguments that have a slope.
  bool is_square = false, has_poles = true;
  const void* type = nullptr;
};

template <class T> struct Tape {
  std::vector<Step> steps;
  std::vector<NodeId> lists;
  std::vector<std::shared_ptr<const Callee<T>>> callees;

  // Calls `visit` on each operand of a step.
  template <class Visit> FLUXION_INLINE void each_operand(const Step& step, const Visit& visit) const {
    if (step.operation >= Operation::select) {
      const std::size_t count = step.operation == Operation::select ? 3 : callees[step.b]->arity;
      for (std::size_t i = 0; i < count; ++i) visit(lists[step.a + i]);
    } else if (step.operation >= Operation::negate) {
      visit(step.a);
      if (step.operation >= Operation::add) visit(step.b);
    }
  }

  // Calls `visit` on each operand in which a step other than a selection has a slope.
  template <class Visit> void each_moving_operand(const Step& step, const Visit& visit) const {
    using enum Operation;
    if (step.operation == negate || (step.operation >= add && step.operation <= divide)) each_operand(step, visit);
    for (std::size_t k = 0; step.operation == call && callees[step.b]->moving >> k != 0; ++k) {
      if ((callees[step.b]->moving >> k & 1U) != 0) visit(lists[step.a + k]);
    }
  }

  [[nodiscard]] std::vector<NodeId> operands(NodeId node) const {
    std::vector<NodeId> all;
    each_operand(steps[node], [&](NodeId operand) { all.push_back(operand); });
    return all;
  }

  // Which nodes the roots are computed from, themselves included; with `decisions`, also what those rest on.
  [[nodiscard]] Flags ancestors(std::span<const NodeId> roots, bool decisions = false) const {
    Flags needed(steps.size());
    for (const NodeId root : roots) needed[root] = true;
    for (std::size_t i = steps.size(); i-- > 0;) {
      if (decisions && steps[i].operation == Operation::expect) needed[i] = true;
      if (needed[i]) each_operand(steps[i], [&](NodeId operand) { needed[operand] = true; });
    }
    return needed;
  }

  // The value of a step that has operands. S is T or Dual<T>.
  template <class S> FLUXION_INLINE S evaluate(const Step& step, const S* v) const {
    using enum Operation;
    switch (step.operation) {
      case add:
        return v[step.a] + v[step.b];
      case subtract:
        return v[step.a] - v[step.b];
      case multiply:
        return v[step.a] * v[step.b];
      case divide:
        return v[step.a] / v[step.b];
      case negate:
        return -v[step.a];
      case call:
        return callees[step.b]->value(v, &lists[step.a]);
      case select:
        return v[chosen(step, v)];
      default:
        return S(holds(step.operation, primal(v[step.a]), primal(v[step.b])) ? 1 : 0);
    }
  }

  // Calls visit(operand, slope) for each operand that moves the step's value. Selections and quotients are the
  // caller's to handle.
  template <class S, class Visit>
  FLUXION_INLINE void each_slope(const Step& step, const S& value, const S* v, const Visit& visit) const {
    using enum Operation;
    switch (step.operation) {
      case add:
        return visit(step.a, S(1)), visit(step.b, S(1));
      case subtract:
        return visit(step.a, S(1)), visit(step.b, S(-1));
      case multiply:
        return visit(step.a, v[step.b]), visit(step.b, v[step.a]);
      case negate:
        return visit(step.a, S(-1));
      case call: {
        const Callee<T>& callee = *callees[step.b];
        std::array<S, most_arguments> slopes;
        callee.slopes(v, &lists[step.a], value, slopes.data());
        for (std::size_t k = 0; callee.moving >> k != 0; ++k) {
          if ((callee.moving >> k & 1U) != 0) visit(lists[step.a + k], slopes[k]);
        }
        return;
      }
      default:
        return;
    }
  }

  // The operand that a selection passes on.
  template <class S> FLUXION_INLINE NodeId chosen(const Step& step, const S* v) const {
    return lists[step.a + (v[lists[step.a]] != 0 ? 1 : 2)];
  }

  // Hands a step's adjoint on, by add(operand, adjoint, slope).
  template <class S, class Add>
  FLUXION_INLINE void pull_back(const Step& step, const S& value, const S adjoint, const S* v, const Add& add) const {
    if (step.operation == Operation::select) return add(chosen(step, v), adjoint, S(1));
    if (step.operation == Operation::divide) {
      const S share = adjoint / v[step.b];  // The slope value / b could underflow where this product does not.
      return add(step.a, share, S(1)), add(step.b, share, S(-value));
    }
    each_slope(step, value, v,
               [&](NodeId operand, const S& slope) FLUXION_INLINE_LAMBDA { add(operand, adjoint, slope); });
  }

  // A step's tangent, as a Dual finds it: a zero tangent stays zero.
  template <class S> S push_forward(const Step& step, const S& value, const S* v, const S* tangents) const {
    bool moves = false;
    each_operand(step, [&](NodeId operand) { moves = moves || !is_zero(tangents[operand]); });
    if (!moves) return S(0);
    const auto times = [](const S& tangent, const S& slope) { return is_zero(tangent) ? tangent : S(tangent * slope); };
    if (step.operation == Operation::select) return tangents[chosen(step, v)];
    if (step.operation == Operation::divide) {
      const S rest = tangents[step.a] - times(tangents[step.b], value);
      return is_zero(rest) ? rest : S(rest / v[step.b]);
    }
    S sum(0);
    each_slope(step, value, v, [&](NodeId operand, const S& slope) { sum += times(tangents[operand], slope); });
    return sum;
  }

  static bool holds(Operation condition, const T& a, const T& b) {
    using enum Operation;
    switch (condition) {
      case is_nan:
        return IsNan::of(a);
      case is_inf:
        return IsInf::of(a);
      case is_finite:
        return IsFinite::of(a);
      case is_normal:
        return IsNormal::of(a);
      case sign_bit:
        return SignBit::of(a);
      case negation:
        return a == 0;
      case less:
        return a < b;
      case less_or_equal:
        return a <= b;
      case both:
        return a != 0 && b != 0;
      case either:
        return a != 0 || b != 0;
      case expect:
        return a == b || (IsNan::of(a) && IsNan::of(b));
      default:
        return a == b;
    }
  }
};

}  // namespace FLUXION_DETAIL
}  // namespace fluxion
