// Tangents that also say which inputs they came from, whatever their values. That checks a sparsity pattern exactly.
// Each direction has a mark: the bitwise or of the codes of the inputs that were seeded in it and have reached the
// number.
#pragma once

#include <bit>

#include "dual_algebra.hpp"

namespace fluxion::FLUXION_DETAIL {

using Mark = std::uint32_t;

inline constexpr std::size_t most_marked_inputs = std::size_t{1} << 27U;

// A Berger code: the index, then the count of its zero bits. No such code has all the ones of another, so a mark equals
// an input's code only if no other input has added to it. None is 0.
constexpr Mark code_of(std::size_t input) {
  const auto index = static_cast<Mark>(input);
  return index << 5U | static_cast<Mark>(27 - std::popcount(index));
}

namespace no_adl {
template <class Tag> struct Marked;
}

template <class T, std::size_t N> struct MarkedTangents {
  using Values = Tangents<T, N>;
  using Marks = std::array<Mark, N>;

  Values values;
  Marks marks;

  FLUXION_CONDUIT static MarkedTangents zero() { return {Values::zero(), {}}; }
  [[nodiscard]] FLUXION_CONDUIT MarkedTangents copy() const { return {values.copy(), marks}; }
  [[nodiscard]] FLUXION_CONDUIT MarkedTangents taken() { return {values.taken(), marks}; }
  [[nodiscard]] FLUXION_CONDUIT bool is_zero() const { return values.is_zero(); }

  // A solver takes numbers apart and assembles others from the parts. Each of those gets the marks of all that it read.
  T operator[](std::size_t i) const {
    if (std::exchange(reassembled, false)) taken_apart = {};
    taken_apart = united(taken_apart, marks);
    return values[i];
  }
  void set(std::size_t i, const T& value) {
    values.set(i, value);
    marks = united(marks, taken_apart);
    reassembled = true;
  }
  static void forget_parts() { taken_apart = {}; }

  FLUXION_CONDUIT friend MarkedTangents operator-(const MarkedTangents& a) { return {-a.values, a.marks}; }
  FLUXION_CONDUIT friend MarkedTangents operator+(const MarkedTangents& a, const MarkedTangents& b) {
    return {a.values + b.values, united(a.marks, b.marks)};
  }
  FLUXION_CONDUIT friend MarkedTangents operator-(const MarkedTangents& a, const MarkedTangents& b) {
    return {a.values - b.values, united(a.marks, b.marks)};
  }
  FLUXION_CONDUIT static MarkedTangents combination(const MarkedTangents& a, const T& s, const MarkedTangents& b,
                                                    const T& t) {
    return {Values::combination(a.values, s, b.values, t), united(a.marks, b.marks)};
  }
  FLUXION_CONDUIT static MarkedTangents scaled_difference(const MarkedTangents& a, const MarkedTangents& b, const T& s,
                                                          const T& t) {
    return {Values::scaled_difference(a.values, b.values, s, t), united(a.marks, b.marks)};
  }
  template <class S> [[nodiscard]] FLUXION_CONDUIT MarkedTangents times_finite(const S& s) const {
    return {values.times_finite(s), marks};
  }
  template <class S> [[nodiscard]] FLUXION_CONDUIT MarkedTangents times_any(const S& s) const {
    return {values.times_any(s), marks};
  }
  template <class S> [[nodiscard]] FLUXION_CONDUIT MarkedTangents over_any(const S& s) const {
    return {values.over_any(s), marks};
  }

  FLUXION_CONDUIT static Marks united(const Marks& a, const Marks& b) {
    Marks both;
    for (std::size_t i = 0; i < N; ++i) both[i] = a[i] | b[i];
    return both;
  }

 private:
  static inline thread_local Marks taken_apart{};
  static inline thread_local bool reassembled = false;
};

template <class T, std::size_t N, class Tag> struct Storage<T, N, Marked<Tag>> {
  using type = MarkedTangents<T, N>;
};

template <class T, std::size_t N, class Tag> using MarkedDuals = Dual<T, N, Marked<Tag>>;

template <class T, std::size_t N, class Tag> inline constexpr bool can_survey<MarkedDuals<T, N, Tag>> = false;

template <class T, std::size_t N, class Tag> struct Algebra<MarkedDuals<T, N, Tag>> : DualAlgebra<T, N, Marked<Tag>> {
  using X = MarkedDuals<T, N, Tag>;

  // The argument that `min` or `max` passes on depends on the other too.
  FLUXION_CONDUIT static X selected(X chosen, const X& other) {
    auto& marks = Algebra::tangents(chosen).marks;
    marks = MarkedTangents<T, N>::united(marks, Algebra::tangents(other).marks);
    return chosen;
  }

  template <class Test> FLUXION_CONDUIT static bool each_derivative_passes(const X& x, const Test& test) {
    for (std::size_t i = 0; i < N; ++i) {
      if (!test(Algebra::tangents(x).values[i])) return false;
    }
    return true;
  }
};

}  // namespace fluxion::FLUXION_DETAIL
