// False alarms, delay and cost of the online detector, as Markdown rows.
// See bench/series_accuracy.py. Usage: series_online [POINTS]

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <string>
#include <vector>

#include "series/simulate.hpp"
#include "series/statistics.hpp"
#include "sonde/watch.hpp"

namespace {

using sonde::series::Noise;
using sonde::series::Regime;

std::vector<sonde::Change> changes_in(std::span<const double> values,
                                      sonde::ChangeDetector& detector) {
  std::vector<sonde::Change> changes;
  for (const double value : values) {
    if (const auto change = detector.add(value)) changes.push_back(*change);
  }
  return changes;
}

std::vector<double> stationary(std::size_t points, double phi, Noise noise) {
  sonde::Random random(1);
  return simulate(std::vector<Regime>{{points, {phi}}}, random, noise);
}

void false_alarms(std::size_t points) {
  for (const Noise noise : {Noise::kNormal, Noise::kStudent3}) {
    for (const double phi : {0.0, 0.7, 0.95, -0.7}) {
      sonde::ChangeDetector detector;
      const std::size_t alarms = changes_in(stationary(points, phi, noise), detector).size();
      fmt::print("| False alarms in 20,000 points, AR(1) φ = {}{} | {:.2f} |\n", phi,
                 noise == Noise::kNormal ? "" : ", t₃",
                 2e4 * static_cast<double>(alarms) / static_cast<double>(points));
    }
  }
}

void delays(std::size_t seeds) {
  std::array<std::vector<double>, 2> found;
  std::size_t exactly_two = 0;
  for (std::size_t seed = 0; seed < seeds; ++seed) {
    const auto [series, breaks] = sonde::series::make_example("dyadic", 1024, seed);
    sonde::ChangeDetector detector;
    const std::vector<sonde::Change> changes = changes_in(series.values, detector);
    exactly_two += changes.size() == 2 ? 1 : 0;
    for (std::size_t at = 0; at < 2; ++at) {
      const auto first =
          std::ranges::lower_bound(changes, breaks[at], {}, &sonde::Change::detected_at_index);
      found[at].push_back(static_cast<double>(
          (first == changes.end() ? 1024 : first->detected_at_index) - breaks[at]));
    }
  }
  fmt::print("| Three segments: median delays, in points | {} and {} |\n",
             sonde::series::median(found[0]), sonde::series::median(found[1]));
  fmt::print("| Three segments: exactly two changes | {:.1f}% |\n",
             100.0 * static_cast<double>(exactly_two) / static_cast<double>(seeds));
}

void cost(std::size_t tenth) {
  const std::vector<double> values = stationary(10 * tenth, 0.7, Noise::kNormal);
  sonde::ChangeDetector detector;
  std::vector<double> micros;
  for (std::size_t at = 0; at < values.size(); at += tenth) {
    const std::clock_t start = std::clock();
    changes_in(std::span(values).subspan(at, tenth), detector);
    micros.push_back(1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC /
                     static_cast<double>(tenth));
  }
  fmt::print("| CPU time a point, in the first and the last tenth of {} | {:.2f} and {:.2f} µs |\n",
             values.size(), micros.front(), micros.back());
}

}  // namespace

int main(int argc, char** argv) {
  const std::size_t points = argc > 1 ? std::stoul(argv[1]) : 1'000'000;
  false_alarms(points);
  delays(points / 1000);
  cost(points);
}
