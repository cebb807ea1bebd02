// Workers compute as the calling thread would.
#include <boost/multiprecision/mpfr.hpp>
#include <cfenv>
#include <fluxion/batch.hpp>
#include <fluxion/multiprecision.hpp>

#include "support/check.hpp"

namespace {

const auto thirds = []<class X>(const std::vector<X>& x) {
  X sum = 0;
  for (const X& entry : x) sum += entry * (X(1) / test::opaque(3));
  return sum;
};

}  // namespace

TEST_CASE("threads take the caller's precision") {
  using T = boost::multiprecision::mpfr_float;
  static_cast<void>(fluxion::gradient<1>(thirds, std::vector<T>(8, 1), fluxion::Threads{3}));  // Starts the workers.
  T::default_precision(100);
  const auto gradient = fluxion::gradient<1>(thirds, std::vector<T>(8, 1), fluxion::Threads{3}).gradient;
  for (const T& slope : gradient) CHECK(abs(3 * slope - 1) < 1e-98);
}

TEST_CASE("and its rounding mode") {
  const std::vector x(8, test::opaque(1.0));
  const double nearest = fluxion::gradient<1>(thirds, x, fluxion::Threads{3}).gradient[0];
  std::fesetround(FE_UPWARD);
  const auto gradient = fluxion::gradient<1>(thirds, x, fluxion::Threads{3}).gradient;
  std::fesetround(FE_TONEAREST);
  CHECK(gradient == std::vector(8, std::nextafter(nearest, 1)));
}
