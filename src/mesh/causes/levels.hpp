#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "mesh/causes/factors.hpp"
#include "mesh/causes/pair_memory.hpp"
#include "mesh/causes/reading.hpp"
#include "mesh/causes/shifts.hpp"

namespace sonde::mesh::causes {

/// Forecasts signals. A pair's signal is its own level, or the low-rank fit until it has one, plus
/// the shifts of its endpoints and of the mesh.
class Levels {
 public:
  void move(const Move& move, Random& random);
  void begin_round();

  /// Fits to the round's readings so far. `asymmetry` is the extra variance of an echo.
  void fit(std::span<Reading> readings, float asymmetry, Random& random);
  /// Ends the round: updates the levels of the pairs that were read, and the sizes of errors.
  void learn(std::span<const Reading> readings, float asymmetry, const PairSet& layout,
             PairMemory& memory, Random& random);

  /// The variance of a usual signal around its pair's level; 0 before any was seen.
  float noise() const { return scales_.noise; }
  /// The same around the low-rank fit.
  float misfit() const { return scales_.misfit; }
  const Factors& factors() const { return factors_; }
  /// Sets the traits and the settings that concern signals.
  void describe(std::span<Traits> sources, std::span<Traits> targets, Setting& setting) const;

  void persist(Archive& archive);

 private:
  /// An endpoint's mean absolute error, as a multiple of the mesh's.
  struct Roughness {
    float factor = 1;
    float weight = 0;

    void add(float error) { factor += (error - factor) / (++weight + 10); }
    void fade(float kept) {
      weight = kept * weight + 1e-9F;
      factor = std::clamp(factor, 0.01F, 100.0F);
    }
  };

  struct Errors {
    Roughness noise;
    Roughness misfit;
  };

  struct Scales {
    float mean = 0;
    float variance = 0;
    float noise = 0;
    float misfit = 0;
    float noise_weight = 0;
    std::uint32_t rounds = 0;  // that had readings
  };

  void set_scales(std::span<const Reading> readings);
  void fit_factors(std::span<const Reading> readings, float asymmetry, Random& random);
  float fitted(Pair pair) const { return scales_.mean + factors_.at(pair); }

  Scales scales_;
  Factors factors_;
  Shifts shifts_;
  std::vector<Errors> source_errors_;
  std::vector<Errors> target_errors_;
};

}  // namespace sonde::mesh::causes
