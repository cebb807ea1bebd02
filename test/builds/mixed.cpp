// Passes duals between files that were built with different flags. The linker takes each template from the first.
#include <fluxion/fluxion.hpp>

using X = fluxion::Dual<double, 4>;

X first_part(const X& x);
X second_part(const X& x);

int main() {
  const X x(1, {1, 2, 3, 4});
  int wrong = 0;
  for (const X& y : {first_part(x), second_part(x)}) {
    for (int i = 0; i < 4; ++i) wrong += std::abs(y.tangent(i) - (3.5 + std::cos(1)) * (i + 1)) < 1e-14 ? 0 : 1;
  }
  return wrong;
}
