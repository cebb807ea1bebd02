// A function of one's own, added in the way that the built-in ones are.
#include <cmath>
#include <fluxion/fluxion.hpp>
#include <iostream>

// Dawson's integral D, with D' = 1 - 2 x D. The value is needed in plain numbers only, so any routine will do.
struct Dawson {
  static constexpr const char* name = "dawson";

  static double value(double x) {
    double sum = 0;
    double term = x;
    for (int n = 1; sum + term != sum; ++n) {
      sum += term;
      term *= -2 * x * x / (2 * n + 1);
    }
    return sum;
  }
  template <class T> static T slope(const T& x, const T& v) { return 1 - 2 * x * v; }
};

template <fluxion::Real X> X dawson(const X& x) { return fluxion::chain(Dawson{}, x); }

int main() {
  const auto slope = [](const auto& x) {
    return fluxion::derivative([](const auto& t) { return dawson(t); }, x).derivative;
  };

  double peak = 1;  // Newton's method on the slope, so with second derivatives.
  for (int step = 0; step < 6; ++step) {
    const auto [first, second] = fluxion::derivative(slope, peak);
    peak -= first / second;
  }

  std::cout << "Dawson's integral peaks at " << peak << ", where it is " << dawson(peak) << '\n';
  return std::abs(peak - 0.9241388730) < 1e-9 ? 0 : 1;
}
