// Duals for a pass that is seldom run. Their guarded operations are calls, shared by all tags, and so quick to compile.
#pragma once

#include "dual_algebra.hpp"
#include "out_of_line.hpp"

namespace fluxion::FLUXION_DETAIL {

namespace no_adl {
template <class Tag> struct Seldom;
}

template <class Tag> inline constexpr bool is_seldom = false;
template <class Tag> inline constexpr bool is_seldom<Seldom<Tag>> = true;

template <class T, std::size_t N, class Tag> struct Algebra<Dual<T, N, Seldom<Tag>>> : DualAlgebra<T, N, Seldom<Tag>> {
  using X = Dual<T, N, Seldom<Tag>>;

  template <class B> static X multiply(const X& a, const B& b) {
    return tagged(Shared::multiply(untagged(a), untagged(b)));
  }
  template <class A, class B> static X divide(const A& a, const B& b) {
    return tagged(Shared::divide(untagged(a), untagged(b)));
  }
  template <class R, class... Args> static X apply(const R& rule, const Args&... args) {
    return tagged(Shared::apply(rule, untagged(args)...));
  }

 private:
  using Shared = OutOfLine<DualAlgebra<T, N, void>>;

  static Dual<T, N> untagged(const X& x) { return std::bit_cast<Dual<T, N>>(x); }
  static T untagged(const T& constant) { return constant; }
  static X tagged(const Dual<T, N>& x) { return std::bit_cast<X>(x); }
};

}  // namespace fluxion::FLUXION_DETAIL
