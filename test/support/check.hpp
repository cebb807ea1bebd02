#pragma once

#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <ostream>
#include <random>

namespace test {

inline constexpr double inf = std::numeric_limits<double>::infinity();
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

// Within a relative tolerance, or that much of `scale`.
inline doctest::Approx near(double expected, double tolerance = 1e-14, double scale = 0) {
  return doctest::Approx(expected).epsilon(tolerance).scale(scale + std::numeric_limits<double>::min());
}

// Hides a number from the optimiser, so that a test sees what happens at run time.
template <class T> T opaque(T x) {
  const volatile T hidden = x;
  return hidden;
}

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  double between(double low, double high) {
    return low + (high - low) * std::ldexp(static_cast<double>(engine_() >> 11U), -53);
  }
  std::size_t below(std::size_t count) { return engine_() % count; }
  double sign() { return below(2) == 0 ? -1 : 1; }
  double tangent() { return sign() * between(0.3, 0.9); }

 private:
  std::mt19937_64 engine_;
};

}  // namespace test
