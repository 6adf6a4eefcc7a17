#include "mesh/causes/kind_priors.hpp"

#include <algorithm>
#include <numeric>

namespace sonde::mesh::causes {

KindPriors::KindPriors() { std::ranges::transform(kPairKinds, mesh_.begin(), &PairKind::prior); }

void KindPriors::move(const Move& move) {
  move.sources(sources_);
  move.targets(targets_);
}

void KindPriors::learn(const Scene& scene, RowLoader& loader) {
  const std::size_t period = std::clamp<std::size_t>(scene.layout->size() >> 16U, 1, 32);
  const float kept = 1 - 1 / static_cast<float>(period);
  for (Counts& counts : targets_) {
    for (float& count : counts) count = kept * count + 1e-9F;
  }
  for (std::size_t source = scene.setting.round % period; source < sources_.size();
       source += period) {
    sources_[source] = {};
    if (scene.layout->row(source).empty()) continue;
    const Row& row = loader.load(source, *scene.layout);
    float* const kinds = loader.outputs(kKinds);
    const std::size_t stride = loader.stride();
    classify_row(row, scene.setting, kinds, stride);
    Counts sums = {};
    for (std::size_t at = 0; at < row.count; ++at) {
      Counts& column = targets_[loader.target(at)];
      for (std::size_t kind = 0; kind < kKinds; ++kind) {
        sums[kind] += kinds[kind * stride + at];
        column[kind] += kinds[kind * stride + at];
      }
    }
    sources_[source] = sums;
  }

  constexpr float kPairsOfPrior = 20;
  Counts totals = {};
  for (std::size_t kind = 0; kind < kKinds; ++kind) {
    totals[kind] = kPairsOfPrior * kPairKinds[kind].prior;
    for (const Counts& counts : sources_) totals[kind] += counts[kind];
  }
  const float total = std::reduce(totals.begin(), totals.end());
  for (std::size_t kind = 0; kind < kKinds; ++kind) mesh_[kind] = totals[kind] / total;
}

void KindPriors::describe(std::span<Traits> sources, std::span<Traits> targets) const {
  constexpr float kPairsOfPrior = 8;
  const auto set = [&](Traits& traits, const Counts& counts) {
    const float share = 1 / (std::reduce(counts.begin(), counts.end()) + kPairsOfPrior);
    for (std::size_t kind = 0; kind < kKinds; ++kind) {
      traits[kKindWeight + kind] = (counts[kind] / mesh_[kind] + kPairsOfPrior) * share + 0.01F;
    }
  };
  for (std::size_t at = 0; at < sources.size(); ++at) {
    set(sources[at], sources_[at]);
    for (std::size_t kind = 0; kind < kKinds; ++kind)
      sources[at][kKindWeight + kind] *= mesh_[kind];
  }
  for (std::size_t at = 0; at < targets.size(); ++at) set(targets[at], targets_[at]);
}

}  // namespace sonde::mesh::causes
