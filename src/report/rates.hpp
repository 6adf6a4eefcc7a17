#pragma once

#include <array>
#include <span>
#include <vector>

#include "sonde/replay.hpp"

namespace sonde::report {

/// One of the scores that every view of a replay shows.
struct Rate {
  const char* key;
  const char* title;
  double (Confusion::*of)() const;
};

inline constexpr std::array kRates = {
    Rate{"sensitivity", "sensitivity", &Confusion::sensitivity},
    Rate{"specificity", "specificity", &Confusion::specificity},
    Rate{"precision", "precision", &Confusion::precision},
    Rate{"mcc", "MCC", &Confusion::mcc},
    Rate{"f_score", "F-score", &Confusion::f_score},
};

/// Over the rounds of all the runs, leaving out those where the rate is undefined.
inline Spread per_round(std::span<const ReplaySummary> runs, const Rate& rate) {
  std::vector<double> values;
  for (const ReplaySummary& run : runs) {
    for (const Confusion& round : run.rounds) values.push_back((round.*rate.of)());
  }
  return Spread::of(values);
}

}  // namespace sonde::report
