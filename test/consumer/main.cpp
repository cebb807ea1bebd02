#include <fluxion/fluxion.hpp>

int main() {
  return fluxion::derivative([](auto x) { return x * x; }, 3.0).derivative == 6 ? 0 : 1;
}
