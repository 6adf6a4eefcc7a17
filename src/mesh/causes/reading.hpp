#pragma once

#include "sonde/pairs.hpp"

namespace sonde::mesh::causes {

/// A signal seen in this round, with what was expected of it.
struct Reading {
  Pair pair;
  float signal;
  float weight;    ///< below 1 for a failure with no value, as far as a wider cause explains it
  float expected;  ///< without the shifts of its endpoints
  float variance;  ///< around that
  bool has_level;  ///< if not, `expected` comes from the low-rank fit
  bool is_echo;    ///< it was measured in the other direction
};

}  // namespace sonde::mesh::causes
