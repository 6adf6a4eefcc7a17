// Finds where a series changed, and forecasts it from its last regime.

#include <cmath>
#include <iostream>
#include <random>
#include <sonde/forecast.hpp>
#include <sonde/segmentation.hpp>

int main() {
  // Your own values go here, or come from sonde::read_series(path).
  sonde::Series latency{.name = "latency", .values = {}};
  std::mt19937 random(1);
  std::normal_distribution<double> noise;
  for (int at = 0; at < 1000; ++at) latency.values.push_back((at < 600 ? 20 : 30) + noise(random));

  for (const sonde::Break& change : sonde::segment(latency).breaks) {
    std::cout << "changed at point " << change.index << '\n';
  }
  std::cout << "next, about " << std::lround(sonde::forecast(latency, 1).median[0]) << '\n';
}
