// A rule as a graph sees it, whatever its type.
#pragma once

#include <optional>
#include <string>

#include "fluxion/numbers/dual_algebra.hpp"
#include "fluxion/numbers/functions.hpp"
#include "operation.hpp"

namespace fluxion {

/// The tag of a number that notes its operations in a graph, for derivatives up to an order.
template <int Order> struct OnGraph;

namespace FLUXION_DETAIL {

inline constexpr int any_order = -1;

// A node of a derivative. It is simplified as it is made, and its branches become selections.
template <class T> using Symbol = Dual<T, 1, OnGraph<0>>;

// The rules that are one or two instructions.
enum class Intrinsic : std::uint8_t { none, abs, sign, sqrt, floor, ceil, trunc };

// Each function takes the values of all nodes, and the arguments' places among them.
template <class T> class Callee {
 public:
  Callee() = default;
  Callee(const Callee&) = delete;
  Callee& operator=(const Callee&) = delete;
  virtual ~Callee() = default;

  virtual T value(const T* values, const NodeId* arguments) const = 0;
  // Only the slopes in `moving` are written.
  virtual void slopes(const T* /*values*/, const NodeId* /*arguments*/, const T& /*v*/, T* /*out*/) const { refuse(); }

  virtual Dual<T> value(const Dual<T>* /*values*/, const NodeId* /*arguments*/) const { refuse(); }
  virtual void slopes(const Dual<T>* /*values*/, const NodeId* /*arguments*/, const Dual<T>& /*v*/,
                      Dual<T>* /*out*/) const {
    refuse();
  }

  virtual void slopes(const Symbol<T>* /*arguments*/, const Symbol<T>& /*v*/, Symbol<T>* /*out*/) const { refuse(); }
  // The derivatives of slope k, which is `s`, if the rule states them. Returns whether it does.
  virtual bool curvatures(std::size_t /*k*/, const Symbol<T>* /*arguments*/, const Symbol<T>& /*v*/,
                          const Symbol<T>& /*s*/, Symbol<T>* /*out*/) const {
    return false;
  }
  // Writes the value in simpler operations, if those have vector forms that the rule lacks. Returns whether it did.
  virtual bool expand(const Symbol<T>* /*arguments*/, Symbol<T>* /*out*/) const { return false; }

  [[nodiscard]] bool moves_with(std::size_t k) const { return (moving >> k & 1U) != 0; }
  [[nodiscard]] bool may_be_vectorized() const {
    return is_built_in && intrinsic == Intrinsic::none && !is_small_power;
  }
  [[nodiscard]] bool is_same_as(const Callee& other) const {
    return this == &other || (is_plain_data && type == other.type && state == other.state);
  }

  std::string name;
  std::string parameter;  // Shown after the arguments, as the 2 of pow(x, 2).
  std::string source;     // Standard C++ with $0, $1 for the arguments, or empty if there is none.
  std::uint8_t arity = 0;
  unsigned moving = 0;  // As bits, the arguments that have a slope.
  Intrinsic intrinsic = Intrinsic::none;
  bool is_built_in = false, is_small_power = false, has_poles = true, has_jumps = false, has_kink = false;
  // Whether `type` and `state` say all about it. It is then too small to point at anything, and may outlive its call.
  bool is_plain_data = false;
  const void* type = nullptr;
  std::uint32_t state = 0;
  T (*direct)(T, T) = nullptr;  // The value of a standard function of one or two built-in numbers, for machine code.

 protected:
  [[noreturn]] void refuse() const {
    fail<std::logic_error>("the slope of ", name, " takes plain numbers only. Make it a template");
  }
};

}  // namespace FLUXION_DETAIL
}  // namespace fluxion
