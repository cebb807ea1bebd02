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
[[noreturn, gnu::noinline]] void branch_changed(const Tape<T>& tape, const Step& expectation, const S* values) {
  const Operation operation = tape.steps[expectation.a].operation;
  const auto outcome = [&](NodeId node) {
    return is_condition(operation) ? std::string(values[node] != 0 ? "true" : "false") : digits(primal(values[node]));
  };
  const std::string what = operation == Operation::input ? "an input that the function read"
                                                         : applied_to_values(tape, expectation.a, values);
  fail<BranchChanged>("the recording does not hold here: ", what, " is ", outcome(expectation.a), ", and was ",
                      outcome(expectation.b), ". Record again");
}

}  // namespace FLUXION_DETAIL
}  // namespace fluxion
