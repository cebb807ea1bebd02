#include <fluxion/special.hpp>

int main() {
  const fluxion::Dual<double> x(1, 1);
#ifdef BESSEL_ORDER  // no slope in this argument
  cyl_bessel_j(x, 1.0);
#endif
#ifdef GAMMA_SHAPE  // no slope in this argument
  gamma_p(x, x);
#endif
  return x == 1 ? 0 : 1;
}
