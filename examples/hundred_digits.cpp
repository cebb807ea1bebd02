// A derivative to 100 digits: the slope of x^x at 2 is 4 (1 + ln 2).
#include <boost/multiprecision/cpp_bin_float.hpp>
#include <fluxion/multiprecision.hpp>
#include <iomanip>
#include <iostream>

int main() {
  using Real = boost::multiprecision::cpp_bin_float_100;

  const auto [value, slope] = fluxion::derivative([](const auto& x) { return pow(x, x); }, Real(2));
  const Real by_hand = 4 * (1 + log(Real(2)));

  std::cout << std::setprecision(100) << "fluxion: " << slope << "\nby hand: " << by_hand << '\n';
  return abs(slope - by_hand) < 1e-98 ? 0 : 1;
}
