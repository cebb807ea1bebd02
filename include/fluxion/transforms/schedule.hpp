// Puts a calculation without branches in the order in which a kernel runs it.
//
// What is the same at every point goes into a prologue. The rest is cut into stages of arithmetic, with calls of rules
// between them. A call is made as early as it can be, so that like calls come together; all else is done as late as it
// can be, so that few values are kept across the calls. A product with one use joins the sum that it is for.
#pragma once

#include "prune.hpp"

namespace fluxion::FLUXION_DETAIL {

// A kernel writes to four arrays: the values, the slopes, the curvatures, and one number that checks them.
struct OutputPlace {
  static constexpr NodeId check = 3;
  NodeId array, index;

  [[nodiscard]] NodeId packed() const { return index << 2U | array; }
  static OutputPlace of(const Operation& store) { return {store.b & 3U, store.b >> 2U}; }
};

template <class T> struct Schedule {
  // The prologue's first nodes are these numbers, which the body's bit operations need.
  static constexpr NodeId minus_zero = 0, one = 1, all_bits = 2, fixed_nodes = 3;

  Dag<T> prologue;
  Dag<T> body;  // Each of its constants is the prologue's node `a`.
};

// Whether a node needs a function outside the kernel.
template <class T> bool leaves_kernel(const Dag<T>& dag, const Operation& node) {
  return node.opcode == Opcode::call && dag.callee(node).intrinsic == Intrinsic::none;
}

template <class T> class Scheduler {
  using enum Opcode;

 public:
  Schedule<T> result;

  // The check is 0 if all is well, 1 where `holds` does not, and NaN where an output is not finite.
  Scheduler(const Dag<T>& dag, const std::array<std::vector<NodeId>, 3>& outputs, NodeId holds)
      : dag_(&dag), states_(dag.size()) {
    Dag<T>& body = result.body;
    body.callees = result.prologue.callees = dag.callees;
    result.prologue.constants = dag.constants;
    result.prologue.constants.insert(result.prologue.constants.end(), {-T(0), T(1)});
    const auto fixed = static_cast<NodeId>(dag.constants.size());
    result.prologue.nodes = {{constant, fixed}, {constant, fixed + 1}, {equal, Schedule<T>::one, Schedule<T>::one}};
    for (NodeId array = 0; array < outputs.size(); ++array) {
      for (NodeId k = 0; k < outputs[array].size(); ++k) {
        State& state = states_[outputs[array][k]];
        stores_.push_back(
            {OutputPlace{array, k}.packed(), std::exchange(state.first_store, static_cast<NodeId>(stores_.size()))});
        ++state.uses;
      }
    }
    ++states_[holds].uses;
    const std::vector<NodeId> order = in_stages();
    for (const NodeId i : order) {
      write(i);
      if (!leaves_kernel(dag, dag.nodes[i])) write_stores(i);
    }
    for (NodeId i = 0; i < dag.size(); ++i) write_stores(i);
    const NodeId one = append({constant, Schedule<T>::one});
    if (total_ == no_node) total_ = one;
    NodeId check = append({subtract, total_, total_});
    if (dag.nodes[holds].opcode != constant)
      check = append(body.with_operands({select, 0}, {placed(holds), check, one}));
    append({store, dag.nodes[holds].opcode == constant && dag.constants[dag.nodes[holds].a] == 0 ? one : check,
            OutputPlace{OutputPlace::check, 0}.packed()});
  }

 private:
  struct State {
    NodeId uses = 0;
    NodeId height = 0;     // The most calls on a way from an input to here.
    NodeId due = no_node;  // The first stage that uses it.
    NodeId place = no_node, place_in_prologue = no_node;
    NodeId first_store = no_node;
    bool is_uniform = false, is_fused = false;
  };
  struct Store {
    NodeId to, next;
  };

  // Writes the prologue, and returns the operations of the body.
  std::vector<NodeId> in_stages() {
    const Dag<T>& dag = *dag_;
    for (NodeId i = dag.size(); i-- > 0;) {
      if (states_[i].uses > 0) dag.each_operand(dag.nodes[i], [&](NodeId operand) { ++states_[operand].uses; });
    }
    std::vector<NodeId> operations;
    NodeId last = 0;
    for (NodeId i = 0; i < dag.size(); ++i) {
      const Operation& node = dag.nodes[i];
      State& state = states_[i];
      if (state.uses == 0 || node.opcode == input) continue;
      state.is_uniform = true;
      dag.each_operand(node, [&](NodeId operand) {
        state.is_uniform = state.is_uniform && states_[operand].is_uniform;
        state.height = std::max(state.height, states_[operand].height);
      });
      if (state.is_uniform) {
        Dag<T>& prologue = result.prologue;
        state.place_in_prologue = prologue.size();
        prologue.nodes.push_back(prologue.with_operands(
            node, dag.operands(i, [&](NodeId operand) { return states_[operand].place_in_prologue; })));
        continue;
      }
      if (leaves_kernel(dag, node)) last = std::max(last, ++state.height);
      if (const NodeId product = product_in(node); product != no_node) states_[product].is_fused = true;
      operations.push_back(i);
    }
    for (std::size_t k = operations.size(); k-- > 0;) {
      const Operation& node = dag.nodes[operations[k]];
      State& state = states_[operations[k]];
      state.due = leaves_kernel(dag, node) ? state.height - 1 : std::min(state.due, last);
      dag.each_operand(node, [&](NodeId operand) { states_[operand].due = std::min(states_[operand].due, state.due); });
    }
    std::erase_if(operations, [&](NodeId i) { return states_[i].is_fused; });
    std::vector<NodeId> order(operations.size());
    counting_sort(operations, order, 2 * (last + std::size_t{1}),
                  [&](NodeId i) { return 2 * states_[i].due + (leaves_kernel(dag, dag.nodes[i]) ? 1U : 0U); });
    return order;
  }

  // The operand of a sum that it may be fused with. The later product is the one that would hold it up.
  [[nodiscard]] NodeId product_in(const Operation& sum) const {
    if ((sum.opcode != add && sum.opcode != subtract) || sum.exact) return no_node;
    for (const NodeId term : {std::max(sum.a, sum.b), std::min(sum.a, sum.b)}) {
      if (dag_->nodes[term].opcode == multiply && states_[term].uses == 1 && !states_[term].is_uniform) return term;
    }
    return no_node;
  }

  NodeId append(const Operation node) {
    result.body.nodes.push_back(node);
    return result.body.size() - 1;
  }

  // A leaf is added when it is first used.
  NodeId placed(NodeId i) {
    State& state = states_[i];
    if (state.place == no_node)
      state.place = append(state.is_uniform ? Operation(constant, state.place_in_prologue) : dag_->nodes[i]);
    return state.place;
  }

  void write(NodeId i) {
    Operation node = dag_->nodes[i];
    OperandList x;
    if (const NodeId product = product_in(node); product == no_node) {
      x = dag_->operands(i, [&](NodeId operand) { return placed(operand); });
    } else {
      const bool first = product == node.a;
      x = {placed(dag_->nodes[product].a), placed(dag_->nodes[product].b), placed(first ? node.b : node.a)};
      const Opcode difference = first ? multiply_subtract : subtract_product;
      node = {node.opcode == add ? multiply_add : difference, 0};
    }
    states_[i].place = append(result.body.with_operands(node, x));
  }

  void write_stores(NodeId i) {
    NodeId k = std::exchange(states_[i].first_store, no_node);
    if (k == no_node) return;
    const NodeId value = placed(i);
    for (; k != no_node; k = stores_[k].next) append({store, value, stores_[k].to});
    const Operation& node = dag_->nodes[i];
    if (node.opcode != constant || !IsFinite::of(dag_->constants[node.a]))
      total_ = total_ == no_node ? value : append({add, total_, value});
  }

  const Dag<T>* dag_;
  std::vector<State> states_;
  std::vector<Store> stores_;
  NodeId total_ = no_node;  // The sum of the outputs, which is finite only if each of them is.
};

}  // namespace fluxion::FLUXION_DETAIL
