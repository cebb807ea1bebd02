// The same function before and after changing one type.
#include <cmath>
#include <fluxion/fluxion.hpp>
#include <iostream>

namespace before {
using real = double;

real range(real speed, real angle) { return speed * speed * sin(2 * angle) / 9.81; }
}  // namespace before

namespace after {
using real = fluxion::Dual<double>;

real range(real speed, real angle) { return speed * speed * sin(2 * angle) / 9.81; }
}  // namespace after

int main() {
  const after::real angle{0.6, 1.0};  // The 1 says: differentiate with respect to this.
  const after::real range = after::range(20.0, angle);

  std::cout << "before: the ball flies " << before::range(20.0, 0.6) << " m\n";
  std::cout << "after:  the ball flies " << range << " m, and " << range.tangent() << " m more per radian\n";

  const double by_hand = 2 * 20 * 20 * std::cos(1.2) / 9.81;
  return std::abs(range.tangent() - by_hand) < 1e-12 ? 0 : 1;
}
