// A calculation without branches, as gates that each follow their operands. No gate stands twice.
#pragma once

#include <bit>
#include <vector>

#include "fluxion/interop/simd/lanes/kernels.hpp"

namespace fluxion::FLUXION_DETAIL {

using GateId = std::uint32_t;

// A gate's result or its negation, which most gates can take for free.
struct Wire {
  std::uint32_t bits = 0;

  static constexpr Wire from(GateId gate) { return {gate << 1U}; }
  [[nodiscard]] constexpr GateId gate() const { return bits >> 1U; }
  [[nodiscard]] constexpr bool is_negated() const { return (bits & 1U) != 0; }
  [[nodiscard]] constexpr Wire negated_if(bool negate) const { return {bits ^ (negate ? 1U : 0U)}; }
  constexpr Wire operator-() const { return negated_if(true); }

  friend bool operator==(Wire, Wire) = default;
};

struct Gate {
  // The operand of the first three is an index. A `second_result` comes right after its call.
  enum class Op : std::uint8_t { constant, input, seed, add, subtract, multiply, select, call, second_result };

  // The same at every point; not so; or a tangent, and so linear in the seeds.
  enum class Kind : std::uint8_t { uniform, varying, linear };

  Op op;
  Kind kind;
  std::uint8_t arity = 0, kernel = 0;
  std::array<GateId, most_operands> in{};

  [[nodiscard]] bool is_arithmetic() const { return op >= Op::add && op <= Op::select; }

