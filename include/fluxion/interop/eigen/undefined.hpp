// Derivatives that do not exist, or that rounding has swamped, become NaN.
#pragma once

#include <vector>

#include "fluxion/core/watch.hpp"
#include "scalar.hpp"

namespace fluxion::FLUXION_DETAIL {

// One flag for each part of a number.
using PartSet = std::vector<bool>;

// A higher derivative may mix any directions, so it counts when any part does.
template <class X> PartSet with_higher_parts(PartSet parts) {
  const bool any = std::ranges::any_of(parts, std::identity{});
  for (std::size_t part = 1; part < parts.size(); ++part)
    parts[part] = parts[part] || (any && Parts<X>::degree(part) > 1);
  return parts;
}

template <class M> void make_undefined(M&& matrix, const PartSet& parts) {
  using X = typename std::remove_cvref_t<M>::Scalar;
  if (std::ranges::none_of(parts, std::identity{})) return;
  note<X, Notes::pole>();  // A driver may find the derivatives of a smooth result as a limit.
  matrix = matrix.unaryExpr([&](const X& x) {
    return Parts<X>::make([&](std::size_t part) {
      return parts[part] ? std::numeric_limits<Scalar<X>>::quiet_NaN() : Parts<X>::get(x, part);
    });
  });
}

// A zero vector has no direction. Where `vector` moves away from zero, `direction` jumps, and has no derivative.
template <class Direction, class V> [[gnu::cold]] void mark_jump(Direction&& direction, const V& vector) {
  using X = typename V::Scalar;
  if constexpr (Planar<V>) {
    PartSet moving(Parts<X>::count);
    for (Eigen::Index k = 0; k < vector.size(); ++k) {
      const X& x = vector.coeff(k % vector.rows(), k / vector.rows());
      if (fluxion::primal(x) != 0) return;
      for (std::size_t part = 1; part < moving.size(); ++part)
        moving[part] = moving[part] || Parts<X>::get(x, part) != 0;
    }
    make_undefined(direction, with_higher_parts<X>(moving));
  }
}

}  // namespace fluxion::FLUXION_DETAIL
