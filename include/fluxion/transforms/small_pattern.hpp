// Which derivatives of a function of at most 64 inputs can be non-zero. Each node's inputs are a set of bits.
#pragma once

#include <bit>

#include "fluxion/graph/dag.hpp"

namespace fluxion::FLUXION_DETAIL {

struct SmallPattern {
  static constexpr std::size_t most_inputs = 64;
  using Entry = std::pair<NodeId, NodeId>;

  std::vector<Entry> slopes;      // An output and an input.
  std::vector<Entry> curvatures;  // Two inputs, the later one first.

  SmallPattern() = default;

  // For the first `outputs` of f's outputs.
  template <class T> SmallPattern(const Function<T>& f, std::size_t outputs) {
    const Flags live = f.sources(std::span(f.outputs).first(outputs));
    std::vector<std::uint64_t> inputs_of(f.size());
    std::array<std::uint64_t, most_inputs> partners{};
    const auto join = [&](std::uint64_t a, std::uint64_t b) {
      each_bit(a, [&](NodeId j) { partners[j] |= b; });
      each_bit(b, [&](NodeId j) { partners[j] |= a; });
    };
    for (NodeId i = 0; i < f.size(); ++i) {
      const Operation& node = f.nodes[i];
      if (i < f.inputs) inputs_of[i] = std::uint64_t{1} << i;
      if (!live[i]) continue;
      f.each_source(node, [&](NodeId source) { inputs_of[i] |= inputs_of[source]; });
      if (node.opcode == Opcode::multiply) join(inputs_of[node.a], inputs_of[node.b]);
      if (node.opcode == Opcode::divide) join(inputs_of[i], inputs_of[node.b]);
      if (node.opcode == Opcode::call && f.callee(node).intrinsic != Intrinsic::abs) join(inputs_of[i], inputs_of[i]);
    }
    for (NodeId i = 0; i < outputs; ++i)
      each_bit(inputs_of[f.outputs[i]], [&](NodeId j) { slopes.emplace_back(i, j); });
    for (NodeId j = 0; j < f.inputs; ++j)
      each_bit(partners[j] << (63 - j) >> (63 - j), [&](NodeId k) { curvatures.emplace_back(j, k); });
  }

 private:
  template <class Visit> static void each_bit(std::uint64_t bits, const Visit& visit) {
    for (; bits != 0; bits &= bits - 1) visit(static_cast<NodeId>(std::countr_zero(bits)));
  }
};

}  // namespace fluxion::FLUXION_DETAIL
