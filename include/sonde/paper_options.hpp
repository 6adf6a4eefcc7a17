#pragma once

#include <cstddef>

namespace sonde {

/// The parameters of Feng and Germain's methods. The defaults are their Table 3, whose shares of
/// all pairs, at a budget of 10%, are here shares of the allowance.
struct PaperOptions {
  enum class Norm { kMax, kTrace };
  enum class Trust { kSensitivity, kPrecision };

  double penalty = 10;                ///< C, the weight of the loss against the norm
  Norm norm = Norm::kMax;             ///< of mmmf and mmmfa
  double uncertain_share = 0.5;       ///< of a batch; the rest is drawn at random
  double first_batch = 0.5;           ///< P₀, of mmmfa and smfa
  double later_batch = 0.1;           ///< Pₐ
  double borrowed = 1;                ///< N_c, the confident verdicts that smf and smfa carry over
  Trust trust = Trust::kSensitivity;  ///< the score that gives γ, the weight of those verdicts
  double tolerance = 1e-3;            ///< the relative duality gap at which a solve stops
  std::size_t max_rank = 512;         ///< of the factors in a solve

  std::size_t rank = 10;    ///< R, of ssvd and tensor
  double ridge = 1;         ///< keeps the tensor's factors bounded
  std::size_t window = 20;  ///< L, in rounds, of ssvd, tensor and smoothing
  double damping = 0.5;     ///< θ, the weight of the newest value in a moving average
  double threshold = 0;     ///< a margin above it means failed
  bool smooth = false;      ///< average the margins over the window

  bool self_calibrate = false;  ///< learn uncertain_share as the rounds go by
  bool detect_changes = false;  ///< drop the past when the whole mesh changes at once
};

}  // namespace sonde
