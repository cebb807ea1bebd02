// Any number, however nested, as a row of plain parts. Part 0 is the primal. Over a matrix, each part is a plane.
#pragma once

#include "operators.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class X> struct Parts {
  static constexpr std::size_t count = 1;
  static constexpr int order = 0;

  static constexpr int degree(std::size_t /*part*/) { return 0; }
  FLUXION_INLINE static const X& get(const X& x, std::size_t /*part*/) { return x; }
  template <class At> FLUXION_INLINE static X make(const At& at, std::size_t first = 0) { return at(first); }
};

template <Number X> struct Parts<X> {
  using Below = Parts<typename X::Primal>;
  static constexpr std::size_t count = Below::count * (1 + Algebra<X>::size);

  // The highest derivative. A product of more than this many numbers with primal 0 is zero in every part.
  static constexpr int order = Below::order + Algebra<X>::order;

  static constexpr int degree(std::size_t part) {
    return Below::degree(part % Below::count) + (part < Below::count ? 0 : Algebra<X>::degree(part / Below::count - 1));
  }
  FLUXION_INLINE static Scalar<X> get(const X& x, std::size_t part) {
    if (part < Below::count) return Below::get(x.primal(), part);
    return Below::get(Algebra<X>::derivative(x, part / Below::count - 1), part % Below::count);
  }
  template <class At> FLUXION_INLINE static X make(const At& at, std::size_t first = 0) {
    return Algebra<X>::assemble(Below::make(at, first), [&](std::size_t i) FLUXION_INLINE_LAMBDA {
      return Below::make(at, first + (i + 1) * Below::count);
    });
  }
};

template <class X> inline constexpr bool has_planes = true;
template <Number X> inline constexpr bool has_planes<X> = has_planes<typename X::Primal>;

// The derivatives of x on another primal.
template <Number X> X with_primal(const X& x, const Scalar<X>& value) {
  if constexpr (Plain<typename X::Primal> && requires { Algebra<X>::on_primal(x, value); }) {
    return Algebra<X>::on_primal(x, value);
  } else if constexpr (has_planes<X>) {
    return Parts<X>::make([&](std::size_t part) { return part == 0 ? value : Parts<X>::get(x, part); });
  } else {
    return x - fluxion::primal(x) + value;
  }
}

template <Number X> X variation(const X& x) { return with_primal(x, Scalar<X>(0)); }

}  // namespace fluxion::FLUXION_DETAIL
