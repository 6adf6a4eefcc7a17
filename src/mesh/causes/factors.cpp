#include "mesh/causes/factors.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <utility>

#include "base/parallel.hpp"

namespace sonde::mesh::causes {
namespace {

using Vector = Eigen::Matrix<float, kRank, 1>;
using Matrix = Eigen::Matrix<float, kRank, kRank>;

/// Adds noise, so that a factor that has shrunk to nothing can grow again.
void shake(Factor& factor, float size, Random& random) {
  std::uint64_t bits = random.bits();
  for (float& item : factor) {
    item += size * (static_cast<float>(bits & 0xffU) / 255 - 0.5F);
    bits >>= 8U;
  }
}

}  // namespace

void Factors::move(const Move& move, Random& random) {
  move.sources(sources_.factors);
  move.sources(sources_.past);
  move.targets(targets_.factors);
  move.targets(targets_.past);
  const bool is_start = std::ranges::count(targets_.factors, Factor{}) == std::ssize(targets());
  if (!is_start) return;
  for (Factor& factor : targets_.factors) shake(factor, 0.3F, random);
}

void Factors::fit_side(Side& side, std::uint32_t Pair::* end, const Side& other,
                       std::uint32_t Pair::* other_end, const Problem& problem,
                       std::uint64_t seed) {
  side.present = side.past;
  // Each piece goes through all readings for its own, so there are two, or one for a small fit.
  const std::size_t count = side.factors.size();
  const bool is_small = problem.readings.size() + 16 * count < 8000;
  parallel_pieces(
      count, piece_count(count, is_small ? 1 : 2), [&](std::size_t first, std::size_t last) {
        for (std::size_t at = 0; at < problem.readings.size(); ++at) {
          const Reading& reading = problem.readings[at];
          const std::uint32_t endpoint = reading.pair.*end;
          if (endpoint < first || endpoint >= last) continue;
          const Eigen::Map<const Vector> across(other.factors[reading.pair.*other_end].data());
          const float value = problem.values[at];
          const float error = value - across.dot(Eigen::Map<Vector>(side.factors[endpoint].data()));
          const float trust =
              4 * problem.misfit / (3 * problem.misfit + error * error);  // heavy tails
          const Vector weighted =
              reading.weight * (reading.is_echo ? problem.echo_weight : 1) * trust * across;
          Equations& equations = side.present[endpoint];
          Eigen::Map<Matrix>(equations.gram.data()).noalias() +=
              weighted.lazyProduct(across.transpose());
          Eigen::Map<Vector>(equations.moments.data()) += value * weighted;
        }
        for (std::size_t endpoint = first; endpoint < last; ++endpoint) {
          const Equations& equations = side.present[endpoint];
          Matrix gram = Eigen::Map<const Matrix>(equations.gram.data());
          // The second term keeps the equations solvable in single precision.
          gram.diagonal().array() += problem.ridge + 1e-5F * gram.trace();
          Eigen::Map<Vector>(side.factors[endpoint].data()) =
              gram.llt().solve(Eigen::Map<const Vector>(equations.moments.data()));
          Random random(seed, endpoint);
          shake(side.factors[endpoint], 0.003F, random);
        }
      });
}

void Factors::fit(const Problem& problem, Random& random) {
  fit_side(sources_, &Pair::source, targets_, &Pair::target, problem, random.bits());
  fit_side(targets_, &Pair::target, sources_, &Pair::source, problem, random.bits());
}

void Factors::end_round() {
  constexpr float kMemory = 0.93F;
  for (Side* side : {&sources_, &targets_}) {
    side->past = std::exchange(side->present, {});
    for (Equations& equations : side->past) {
      // An endpoint long unheard of stops fading, short of the slow subnormal numbers.
      if (equations.gram[0] < 1e-12F) continue;
      Eigen::Map<Matrix>(equations.gram.data()) *= kMemory;
      Eigen::Map<Vector>(equations.moments.data()) *= kMemory;
    }
  }
}

}  // namespace sonde::mesh::causes
