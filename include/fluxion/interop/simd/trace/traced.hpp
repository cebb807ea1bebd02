// A plain number at one point, which notes in a circuit how it would be found at any other that takes the same path.
// A batch calls the user's function on duals of these.
#pragma once

#include "trace.hpp"

namespace fluxion {

// L is the lanes that the circuit will run on. N is unused: every number type has the same template parameters.
template <class T, std::size_t N, class L> class Traced;

template <class T, std::size_t N, class L> inline constexpr bool detail::is_number<Traced<T, N, L>> = true;
template <class T, std::size_t N, class L> inline constexpr bool detail::is_traced<Traced<T, N, L>> = true;

template <class T, std::size_t N, class L> class Traced {
 public:
  using Primal = T;

  Traced() = default;
  template <detail::ConvertsTo<T> U>
  Traced(const U& value) : value_(static_cast<T>(value)) {}  // NOLINT(*-explicit-*): as Dual.
  Traced(T value, const detail::Trace<L>& trace, detail::Wire wire)
      : value_(value), serial_(trace.serial()), wire_(wire) {}

  // From here on the path holds only the points that have this very value.
  [[nodiscard]] T primal() const { return detail::Algebra<Traced>::pinned(*this); }

  template <detail::PlainCast<T> U> explicit operator U() const {
    if constexpr (std::same_as<U, bool>) {
      return *this != 0;
    } else {
      return static_cast<U>(std::integral<U> ? (trunc(*this) + 0).primal() : primal());
    }
  }

  // As a tangent: whether it is zero at every point.
  [[nodiscard]] FLUXION_INLINE bool is_absent() const {
    return serial_ == 0 && std::bit_cast<typename detail::FloatBits<T>::Bits>(value_) == 0;
  }

  [[nodiscard]] FLUXION_INLINE detail::Wire wire_in(detail::Trace<L>& trace) const {
    if (serial_ == trace.serial()) return wire_;
    if (serial_ != 0) detail::Trace<L>::with_serial(serial_);
    return trace.circuit.constant(value_);
  }

  // A dual's quick tests. A point that needs the guard behind one gets a NaN or an infinity, and is then done alone.
  friend bool finite_bits(const Traced& /*x*/) { return true; }
  friend bool invertible_bits(const Traced& /*x*/) { return true; }

 private:
  friend struct detail::Algebra<Traced>;

  // They fit two registers.
  T value_ = 0;
  std::uint32_t serial_ = 0;
  detail::Wire wire_;
};

// Used as a bool it is a decision, which narrows the path. Between two numbers, `choose` makes it a selection.
template <class X> struct TracedCondition {
  X truth;

  operator bool() const { return detail::Algebra<X>::decide(truth); }  // NOLINT(*-explicit-*): it stands for a bool.

  TracedCondition operator!() const { return {1 - truth}; }
  friend TracedCondition both(const TracedCondition& a, const TracedCondition& b) { return {a.truth * b.truth}; }
  friend TracedCondition either(const TracedCondition& a, const TracedCondition& b) { return !both(!a, !b); }
};

template <class X, Branch A, Branch B>
auto choose(const TracedCondition<X>& condition, const A& if_true, const B& if_false) {
  using Result = Common<detail::Taken<A>, detail::Taken<B>, X>;
  const auto first = [&] { return static_cast<Result>(detail::take(if_true)); };
  const auto second = [&] { return static_cast<Result>(detail::take(if_false)); };
  if constexpr (Real<A> && Real<B> && requires(Result x) { detail::Algebra<Result>::blend(condition, x, x); }) {
    return detail::Algebra<Result>::blend(condition, first(), second());
  } else {
    return condition ? first() : second();
  }
}

}  // namespace fluxion
