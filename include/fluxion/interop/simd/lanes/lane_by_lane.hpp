// A rule's scalar value, for the lanes that no vector function serves.
#pragma once

#include "fluxion/numbers/functions.hpp"
#include "fluxion/numbers/selection.hpp"
#include "lanes.hpp"

namespace fluxion::FLUXION_DETAIL {

// Replaces the lanes of `known` in which `trusted` is 0 by the rule's scalar value.
template <class R, class L, class... Args>
[[gnu::noinline]] L lane_by_lane(const R& rule, L trusted, L known, Args... args) {
  auto values = known.array();
  [&](const auto& keep, const auto&... arrays) {
    for (std::size_t lane = 0; lane < L::width; ++lane) {
      if (keep[lane] == 0) values[lane] = chain(rule, arrays[lane]...);
    }
  }(trusted.array(), args.array()...);
  return L::load(values.data());
}

template <class R, class L, class... Args>
FLUXION_INLINE L patched(const R& rule, const typename L::Mask& trusted, const L& value, const Args&... args) {
  if (trusted.all()) [[likely]]
    return value;
  return lane_by_lane(rule, choose(trusted, 1, 0), value, args...);
}

// Some of xsimd's functions convert a multiple of their argument to an integer, which is undefined for a huge one.
template <class L> FLUXION_INLINE auto is_bounded(const L& x) { return abs(x) < 0x1p28; }
template <class L> FLUXION_INLINE auto bounded(const L& x) { return choose(is_bounded(x), x, -800).batch; }

}  // namespace fluxion::FLUXION_DETAIL
