#pragma once

// What the API and /metrics show. docs/api.md describes each.

#include <optional>
#include <string>

#include "monitor/alerts.hpp"
#include "monitor/discovery.hpp"
#include "monitor/monitor.hpp"
#include "monitor/token_reviews.hpp"

namespace sonde::monitor {

/// The parts of a running server that have something to show.
struct Parts {
  Monitor& monitor;
  const Alerter& alerter;
  const Discovery& discovery;
  const TokenReviews& reviews;
};

std::string metrics_text(const Parts& parts, Moment now);

std::string status_json(const Parts& parts, Moment now);
/// An empty filter lets all through.
std::string incidents_json(const Monitor& monitor, const std::string& mesh,
                           const std::string& state);
std::string endpoints_json(const Mesh& mesh, Moment now);
std::string explanation_json(Mesh& mesh, Pair pair, Moment now);
std::string outcome_json(const std::string& source, const probe::Report& report);
std::string rounds_json(const History& history, const std::string& mesh, double from, double until);
/// Some rows of a stored round's verdicts; nothing if that round is not there or did not close.
std::optional<std::string> verdicts_json(const History& history, const std::string& mesh,
                                         std::uint64_t round, std::size_t first_row);

}  // namespace sonde::monitor
