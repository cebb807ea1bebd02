#pragma once

#include "names.hpp"

namespace fluxion {

/// A comparison, a cast or a read of a primal comes out differently than when it was recorded.
class BranchChanged : public std::domain_error {
 public:
  using std::domain_error::domain_error;
};

namespace FLUXION_DETAIL {

template <class T, class S>
[[noreturn, gnu::noinline]] void branch_changed(const Dag<T>& dag, const Operation& guard, const S* values) {
  const Opcode opcode = dag.nodes[guard.a].opcode;
  const auto outcome = [&](NodeId node) {
    return is_condition(opcode) ? std::string(values[node] != 0 ? "true" : "false") : digits(primal(values[node]));
  };
  const std::string what =
      opcode == Opcode::input ? "an input that the function read" : applied_to_values(dag, guard.a, values);
  fail<BranchChanged>("the recording does not hold here: ", what, " is ", outcome(guard.a), ", and was ",
                      outcome(guard.b), ". Record again");
}

}  // namespace FLUXION_DETAIL
}  // namespace fluxion
