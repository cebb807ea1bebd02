// The memory that a kernel runs in, and where each of its numbers lies there.
#pragma once

#include "fluxion/transforms/schedule.hpp"

namespace fluxion::FLUXION_DETAIL {

// A batch's kernel runs on this many points at a time. Each of its numbers is a row of them, side by side.
inline constexpr std::size_t run_length = 64;

struct Location {
  // The outputs' arrays follow these.
  enum Base : std::uint8_t { inputs, parameters, uniforms, memory, outputs };
  NodeId base = memory, row = no_node;  // A uniform's row is one number long.
};

// Generated code reads the bases.
template <class T> struct Frame {
  std::array<const T*, 3> sources;
  T* memory;
  std::array<T*, 4> outputs;
  bool threw = false;  // Whether a rule did.

  [[nodiscard]] FLUXION_CONDUIT const T* at(Location location, std::size_t lanes) const {
    return (location.base == Location::memory ? memory : sources[location.base]) +
           location.row * (location.base == Location::uniforms ? 1 : lanes);
  }
};

// Gives a location to each leaf, and a row of memory to each other node that is `kept` and has none yet. A row is used
// again once its last reader is done, the latest freed first, since that one is in the cache. Returns the number of
// rows, of which some may be taken already.
template <class T>
NodeId assign_locations(const Dag<T>& body, std::size_t inputs, const Flags& kept, std::vector<Location>& locations,
                        NodeId rows = 0) {
  std::vector<NodeId> reads(body.size());
  for (const Operation& node : body.nodes) body.each_operand(node, [&](NodeId operand) { ++reads[operand]; });
  locations.resize(body.size());
  const NodeId taken = rows;
  std::vector<NodeId> free;
  std::vector<NodeId> freed;
  for (NodeId i = 0; i < body.size(); ++i) {
    const Operation& node = body.nodes[i];
    if (node.opcode == Opcode::constant) locations[i] = {Location::uniforms, node.a};
    if (node.opcode == Opcode::input)
      locations[i] = node.a < inputs ? Location{Location::inputs, node.a}
                                     : Location{Location::parameters, node.a - static_cast<NodeId>(inputs)};
    if (is_leaf(node.opcode)) continue;
    body.each_operand(node, [&](NodeId operand) {
      if (--reads[operand] == 0 && kept[operand] && !is_leaf(body.nodes[operand].opcode) &&
          locations[operand].row >= taken)
        freed.push_back(locations[operand].row);
    });
    // The calls between two stages are made in any order, so they cannot take over each other's rows.
    if (!leaves_kernel(body, node)) {
      free.insert(free.end(), freed.begin(), freed.end());
      freed.clear();
    }
    if (!kept[i] || node.opcode == Opcode::store || locations[i].row != no_node) continue;
    if (free.empty()) free.push_back(rows++);
    locations[i].row = free.back();
    free.pop_back();
  }
  return rows;
}

}  // namespace fluxion::FLUXION_DETAIL
