#pragma once

#include <vector>

#include "series/fit.hpp"

namespace sonde::series {

/// Takes the breaks of an autoregressive search as proposals. Merges those that `model` does not
/// need, moves the rest to where it fits best, and gives each piece its fit.
std::vector<Piece> refit_pieces(const Coding& coding, const std::vector<Piece>& proposed,
                                Model model);

}  // namespace sonde::series
