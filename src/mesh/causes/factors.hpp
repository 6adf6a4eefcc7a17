#pragma once

#include <array>
#include <numeric>
#include <span>
#include <vector>

#include "base/random.hpp"
#include "mesh/archive.hpp"
#include "mesh/causes/kernel.hpp"
#include "mesh/causes/reading.hpp"
#include "mesh/layout.hpp"

namespace sonde::mesh::causes {

using Factor = std::array<float, kRank>;

/// A low-rank fit of the signals, which finds geography and blocks, and so speaks for pairs that
/// were never probed. It is alternating least squares in which each endpoint keeps the fading
/// normal equations of past rounds, so that no past result has to be kept.
class Factors {
 public:
  /// What to fit: each reading's pair and weight, with the value at the same position.
  struct Problem {
    std::span<const Reading> readings;
    std::span<const float> values;
    float echo_weight;
    float ridge;
    float misfit;  ///< the variance of a usual error
  };

  void move(const Move& move, Random& random);

  /// One sweep over the sources and one over the targets.
  void fit(const Problem& problem, Random& random);
  /// Makes the last fit's equations part of the past.
  void end_round();

  const std::vector<Factor>& sources() const { return sources_.factors; }
  const std::vector<Factor>& targets() const { return targets_.factors; }
  float at(Pair pair) const {
    const Factor& source = sources_.factors[pair.source];
    return std::transform_reduce(source.begin(), source.end(), targets()[pair.target].begin(),
                                 0.0F);
  }

  void persist(Archive& archive) {
    archive(sources_.factors, sources_.past, targets_.factors, targets_.past);
  }

 private:
  struct Equations {
    std::array<float, kRank * kRank> gram;
    Factor moments;
  };

  struct Side {
    std::vector<Factor> factors;
    std::vector<Equations> past;
    std::vector<Equations> present;
  };

  static void fit_side(Side& side, std::uint32_t Pair::* end, const Side& other,
                       std::uint32_t Pair::* other_end, const Problem& problem, std::uint64_t seed);

  Side sources_;
  Side targets_;
};

}  // namespace sonde::mesh::causes
