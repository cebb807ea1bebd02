// An algebra whose operations are calls. Each is compiled once, however often a function uses it.
#pragma once

#include "fluxion/core/number.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class Inlined> struct OutOfLine : Inlined {
  using X = typename Inlined::X;

  [[gnu::noinline]] static constexpr X negate(const X& a) { return Inlined::negate(a); }
  template <class B> [[gnu::noinline]] static constexpr X add(const X& a, const B& b) { return Inlined::add(a, b); }
  template <class A, class B> [[gnu::noinline]] static constexpr X subtract(const A& a, const B& b) {
    return Inlined::subtract(a, b);
  }
  template <class B> [[gnu::noinline]] static constexpr X multiply(const X& a, const B& b) {
    return Inlined::multiply(a, b);
  }
  template <class A, class B> [[gnu::noinline]] static constexpr X divide(const A& a, const B& b) {
    return Inlined::divide(a, b);
  }
  template <class R, class... Args> [[gnu::noinline]] static constexpr X apply(const R& rule, const Args&... args) {
    return Inlined::apply(rule, args...);
  }
};

}  // namespace fluxion::FLUXION_DETAIL
