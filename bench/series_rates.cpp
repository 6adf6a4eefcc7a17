// Error rates of segmentation on simulated series, as Markdown rows. See bench/series_accuracy.py.
// Usage: series_rates SEEDS [WORD], for the rows whose name holds WORD.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <string>
#include <vector>

#include "base/parallel.hpp"
#include "series/simulate.hpp"
#include "sonde/segmentation.hpp"

namespace {

using sonde::Criterion;
using sonde::Random;
using sonde::Search;
using sonde::SegmentOptions;
using sonde::series::Noise;
using sonde::series::Regime;
using Values = std::vector<double>;
using Breaks = std::vector<std::size_t>;

/// A figure: the mean of `trial` over the seeds where it is a number.
struct Row {
  std::string name;
  std::function<double(Random&)> trial;
  bool is_rate = true;
};

Values simulate(const std::vector<Regime>& regimes, Random& random, Noise noise = Noise::kNormal) {
  return sonde::series::simulate(regimes, random, noise);
}

Breaks breaks_of(const sonde::Series& series, const SegmentOptions& options = {}) {
  Breaks breaks;
  for (const auto& found : segment(series, options).breaks) breaks.push_back(found.index);
  return breaks;
}

Breaks breaks_of(const Values& values, const SegmentOptions& options = {}) {
  return breaks_of({"", values}, options);
}

double gap(std::size_t a, std::size_t b) { return static_cast<double>(a > b ? a - b : b - a); }

sonde::Series dyadic(Random& random) {
  return sonde::series::make_example("dyadic", 1024, random.bits()).series;
}

double poisson(double rate, Random& random) {
  double count = 0;
  while ((rate -= random.exponential()) > 0) ++count;
  return count;
}

void add_example_rows(std::vector<Row>& rows, const std::string& name, Criterion criterion) {
  const SegmentOptions options{.criterion = criterion};
  rows.push_back({"Three segments, " + name + ": exactly two breaks",
                  [=](Random& random) { return breaks_of(dyadic(random), options).size() == 2; }});
  rows.push_back({"Three segments, " + name + ": mean location error",
                  [=](Random& random) {
                    const Breaks found = breaks_of(dyadic(random), options);
                    return found.size() == 2 ? (gap(found[0], 512) + gap(found[1], 768)) / 2 : NAN;
                  },
                  false});
  rows.push_back(
      {"Optimality, " + name + ": `fast` reaches `exact`", [=](Random& random) {
         const sonde::Series series = dyadic(random);
         const auto nats = [&](Search search) {
           return segment(series, {.criterion = criterion, .search = search}).code_length;
         };
         return nats(Search::kFast) <= nats(Search::kExact) + 1e-6;
       }});
}

void add_stationary_rows(std::vector<Row>& rows) {
  for (const Noise noise : {Noise::kNormal, Noise::kStudent3}) {
    for (const double phi : {0.7, 0.95, -0.7}) {
      rows.push_back(
          {fmt::format("False break, AR(1) φ = {}{}", phi, noise == Noise::kNormal ? "" : ", t₃"),
           [=](Random& random) {
             return !breaks_of(simulate({{1024, {phi}}}, random, noise)).empty();
           }});
    }
  }
  rows.push_back(
      {"False break, AR(2) φ = 1.69, -0.81, t₃", [](Random& random) {
         return !breaks_of(simulate({{1024, {1.69, -0.81}}}, random, Noise::kStudent3)).empty();
       }});
  for (const double phi : {0.0, 0.9}) {
    rows.push_back({fmt::format("False break, AR(1) φ = {}, 1% of points are spikes", phi),
                    [=](Random& random) {
                      Values values = simulate({{1024, {phi}}}, random);
                      for (double& value : values)
                        value += random.chance(0.01) ? 30 * random.exponential() : 0;
                      return !breaks_of(values).empty();
                    }});
  }
  for (const double rate : {0.02, 0.1, 0.5}) {
    rows.push_back({fmt::format("False breaks a run, Poisson counts of mean {}", rate),
                    [=](Random& random) {
                      Values counts(1024);
                      std::ranges::generate(counts, [&] { return poisson(rate, random); });
                      return static_cast<double>(breaks_of(counts).size());
                    },
                    false});
  }
}

void add_edge_rows(std::vector<Row>& rows, double phi) {
  const auto add = [&](const std::string& name, const std::function<double(Random&)>& trial) {
    rows.push_back({fmt::format("{}, φ = {}", name, phi), trial});
  };
  const double sigma = 1 / std::sqrt(1 - phi * phi);
  for (const double size : {1.0, 10.0}) {
    add(fmt::format("A jump of {}σ is one break", size), [=](Random& random) {
      return breaks_of(simulate({{512, {phi}}, {512, {phi}, size * sigma}}, random)).size() == 1;
    });
  }
  add("A jump of 20σ over three points is one break", [=](Random& random) {
    const std::vector<Regime> ramp = {
        {512, {phi}}, {1, {phi}, 5 * sigma}, {1, {phi}, 14 * sigma}, {510, {phi}, 20 * sigma}};
    return breaks_of(simulate(ramp, random)).size() == 1;
  });
  add("Jumps of 5σ every 20 to 60 points: share found", [=](Random& random) {
    std::vector<Regime> steps = {{40, {phi}}};
    while (steps.size() <= 20) {
      const double level = steps.back().level + (random.chance(0.5) ? 5 : -5) * sigma;
      steps.push_back({20 + random.below(41), {phi}, level});
    }
    const Breaks found = breaks_of(simulate(steps, random));
    double hits = 0;
    for (std::size_t end = 0; const Regime& step : steps) {
      end += step.length;
      hits += std::ranges::any_of(found, [&](std::size_t at) { return gap(at, end) <= 2; }) ? 1 : 0;
    }
    return hits / 20;
  });
  const auto with_constant = [=](Random& random, std::size_t length, double value) {
    Values values = simulate({{1024, {phi}}}, random);
    std::fill_n(values.begin() + 400, length, value);
    return breaks_of(values);
  };
  add("200 constant points are exactly one segment",
      [=](Random& random) { return with_constant(random, 200, 0) == Breaks{400, 600}; });
  add("9 constant points make no break",
      [=](Random& random) { return with_constant(random, 9, 0).empty(); });
  add("9 constant points 20σ away make no break",
      [=](Random& random) { return with_constant(random, 9, 20 * sigma).empty(); });
}

/// Four weeks, with a shift somewhere in the middle two.
struct Weeks {
  std::string name;
  double step;
  double phi;
  double (*value)(double hour, double noise, bool is_shifted, Random& random);
};

double daytime(double hour) { return -std::cos(hour * std::numbers::pi / 12); }
double weekday(double hour) { return std::fmod(hour, 168) < 120 ? 1 : 0; }

void add_cycle_rows(std::vector<Row>& rows) {
  const auto waves = [](double hour, double noise, bool is_shifted, Random&) {
    return 3 * daytime(hour) + 2 * std::sin(hour * std::numbers::pi / 84) + noise +
           (is_shifted ? 3 : 0);
  };
  const auto weekends = [](double hour, double noise, bool is_shifted, Random&) {
    return 20 * weekday(hour) * (1 + daytime(hour)) + noise + (is_shifted ? 5 : 0);
  };
  const auto factors = [](double hour, double noise, bool is_shifted, Random&) {
    return (2 + daytime(hour)) * (1 + weekday(hour)) * (1 + noise / 10) * (is_shifted ? 1.5 : 1);
  };
  const auto counts = [](double hour, double, bool is_shifted, Random& random) {
    return poisson((20 + 15 * daytime(hour)) * (1 + weekday(hour)) + (is_shifted ? 15 : 0), random);
  };
  for (const Weeks& weeks : std::vector<Weeks>{{"waves, hourly", 1, 0.5, waves},
                                               {"waves, every 5 minutes", 1.0 / 12, 0.7, waves},
                                               {"idle weekends", 1, 0.5, weekends},
                                               {"all as factors", 1, 0.3, factors},
                                               {"Poisson counts", 1, 0, counts}}) {
    rows.push_back({"Cycles and a shift are one break: " + weeks.name, [=](Random& random) {
                      const auto size = static_cast<std::size_t>(std::round(672 / weeks.step));
                      const std::size_t shift = size / 4 + random.below(size / 2);
                      sonde::Series series{"", simulate({{size, {weeks.phi}}}, random)};
                      for (std::size_t t = 0; t < size; ++t) {
                        const double hour = static_cast<double>(t) * weeks.step;
                        series.times.push_back(std::round(3600 * hour));
                        series.values[t] = weeks.value(hour, series.values[t], t >= shift, random);
                      }
                      const Breaks found = breaks_of(series);
                      return found.size() == 1 && gap(found[0], shift) * weeks.step <= 12;
                    }});
  }
  for (const double phi : {0.0, 0.95}) {
    rows.push_back(
        {fmt::format("Cycles seen where there are none, AR(1) φ = {}", phi), [=](Random& random) {
           sonde::Series series{"", simulate({{672, {phi}}}, random)};
           for (int hour = 0; hour < 672; ++hour) series.times.push_back(3600 * hour);
           const sonde::Segmentation result = segment(series);
           return result.daily_cycle || result.weekly_cycle;
         }});
  }
}

/// Ten segments of 20 to 60 points, each unlike the last by `contrast`.
Values short_segments(double contrast, Random& random) {
  std::vector<Regime> regimes;
  while (regimes.size() < 10) {
    const double sign = regimes.size() % 2 == 0 ? 1 : -1;
    regimes.push_back(
        {20 + random.below(41), {0.4 * sign}, contrast * sign / 2, sign > 0 ? 1 : 1.5});
  }
  return simulate(regimes, random);
}

void add_code_rows(std::vector<Row>& rows, const std::string& name, Criterion criterion) {
  for (const double contrast : {3, 4, 8}) {
    rows.push_back(
        {fmt::format("Short segments {}σ apart, {}: right number of breaks", contrast, name),
         [=](Random& random) {
           return breaks_of(short_segments(contrast, random), {.criterion = criterion}).size() == 9;
         }});
  }
  for (const std::size_t size : {100, 1024}) {
    rows.push_back(
        {fmt::format("Short segments' control, {}: false break in {} stationary points", name,
                     size),
         [=](Random& random) {
           return !breaks_of(simulate({{size, {0.7}}}, random), {.criterion = criterion}).empty();
         }});
  }
}

void add_model_rows(std::vector<Row>& rows) {
  for (const auto& [name, criterion] :
       {std::pair("`robust`", Criterion::kRobust), {"`mdl`", Criterion::kMdl}}) {
    for (const auto& [alpha, beta] : {std::pair(0.1, 0.85), {0.3, 0.6}}) {
      const SegmentOptions options{.criterion = criterion, .model = sonde::Model::kGarch};
      rows.push_back(
          {fmt::format(
               "GARCH(1,1) of 2,000 points, α = {}, β = {}, under `garch` and {}: false break",
               alpha, beta, name),
           [options, a = alpha, b = beta](Random& random) {
             return !breaks_of(sonde::series::simulate_garch(2000, a, b, random), options).empty();
           }});
    }
  }
  rows.push_back({"Three segments, `arma`: exactly two breaks", [](Random& random) {
                    return breaks_of(dyadic(random), {.model = sonde::Model::kArma}).size() == 2;
                  }});
}

std::vector<Row> all_rows() {
  std::vector<Row> rows;
  add_example_rows(rows, "`robust`", Criterion::kRobust);
  add_example_rows(rows, "`mdl`", Criterion::kMdl);
  rows.push_back(
      {"Breaks found for each one planted, 200 to 400 points apart",
       [](Random& random) {
         const auto [series, planted] = sonde::series::make_example("many", 10'000, random.bits());
         return static_cast<double>(breaks_of(series).size()) / static_cast<double>(planted.size());
       },
       false});
  add_stationary_rows(rows);
  add_cycle_rows(rows);
  add_code_rows(rows, "`mdl`", Criterion::kMdl);
  add_code_rows(rows, "`nml`", Criterion::kNml);
  add_model_rows(rows);
  add_edge_rows(rows, 0);
  add_edge_rows(rows, 0.7);
  rows.push_back({"Adding 1e9 or scaling by 1e±9 changes no break", [](Random& random) {
                    const Values values = dyadic(random).values;
                    const auto mapped = [&](double factor, double offset) {
                      Values moved = values;
                      for (double& value : moved) value = value * factor + offset;
                      return breaks_of(moved);
                    };
                    const Breaks plain = breaks_of(values);
                    return mapped(1, 1e9) == plain && mapped(1e9, 0) == plain &&
                           mapped(1e-9, 0) == plain;
                  }});
  return rows;
}

}  // namespace

int main(int argc, char** argv) {
  const std::size_t seeds = argc > 1 ? std::stoul(argv[1]) : 1000;
  for (const Row& row : all_rows()) {
    if (argc > 2 && row.name.find(argv[2]) == std::string::npos) continue;
    Values outcomes(seeds);
    sonde::parallel_each(seeds, [&](std::size_t seed) {
      Random random(seed);
      outcomes[seed] = row.trial(random);
    });
    std::erase_if(outcomes, [](double outcome) { return std::isnan(outcome); });
    const double mean =
        std::reduce(outcomes.begin(), outcomes.end()) / static_cast<double>(outcomes.size());
    fmt::print("| {} | {} |\n", row.name,
               row.is_rate ? fmt::format("{:.1f}%", 100 * mean) : fmt::format("{:.2f}", mean));
  }
}
