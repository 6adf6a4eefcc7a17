#include "series/helpers.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <iterator>
#include <sstream>
#include <stdexcept>

#include "support/program.hpp"

namespace sonde::test {

Values simulated(const std::vector<series::Regime>& regimes, std::uint64_t seed,
                 series::Noise noise) {
  Random random(seed);
  return series::simulate(regimes, random, noise);
}

Indices breaks_of(const Series& series, const SegmentOptions& options) {
  Indices breaks;
  for (const Break& found : segment(series, options).breaks) breaks.push_back(found.index);
  return breaks;
}

Indices breaks_of(const Values& values, const SegmentOptions& options) {
  return breaks_of(Series{"x", values}, options);
}

Values awkward(Random& random, std::size_t most) {
  Values values(1 + random.below(most));
  const std::uint64_t shape = random.below(5);
  for (std::size_t t = 0; t < values.size(); ++t) {
    const auto time = static_cast<double>(t);
    const std::array shapes = {7.0, std::fmod(time, 2), time * time, std::exp(20 * random.normal()),
                               random.chance(0.1) ? 1.0 : 0.0};
    values[t] = t > 0 && random.chance(0.05) ? NAN : shapes.at(shape);
  }
  return values;
}

Values ask_r(const std::string& code, const Values& x) {
  const Outcome outcome = run_program(
      {"Rscript", "-e", "options(digits = 15); x <- scan('stdin', quiet = TRUE); " + code},
      fmt::format("{}\n", fmt::join(x, "\n")));
  if (outcome.status != 0) throw std::runtime_error("R failed: " + outcome.err);
  std::istringstream numbers(outcome.out);
  return {std::istream_iterator<double>(numbers), {}};
}

}  // namespace sonde::test
