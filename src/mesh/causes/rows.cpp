#include "mesh/causes/rows.hpp"

#include <algorithm>
#include <numeric>

namespace sonde::mesh::causes {
namespace {

/// Grows a buffer and never shrinks it. What lies past a row's end is stale but harmless.
template <typename T>
T* room(std::vector<T>& buffer, std::size_t count, T filler = {}) {
  if (buffer.size() < count) buffer.resize(count, filler);
  return buffer.data();
}

}  // namespace

void Scene::transpose() {
  const std::size_t step = stride();
  columns.resize(kTraitCount * step + PairMemory::kPadding, 1);
  for (std::size_t target = 0; target < targets.size(); ++target) {
    for (std::size_t trait = 0; trait < kTraitCount; ++trait) {
      columns[trait * step + target] = targets[target][trait];
    }
  }
}

void RowLoader::start(std::uint32_t source, std::size_t count) {
  row_.count = count;
  row_.source = &scene_.sources[source];
  row_.link_count = scene_.links.size();
  for (std::size_t at = 0; at < row_.link_count; ++at) {
    const Layer& layer = *scene_.links[at].layer;
    const std::size_t first = layer.sources().group[source] * layer.targets().names.size();
    row_.links[at] = {nullptr, &layer.pass()[first], &layer.reach()[first],
                      layer.targets().names.size()};
  }
  room(mirror_, scene_.targets.size() + PairMemory::kPadding);
  for (const std::uint32_t target : mirrored_) mirror_[target] = 0;
  mirrored_.clear();
  for (const Scene::Echo& echo : scene_.echoes[source]) {
    mirror_[echo.target] = echo.sign;
    mirrored_.push_back(echo.target);
  }
}

const Row& RowLoader::load(Pair first, std::size_t count) {
  std::size_t slot = kNone;
  for_each_stretch(*scene_.layout, first.source, first.target, first.target + count,
                   [&](std::uint32_t /*target*/, std::uint32_t length, std::size_t at) {
                     if (length == count) slot = at;
                   });
  if (slot == kNone) {
    chosen_.resize(count);
    std::iota(chosen_.begin(), chosen_.end(), first.target);
    return gather(first.source);
  }
  chosen_.clear();
  first_ = first.target;
  start(first.source, count);
  row_.targets = &scene_.columns[first_];
  row_.stride = scene_.stride();
  row_.stamps = &scene_.memory->stamps[slot];
  row_.chains = &scene_.memory->chains[slot];
  row_.evidence = &scene_.memory->evidence[slot];
  row_.levels = &scene_.memory->levels[slot];
  row_.mirror = &mirror_[first_];
  for (std::size_t at = 0; at < row_.link_count; ++at) {
    row_.links[at].group = &scene_.links[at].target_groups[first_];
  }
  return row_;
}

const Row& RowLoader::load(std::uint32_t source, std::span<const std::uint32_t> targets) {
  chosen_.assign(targets.begin(), targets.end());
  return gather(source);
}

const Row& RowLoader::load(std::uint32_t source, const PairSet& pairs) {
  const auto runs = pairs.row(source);
  const std::size_t breadth = runs.back().end() - runs.front().first;
  const bool is_whole = scene_.layout->row_size(source) == scene_.targets.size();
  // Copying a pair costs about as much as computing eight.
  if (runs.size() == 1 || (is_whole && breadth < 8 * pairs.row_size(source))) {
    return load({source, runs.front().first}, breadth);
  }
  chosen_.clear();
  for (const PairSet::Run& run : runs) {
    for (std::uint32_t target = run.first; target < run.end(); ++target) chosen_.push_back(target);
  }
  return gather(source);
}

const Row& RowLoader::gather(std::uint32_t source) {
  start(source, chosen_.size());
  const std::size_t count = row_.count;
  const std::size_t step = stride();
  float* const columns = room(columns_, kTraitCount * step, 1.0F);
  float* const mirror = room(gathered_mirror_, step);
  for (std::size_t at = 0; at < count; ++at) {
    const Traits& traits = scene_.targets[chosen_[at]];
    for (std::size_t trait = 0; trait < kTraitCount; ++trait)
      columns[trait * step + at] = traits[trait];
    mirror[at] = mirror_[chosen_[at]];
  }

  if (memory_.stamps.size() < step) memory_.reset(count, 0);
  const PairMemory& memory = *scene_.memory;
  const auto runs = scene_.layout->row(source);
  auto run = runs.begin();
  for (std::size_t at = 0; at < count; ++at) {
    while (run != runs.end() && run->end() <= chosen_[at]) ++run;
    // The padding at the end holds pairs that have no history.
    const bool is_held = run != runs.end() && run->first <= chosen_[at];
    const std::size_t slot =
        is_held ? run->index + (chosen_[at] - run->first) : scene_.layout->size();
    memory_.stamps[at] = memory.stamps[slot];
    memory_.chains[at] = memory.chains[slot];
    memory_.evidence[at] = memory.evidence[slot];
    memory_.levels[at] = memory.levels[slot];
  }

  for (std::size_t layer = 0; layer < row_.link_count; ++layer) {
    std::uint32_t* const groups = room(groups_[layer], step);
    for (std::size_t at = 0; at < count; ++at)
      groups[at] = scene_.links[layer].target_groups[chosen_[at]];
    std::fill(groups + count, groups + step, 0);  // these are used as indices
    row_.links[layer].group = groups;
  }
  row_.targets = columns;
  row_.stride = step;
  row_.stamps = memory_.stamps.data();
  row_.chains = memory_.chains.data();
  row_.evidence = memory_.evidence.data();
  row_.levels = memory_.levels.data();
  row_.mirror = mirror;
  return row_;
}

std::uint32_t RowLoader::position(std::uint32_t target) const {
  if (is_consecutive())
    return target >= first_ && target - first_ < row_.count ? target - first_ : kNone;
  const auto found = std::ranges::lower_bound(chosen_, target);
  return found != chosen_.end() && *found == target ? found - chosen_.begin() : kNone;
}

float* RowLoader::outputs(std::size_t count) { return room(outputs_, count * stride()); }

}  // namespace sonde::mesh::causes
