// Newton's method on Kepler's equation, with no derivative written by hand.
#include <cmath>
#include <fluxion/fluxion.hpp>
#include <iomanip>
#include <iostream>

int main() {
  const double eccentricity = 0.7;
  const double mean_anomaly = 1.0;
  const auto kepler = [&](const auto& anomaly) { return anomaly - eccentricity * sin(anomaly) - mean_anomaly; };

  double anomaly = mean_anomaly;
  for (int step = 1; step <= 6; ++step) {
    const auto [value, slope] = fluxion::derivative(kepler, anomaly);
    anomaly -= value / slope;
    std::cout << "step " << step << ": " << std::setprecision(16) << anomaly << '\n';
  }
  return std::abs(kepler(anomaly)) < 1e-15 ? 0 : 1;
}
