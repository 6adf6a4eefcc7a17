#pragma once

#include <span>

#include "series/code.hpp"
#include "series/models.hpp"

namespace sonde::series {

/// A family's best model of some values.
struct Fitted {
  ModelFit fit;
  double centre = 0;
  double scale = 0;  ///< 0 for constant values, which get no model
  double nats = 0;   ///< the whole code length, in the values' units

  /// For these or other values, in their units.
  Predictions predictions(const Family& family, std::span<const double> values) const;
};

/// Chooses the orders by code length, moving to neighbouring ones for as long as that shortens it.
/// `code` must have a finite hard floor.
Fitted fit_family(const Family& family, std::span<const double> values, const Code& code);

/// Converges further than comparing code lengths needs, for coefficients that are to be shown.
void polish(const Family& family, std::span<const double> values, Fitted& fitted);

}  // namespace sonde::series
