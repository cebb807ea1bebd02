// Runs checks inside drivers, on numbers whose every derivative is in use.
#pragma once

#include <fluxion/fluxion.hpp>
#include <vector>

#include "check.hpp"

namespace test {

// Makes numbers with a given primal and random derivatives.
template <class X> class Mover {
 public:
  using Number = X;

  explicit Mover(std::vector<X> zeros) : zeros_(std::move(zeros)) {}

  X operator()(double primal) {
    X shift = 0;
    for (const X& zero : zeros_) shift += random_.tangent() * zero;
    return primal + shift + random_.tangent() * shift * shift;
  }

 private:
  std::vector<X> zeros_;
  Random random_{4};
};

template <class T, class Checks> void in_a_driver(const Checks& checks) {
  const auto f = [&]<class X>(const std::vector<X>& zeros) {
    checks(Mover<X>(zeros));
    return 0;
  };
  static_cast<void>(fluxion::gradient<2>(f, std::vector<T>(2)));
}

template <class T, class Checks> void in_nested_drivers(const Checks& checks) {
  const auto outer = [&]<class X>(const std::vector<X>& zero) {
    const auto inner = [&]<class Y>(const std::vector<Y>& zeros) {
      checks(Mover<Y>(zeros));
      return 0;
    };
    return fluxion::gradient<2>(inner, std::vector<X>{zero[0], 2 * zero[0]}).value;
  };
  static_cast<void>(fluxion::gradient<1>(outer, std::vector<T>(1)));
}

// The largest part of x in size, or infinity for a NaN.
template <class X> double largest_part(const X& x) {
  double largest = 0;
  for (std::size_t part = 0; part < fluxion::detail::Parts<X>::count; ++part) {
    const double size = std::abs(static_cast<double>(fluxion::detail::Parts<X>::get(x, part)));
    largest = std::isnan(size) ? inf : std::max(largest, size);
  }
  return largest;
}

template <class X> double tolerance() { return 2000 * static_cast<double>(std::numeric_limits<X>::epsilon()); }

// Equal in the primal and in every derivative.
template <class X, class Y> bool same(const X& got, const Y& want, double slack = 1) {
  return largest_part(X(got - want)) <= slack * tolerance<X>() * (1 + largest_part(X(want)));
}

}  // namespace test
