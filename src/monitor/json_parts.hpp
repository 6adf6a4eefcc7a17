#pragma once

// The pieces of JSON that the API and the page both show.

#include <cmath>
#include <ranges>

#include "monitor/json_time.hpp"
#include "monitor/mesh.hpp"

namespace sonde::monitor {

using net::Json;

inline Json rounded(double number) { return std::round(number * 1e6) / 1e6; }
inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

inline Json counts_json(const Counts& counts) {
  return {{"ok", counts[Cell::kOk]},
          {"fail", counts[Cell::kFailed]},
          {"unknown", counts[Cell::kUnknown]},
          {"maintenance", counts[Cell::kMaintenance]}};
}

/// The latest results that `picks` takes, latest first.
template <typename Picks>
Json probes_json(const Mesh& mesh, std::size_t most, Picks picks) {
  Json probes = Json::array();
  for (const Mesh::PastRound& past : std::views::reverse(mesh.recent())) {
    for (const Sample& sample : std::views::reverse(past.samples)) {
      if (!picks(sample.pair)) continue;
      probes.push_back({{"time", json_time(past.round.start + sample.at)},
                        {"source", mesh.roster().source_name(sample.pair.source)},
                        {"target", mesh.roster().target_name(sample.pair.target)},
                        {"status", probe::status_word(sample.reason)},
                        {"reason", text_or_null(std::string(name_of(sample.reason).word))},
                        {"latency", sample.latency < 0 ? Json() : rounded(sample.latency)}});
      if (probes.size() == most) return probes;
    }
  }
  return probes;
}

}  // namespace sonde::monitor
