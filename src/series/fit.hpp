#pragma once

#include <optional>
#include <vector>

#include "series/ar_cost.hpp"
#include "series/criteria.hpp"
#include "series/model_cost.hpp"

namespace sonde::series {

/// A segment of the coded points, and its model.
struct Piece {
  Span span;
  double nats = 0;        ///< in the series' own units
  double nats_saved = 0;  ///< by the break that it starts with
  bool trend = false;
  std::vector<double> reflections = {};
  std::optional<Fitted> fitted = {};  ///< of a model other than the autoregression
};

/// The cheapest pieces that the search finds, in order. `options.search` is not kAuto.
std::vector<Piece> fit_pieces(const Coding& coding, const SegmentOptions& options);

}  // namespace sonde::series
