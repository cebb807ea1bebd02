// A backward sweep that gives what forward mode gives. Where an adjoint is not finite, or has underflowed on its way to
// a large tangent, the order of the products matters. The inputs concerned then get a forward sweep each.
#pragma once

#include "fluxion/core/fallback.hpp"
#include "fluxion/drivers/underflow.hpp"
#include "fluxion/graph/dag.hpp"
#include "fluxion/numbers/planes.hpp"

namespace fluxion::FLUXION_DETAIL {

// S is T, or a Dual<T> for the derivative of the sweep along a direction.
template <class T, class S> class CarefulSweep {
 public:
  struct Seed {
    NodeId node;
    S weight;
  };

  std::vector<Seed> seeds;
  // Of the seeds' weighted sum, in each of the first `count` nodes.
  std::vector<S> adjoints;
  Fallback fallback = Fallback::none;

  // The inputs that matter are among the first `inputs` nodes.
  void run(const Dag<T>& dag, const S* values, std::size_t count, std::size_t inputs) {
    dag_ = &dag;
    values_ = values;
    const UnderflowWatch watch;
    fallback = Fallback::none;
    backward(count);
    const T lost = std::floating_point<T> && UnderflowWatch::seen() ? most_lost_to_underflow() : T(0);
    for (NodeId input = 0; input < inputs; ++input) {
      if (dag.nodes[input].opcode != Opcode::input || !live_[input]) continue;
      const bool finite = all_finite(adjoints[input]);
      if (finite && !(smallest_part(adjoints[input]) * std::numeric_limits<T>::epsilon() < lost)) continue;
      if (fallback != Fallback::not_finite) fallback = finite ? Fallback::underflow : Fallback::not_finite;
      forward([&](NodeId other) { return other == input ? 1 : 0; });
      adjoints[input] = 0;
      for (const auto& [node, weight] : seeds) {
        if (!is_zero(weight)) adjoints[input] += weight * tangents_[node];
      }
    }
  }

 private:
  // It passes over the nodes that no seed rests on, whose slopes may be anything.
  void backward(std::size_t count) {
    adjoints.assign(count, S(0));
    live_.assign(count, false);
    const auto add = [&](NodeId node, const S& adjoint, const S& slope) {
      live_[node] = true;
      if (!is_zero(slope)) adjoints[node] += adjoint * slope;
      if (is_zero(slope) && !all_finite(adjoint)) fallback = Fallback::not_finite;  // The zero hides a pole.
    };
    for (const auto& [node, weight] : seeds) {
      if (!is_zero(weight)) add(node, weight, S(1));
    }
    for (std::size_t i = count; i-- > 0;) {
      if (live_[i]) dag_->pull_back(dag_->nodes[i], values_[i], adjoints[i], values_, add);
    }
  }

  template <class Direction> void forward(const Direction& direction) {
    tangents_.assign(adjoints.size(), S(0));
    set_passed_pole(false);
    for (NodeId i = 0; i < tangents_.size(); ++i) {
      const Operation& node = dag_->nodes[i];
      if (!live_[i]) continue;
      tangents_[i] = node.opcode == Opcode::input ? S(direction(i))
                                                  : dag_->push_forward(node, values_[i], values_, tangents_.data());
    }
  }

  // A bound on the error in an input's adjoint, or 0 if forward mode would lose about as much.
  T most_lost_to_underflow() {
    using std::abs, std::sqrt;
    using Limits = std::numeric_limits<T>;
    forward([](NodeId input) { return static_cast<T>(generic_weight(input)); });
    T largest = 0;
    for (std::size_t i = 0; i < adjoints.size(); ++i) {
      if (!(smallest_part(adjoints[i]) < Limits::min())) continue;
      for (std::size_t part = 0; part < Parts<S>::count; ++part)
        largest = std::max<T>(largest, abs(Parts<S>::get(tangents_[i], part)));
    }
    return largest > 1 / sqrt(Limits::epsilon()) ? T(largest * Limits::min()) : T(0);
  }

  static T smallest_part(const S& x) {
    using std::abs;
    return std::min<T>(abs(Parts<S>::get(x, 0)), abs(Parts<S>::get(x, Parts<S>::count - 1)));
  }

  const Dag<T>* dag_ = nullptr;
  const S* values_ = nullptr;
  Flags live_;
  std::vector<S> tangents_;
};

}  // namespace fluxion::FLUXION_DETAIL
