// The functions that make_emitted.cpp turns into source, and program.cpp checks.
#pragma once

#include "expressions.hpp"

namespace test {

inline constexpr std::size_t emitted_cases = 6;

struct EmittedCase {
  explicit EmittedCase(std::size_t index)
      : random(100 + index),
        f(random, 3, 30, index % 3 == 2 ? Expression::Flow::branching : Expression::Flow::straight),
        x(f.point(random)) {}

  template <class Point> auto operator()(const Point& p) const {
    using fluxion::logaddexp, std::abs, std::max, std::sqrt;
    return std::array{f(p), logaddexp(p[0], 0.1) * abs(p[1]) + max(sqrt(max(p[2], 0 * p[2])), 0 * p[2] + 0.5)};
  }

  Random random;
  Expression f;
  std::vector<double> x;
};

}  // namespace test
