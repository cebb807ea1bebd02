#pragma once

#include "containers.hpp"
#include "fluxion/numbers/planes.hpp"
#include "fluxion/rules/chain.hpp"

namespace fluxion {
namespace FLUXION_DETAIL {

template <class S> struct KnownSlope {
  static constexpr const char* name = "known_slope";
  S known;

  [[nodiscard]] S value(const S& /*x*/) const { return S(0); }
  [[nodiscard]] S slope(const S& /*x*/, const S& /*v*/) const { return known; }
};

}  // namespace FLUXION_DETAIL

/// The result of a routine in plain numbers, given the `value` and `gradient` that it found at the primals of `x`.
template <Plain V, Point G, Point P> detail::Element<P> chain(const V& value, const G& gradient, const P& x) {
  using X = detail::Element<P>;
  using S = Scalar<X>;
  static_assert(detail::Parts<X>::order <= 1,
                "fluxion: a plain gradient gives first derivatives only. For higher ones, write a rule whose slope is "
                "a template");
  if (detail::length(gradient) != detail::length(x)) {
    detail::fail<std::invalid_argument>("the gradient has ", detail::length(gradient), " entries for ",
                                        detail::length(x), " inputs");
  }
  X y = static_cast<S>(value);
  for (std::size_t i = 0; i < detail::length(x); ++i) {
    y += chain(detail::KnownSlope<S>{static_cast<S>(detail::at(gradient, i))}, detail::at(x, i));
  }
  return y;
}

}  // namespace fluxion
