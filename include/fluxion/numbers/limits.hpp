#pragma once

#include <limits>

#include "fluxion/core/number.hpp"

/// The limits of the plain type, as constants.
template <fluxion::Number X> class std::numeric_limits<X> : public std::numeric_limits<fluxion::Scalar<X>> {
  using Plain = std::numeric_limits<fluxion::Scalar<X>>;

 public:
  static constexpr X(min)() { return (Plain::min)(); }
  static constexpr X(max)() { return (Plain::max)(); }
  static constexpr X lowest() { return Plain::lowest(); }
  static constexpr X epsilon() { return Plain::epsilon(); }
  static constexpr X round_error() { return Plain::round_error(); }
  static constexpr X infinity() { return Plain::infinity(); }
  static constexpr X quiet_NaN() { return Plain::quiet_NaN(); }
  static constexpr X signaling_NaN() { return Plain::signaling_NaN(); }
  static constexpr X denorm_min() { return Plain::denorm_min(); }
};