  [[nodiscard]] FLUXION_INLINE bool is_like(const Gate& other) const {
    return in[0] == other.in[0] && in[1] == other.in[1] && in[2] == other.in[2] && in[3] == other.in[3] &&
           kernel == other.kernel;
  }
};

// With room for an everyday function, so that a refill that takes another path allocates nothing.
template <class Entry> struct Roomy : std::vector<Entry> {
  Roomy() { this->reserve(1024); }
};

template <class L> class Circuit {
  using T = Scalar<L>;
  using Op = Gate::Op;
  using Kind = Gate::Kind;

 public:
  // `zero` stands for an absent derivative, which even an infinite slope leaves so. A user's 0 has another gate.
  static constexpr Wire zero = Wire::from(0), one = Wire::from(1), minus_one = Wire::from(2), nan = Wire::from(3);
  static constexpr GateId fixed_gates = 4;

  Roomy<Gate> gates;
  Roomy<T> constants;
  Roomy<Kernel<L>> kernels;

  // Set when it outgrows its limit, or is asked for what it cannot express. Its gates then mean nothing.
  bool broken = false;

  void restart(std::size_t limit) {
    limit_ = limit;
    broken = false;
    constants.assign({T(0), T(1), T(-1), std::numeric_limits<T>::quiet_NaN()});
    kernels.clear();
    approximate_.clear();
    gates.clear();
    for (GateId i = 0; i < fixed_gates; ++i) gates.push_back({Op::constant, Kind::uniform, 0, 0, {i}});
    index(1024);
  }

  // Forgets the later gates.
  void cut(std::size_t size) {
    gates.resize(size);
    approximate_.clear();
    broken = false;
    index(table_.size());
  }

  [[nodiscard]] Kind kind(Wire wire) const { return gates[wire.gate()].kind; }
  [[nodiscard]] bool is_tangent(Wire wire) const { return wire == zero || kind(wire) == Kind::linear; }

  [[gnu::noinline, gnu::flatten]] Wire constant(T value) {
    constants.push_back(value);
    const Wire wire = shared({Op::constant, Kind::uniform, 0, 0, {static_cast<GateId>(constants.size() - 1)}});
    if (gates[wire.gate()].in[0] + 1 != constants.size()) constants.pop_back();
    return wire;
  }
  Wire input(std::size_t index) { return shared({Op::input, Kind::varying, 0, 0, {static_cast<GateId>(index)}}); }
  Wire seed(std::size_t index) { return shared({Op::seed, Kind::linear, 0, 0, {static_cast<GateId>(index)}}); }

  // -a - b and -(a + b) differ in the sign of a zero, which means nothing to a derivative.
  Wire add(Wire a, Wire b, bool is_derivative = false) {
    if (a == zero || b == zero) return a == zero ? b : a;
    broken |= (kind(a) == Kind::linear) != (kind(b) == Kind::linear);
    if (a.is_negated() && b.is_negated()) {
      if (is_derivative || kind(a) == Kind::linear) return -binary(Op::add, a, b);
      a = plain(a);
    }
    if (a.is_negated()) std::swap(a, b);
    return binary(b.is_negated() ? Op::subtract : Op::add, a, b);
  }

  // A tangent becomes the first operand.
  Wire multiply(Wire a, Wire b) {
    if (a == zero || b == zero) return zero;
    if (kind(a) < kind(b) || a.gate() == one.gate()) std::swap(a, b);
    broken |= kind(b) == Kind::linear;
    const Wire product = b.gate() == one.gate() ? Wire::from(a.gate()) : binary(Op::multiply, a, b);
    return product.negated_if(a.is_negated() != b.is_negated());
  }

  Wire select(Wire condition, Wire a, Wire b) {
    if (a == b || condition == one) return a;
    if (a == one && b == zero) return condition;
    const Kind widest = std::max({kind(a), kind(b), Kind::varying});
    broken |= widest == Kind::linear && !(is_tangent(a) && is_tangent(b));
    if (b == zero && a.is_negated() && widest == Kind::linear) return -select(condition, -a, b);
    return shared({Op::select, widest, 3, 0, {plain(condition).gate(), plain(a).gate(), plain(b).gate()}});
  }

  template <std::same_as<Wire>... Operands> Wire call(const Kernel<L>& kernel, Operands... operands) {
    const auto place = static_cast<std::size_t>(std::ranges::find(kernels, kernel) - kernels.begin());
    if (place == kernels.size()) kernels.push_back(kernel);
    broken |= place > 255 || ((kind(operands) == Kind::linear) || ...);
    return shared(
        {Op::call, Kind::varying, sizeof...(operands), static_cast<std::uint8_t>(place), {plain(operands).gate()...}});
  }
  Wire second_result(Wire call) { return shared({Op::second_result, Kind::varying, 1, 0, {call.gate()}}); }

  // Whether a vector function has gone into it.
  bool is_approximate(Wire wire) {
    for (std::size_t i = approximate_.size(); i <= wire.gate(); ++i) {
      const Gate& gate = gates[i];
      bool any = gate.op == Op::call && kernels[gate.kernel].is_approximate;
      for (std::size_t k = 0; k < gate.arity; ++k) any = any || approximate_[gate.in[k]] != 0;
      approximate_.push_back(any ? 1 : 0);
    }
    return approximate_[wire.gate()] != 0;
  }

  // 1 where a condition has the outcome. A near tie of approximate numbers has neither, so its point is taken alone.
  Wire has_outcome(Wire condition, bool outcome) {
    const Gate gate = gates[condition.gate()];
    if (gate.op == Op::call && kernels[gate.kernel].run_with_margin != nullptr && is_approximate(condition))
      return call({kernels[gate.kernel].run_with_margin, outcome ? 1U : 0U}, Wire::from(gate.in[0]),
                  Wire::from(gate.in[1]));
    return outcome ? condition : add(constant(1), -condition);
  }

  // The same number, with any negation carried out.
  Wire plain(Wire wire) { return wire.is_negated() ? binary(Op::multiply, wire, minus_one) : wire; }

  // The gate that is like this one, which is added if there is none.
  FLUXION_INLINE Wire shared(const Gate gate) {
    GateId& entry = table_[find(gate)];
    if (entry != 0) return Wire::from(entry);
    const GateId added = entry = static_cast<GateId>(gates.size());
    if (4 * gates.size() >= table_.size()) [[unlikely]]
      return grow(gate);
    gates.emplace_back() = gate;
    return Wire::from(added);
  }

 private:
  using Bits = typename FloatBits<T>::Bits;

  Wire binary(Op op, Wire a, Wire b) { return shared({op, std::max(kind(a), kind(b)), 2, 0, {a.gate(), b.gate()}}); }

  // A constant goes by its bits.
  [[nodiscard]] FLUXION_INLINE std::uint64_t key(const Gate& gate) const {
    return gate.op == Op::constant ? std::bit_cast<Bits>(constants[gate.in[0]])
                                   : gate.in[0] | std::uint64_t{gate.in[1]} << 32U;
  }

  // Open addressing: a node of std::unordered_map would cost an allocation, and more time than all the rest.
  [[nodiscard]] FLUXION_INLINE std::size_t find(const Gate& gate) const {
    const std::uint64_t wanted = key(gate);
    const std::uint64_t extra =
        static_cast<std::uint64_t>(gate.op) + std::uint64_t{8} * (gate.kernel + gate.in[2] + gate.in[3]);
    std::size_t place = (wanted + (wanted >> 29U) + (extra << 20U)) * 0x9e3779b97f4a7c15U >> shift_;
    for (; table_[place] != 0; place = (place + 1) & (table_.size() - 1)) {
      const Gate& other = gates[table_[place]];
      if (other.op == gate.op && (gate.op == Op::constant ? key(other) == wanted : other.is_like(gate))) break;
    }
    return place;
  }

  [[gnu::noinline]] Wire grow(const Gate gate) {
    gates.push_back(gate);
    broken |= gates.size() > limit_;
    index(4 * table_.size());
    return Wire::from(static_cast<GateId>(gates.size() - 1));
  }

  [[gnu::noinline]] void index(std::size_t size) {
    table_.assign(size, 0);
    shift_ = std::countl_zero(std::uint64_t{size - 1});
    for (GateId i = fixed_gates; i < gates.size(); ++i) table_[find(gates[i])] = i;
  }

  Roomy<char> approximate_;  // For the gates that have been asked about.
  Roomy<GateId> table_;
  int shift_ = 0;
  std::size_t limit_ = 0;
};

}  // namespace fluxion::FLUXION_DETAIL
