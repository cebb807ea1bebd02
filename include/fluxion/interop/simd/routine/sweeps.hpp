// Turns traced tangents, which are linear in their seeds, into a circuit for a Jacobian that has no work on zeros.
#pragma once

#include <span>

#include "fluxion/interop/simd/trace/circuit.hpp"

namespace fluxion::FLUXION_DETAIL {

inline constexpr std::size_t most_paths = 8;

// What a function returned on each of its paths: the path's condition, then each output's value and tangent.
struct Paths {
  Roomy<Wire> wires;
  std::size_t outputs = 0, directions = 0;

  [[nodiscard]] std::size_t stride() const { return 1 + 2 * outputs; }
  [[nodiscard]] std::size_t count() const { return wires.size() / stride(); }
  [[nodiscard]] Wire condition(std::size_t path) const { return wires[path * stride()]; }
  [[nodiscard]] Wire value(std::size_t path, std::size_t i) const { return wires[path * stride() + 1 + 2 * i]; }
  [[nodiscard]] Wire tangent(std::size_t path, std::size_t i) const { return wires[path * stride() + 2 + 2 * i]; }

  friend bool operator==(const Paths&, const Paths&) = default;
};

template <class L> class Sweeps {
  using C = Circuit<L>;
  using Op = Gate::Op;

 public:
  C circuit;
  Roomy<Wire> entries;  // For each output its value, then its derivatives. The first is NaN at a point on no path.

  // Each returns whether the circuit is within the limit.
  bool forward(const C& traced, const Paths& paths, std::size_t limit) {
    const std::size_t n = paths.directions;
    if (!start(traced, paths, limit, n)) return false;
    derivatives_.assign(traced.gates.size() * n, C::zero);
    for (GateId i = C::fixed_gates; i < traced.gates.size(); ++i) {
      const Gate& gate = traced.gates[i];
      copy(i);
      if (gate.op == Op::seed && n > 0) derivatives_[i * n + gate.in[0]] = C::one;
      for (std::size_t j = 0; gate.kind == Gate::Kind::linear && j < n; ++j) {
        Wire& sum = derivatives_[i * n + j];
        each_edge(gate, [&](GateId operand, const auto& scale) {
          sum = circuit.add(sum, scale(derivatives_[operand * n + j]), true);
        });
      }
    }
    for (std::size_t i = 0; i < paths.outputs; ++i) {
      for (std::size_t j = 0; j < n; ++j) {
        entry(i, 1 + j) = by_path([&](std::size_t path) {
          const Wire tangent = paths.tangent(path, i);
          return signed_as(tangent, derivatives_[tangent.gate() * n + j]);
        });
      }
    }
    return finish();
  }

  bool backward(const C& traced, const Paths& paths, std::size_t limit) {
    if (!start(traced, paths, limit, paths.outputs)) return false;
    for (GateId i = C::fixed_gates; i < traced.gates.size(); ++i) copy(i);
    for (std::size_t i = 0; i < paths.outputs; ++i) {
      find_users(i);
      pull_back(i);
    }
    return finish();
  }

 private:
  bool start(const C& traced, const Paths& paths, std::size_t limit, std::size_t sweeps) {
    traced_ = &traced;
    paths_ = &paths;
    if (traced.gates.size() * sweeps > limit || paths.outputs * paths.directions > limit) return false;
    circuit.restart(limit);
    circuit.constants = traced.constants;
    copies_.assign({C::zero, C::one, C::minus_one, C::nan});
    copies_.resize(traced.gates.size());
    entries.assign(paths.outputs * (1 + paths.directions), C::zero);
    return true;
  }

  bool finish() {
    Wire on_any = C::zero;
    for (std::size_t path = 0; path < paths_->count(); ++path) on_any = circuit.add(on_any, condition(path));
    for (std::size_t i = 0; i < paths_->outputs; ++i)
      entry(i, 0) = by_path([&](std::size_t path) { return copied(paths_->value(path, i)); });
    entries[0] = circuit.select(on_any, entries[0], C::nan);
    for (Wire& wire : entries) wire = circuit.plain(wire);
    return !circuit.broken;
  }

  void copy(GateId i) {
    Gate gate = traced_->gates[i];
    if (gate.kind == Gate::Kind::linear) return;
    for (std::size_t k = 0; k < gate.arity; ++k) gate.in[k] = copies_[gate.in[k]].gate();
    copies_[i] = circuit.shared(gate);
  }

  // Calls visit(operand, scale) for each tangent that a tangent is made from. scale(d) is d times the slope there.
  template <class Visit> void each_edge(const Gate& gate, const Visit& visit) {
    if (gate.op == Op::multiply) {
      const Wire slope = copies_[gate.in[1]];
      visit(gate.in[0], [&](Wire d) { return circuit.multiply(d, slope == C::minus_one ? -C::one : slope); });
    } else if (gate.op == Op::select) {
      const Wire truth = copies_[gate.in[0]];
      visit(gate.in[1], [&](Wire d) { return circuit.select(truth, d, C::zero); });
      visit(gate.in[2], [&](Wire d) { return circuit.select(truth, C::zero, d); });
    } else if (gate.is_arithmetic()) {
      visit(gate.in[0], [](Wire d) { return d; });
      visit(gate.in[1], [&](Wire d) { return d.negated_if(gate.op == Op::subtract && d != C::zero); });
    }
  }

  // For each tangent, as bits, the paths on which this output depends on it.
  void find_users(std::size_t output) {
    users_.assign(traced_->gates.size(), 0);
    for (std::size_t path = 0; path < paths_->count(); ++path)
      users_[paths_->tangent(path, output).gate()] |= 1U << path;
    for (std::size_t i = users_.size(); i-- > C::fixed_gates;) {
      each_edge(traced_->gates[i], [&](GateId operand, const auto& /*scale*/) { users_[operand] |= users_[i]; });
    }
  }

  // An adjoint is right at the points of its users' paths, and may be anything at the others.
  void pull_back(std::size_t output) {
    derivatives_.assign(traced_->gates.size(), C::zero);
    const auto hand_on = [&](GateId to, Wire share, unsigned users) {
      if (to != C::zero.gate())
        derivatives_[to] = circuit.add(derivatives_[to], widened(share, users, users_[to]), true);
    };
    for (std::size_t path = 0; path < paths_->count(); ++path) {
      const Wire tangent = paths_->tangent(path, output);
      unsigned alike = 0;
      for (std::size_t other = 0; other < paths_->count(); ++other)
        alike |= paths_->tangent(other, output) == tangent ? 1U << other : 0;
      if (std::cmp_equal(std::countr_zero(alike), path)) hand_on(tangent.gate(), signed_as(tangent, C::one), alike);
    }
    for (std::size_t i = derivatives_.size(); i-- > C::fixed_gates;) {
      const Gate& gate = traced_->gates[i];
      if (derivatives_[i] == C::zero) continue;
      if (gate.op == Op::seed)
        entry(output, 1 + gate.in[0]) = widened(derivatives_[i], users_[i], (1U << paths_->count()) - 1);
      each_edge(gate, [&](GateId operand, const auto& scale) { hand_on(operand, scale(derivatives_[i]), users_[i]); });
    }
  }

  // A derivative that is right on the paths `from`, made zero on the rest of `to`.
  Wire widened(Wire d, unsigned from, unsigned to) {
    if (from == to || d == C::zero) return d;
    Wire on_any = C::zero;
    for (std::size_t path = 0; path < paths_->count(); ++path) {
      if ((from >> path & 1U) != 0) on_any = circuit.add(on_any, condition(path));
    }
    return signed_as(d, circuit.select(on_any, Wire::from(d.gate()), C::zero));
  }

  template <class At> Wire by_path(const At& at) {
    Wire result = at(0);
    for (std::size_t path = 1; path < paths_->count(); ++path)
      result = circuit.select(condition(path), at(path), result);
    return result;
  }

  static Wire signed_as(Wire sign, Wire d) { return d.negated_if(sign.is_negated() && d != C::zero); }
  [[nodiscard]] Wire copied(Wire wire) const { return copies_[wire.gate()].negated_if(wire.is_negated()); }
  [[nodiscard]] Wire condition(std::size_t path) const { return copied(paths_->condition(path)); }
  Wire& entry(std::size_t row, std::size_t column) { return entries[row * (1 + paths_->directions) + column]; }

  const C* traced_ = nullptr;
  const Paths* paths_ = nullptr;
  Roomy<Wire> copies_, derivatives_;
  Roomy<unsigned> users_;
};

}  // namespace fluxion::FLUXION_DETAIL
