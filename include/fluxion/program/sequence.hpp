#pragma once

#include <valarray>

#include "fluxion/core/number.hpp"

namespace fluxion {

/// A function that applies `first`, then each of the others to the result.
template <class First, class... Rest> [[nodiscard]] auto sequence(First first, Rest... rest) {
  return [=](const auto& x) {
    // An expression of arrays must be evaluated while what it refers to still exists.
    const auto stored = []<class Y>(const Y& y) {
      if constexpr (requires { y.eval(); }) {
        return y.eval();
      } else if constexpr (requires { y.cshift(0); }) {
        return std::valarray<typename Y::value_type>(y);
      } else {
        return y;
      }
    };
    if constexpr (sizeof...(rest) == 0) {
      return stored(first(x));
    } else {
      return sequence(rest...)(stored(first(x)));
    }
  };
}

}  // namespace fluxion
