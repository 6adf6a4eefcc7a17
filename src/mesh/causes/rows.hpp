#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "mesh/causes/kernel.hpp"
#include "mesh/causes/layer.hpp"

namespace sonde::mesh::causes {

/// All that the kernel reads, as of the results digested so far.
struct Scene {
  /// A result of this round, filed under the reverse of its pair.
  struct Echo {
    std::uint32_t target;
    float sign;  ///< 1 if it failed, -1 if it worked
  };

  /// One layer of links.
  struct Links {
    const Layer* layer;
    std::vector<std::uint32_t> target_groups;  ///< padded
  };

  const PairSet* layout = nullptr;
  const PairMemory* memory = nullptr;
  Setting setting;
  std::vector<Traits> sources;
  std::vector<Traits> targets;
  /// `targets` again, one padded array per trait.
  std::vector<float> columns;
  std::vector<Links> links;
  std::vector<std::vector<Echo>> echoes;  ///< by source

  /// Not a multiple of a cache's size, or the arrays would evict one another.
  std::size_t stride() const { return ((targets.size() + PairMemory::kPadding) / 32 * 32) | 16U; }
  /// Fills `columns` from `targets`.
  void transpose();
};

/// Sets rows before the kernel, and holds its outputs. Each thread needs one of its own.
class RowLoader {
 public:
  explicit RowLoader(const Scene& scene) : scene_(scene) {}

  /// Consecutive targets. Where the layout has them all, nothing is copied.
  const Row& load(Pair first, std::size_t count);
  /// Any targets, in rising order. A pair outside the layout has no history.
  const Row& load(std::uint32_t source, std::span<const std::uint32_t> targets);
  /// A source's pairs in `pairs`, perhaps with those between them, whichever is quicker.
  const Row& load(std::uint32_t source, const PairSet& pairs);

  /// Whether the loaded row's targets are consecutive.
  bool is_consecutive() const { return chosen_.empty(); }
  std::uint32_t target(std::size_t at) const { return chosen_.empty() ? first_ + at : chosen_[at]; }
  /// Where `target` is in the loaded row, or kNone.
  std::uint32_t position(std::uint32_t target) const;

  /// Room for `count` outputs of the loaded row, stride() apart.
  float* outputs(std::size_t count);
  std::size_t stride() const { return row_.count + PairMemory::kPadding; }

 private:
  const Row& gather(std::uint32_t source);
  void start(std::uint32_t source, std::size_t count);

  const Scene& scene_;
  Row row_ = {};
  std::uint32_t first_ = 0;
  std::vector<std::uint32_t> chosen_;
  std::vector<float> mirror_;  // by target; zeros but for the loaded source's echoes
  std::vector<std::uint32_t> mirrored_;
  std::vector<float> outputs_;

  // Copies, for targets that are not consecutive.
  PairMemory memory_;
  std::vector<float> columns_;
  std::vector<float> gathered_mirror_;
  std::array<std::vector<std::uint32_t>, kMaxLinkLayers> groups_;
};

}  // namespace sonde::mesh::causes
