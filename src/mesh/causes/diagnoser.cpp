#include "mesh/causes/diagnoser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace sonde::mesh::causes {
namespace {

using Role = Blame::Role;

/// "a, b, c and 4 more".
std::string list_names(const std::vector<Endpoint>& endpoints,
                       std::span<const std::uint32_t> members) {
  constexpr std::size_t kShown = 3;
  std::vector<std::string_view> names;
  for (const std::uint32_t member : members.first(std::min(members.size(), kShown))) {
    names.emplace_back(endpoints[member].name);
  }
  return fmt::format(
      "{}{}", fmt::join(names, ", "),
      members.size() > kShown ? fmt::format(" and {} more", members.size() - kShown) : "");
}

std::string name_block(const Endpoints& endpoints, const Fault& block) {
  return list_names(endpoints.sources, block.sources) + " -> " +
         list_names(endpoints.targets, block.targets);
}

/// Joins the blocks that have the same members on the side `same`. One site may have been found as
/// several groups.
void join_blocks(std::vector<Fault>& blocks, std::vector<std::uint32_t> Fault::* same,
                 std::vector<std::uint32_t> Fault::* joined) {
  std::map<std::vector<std::uint32_t>, Fault> by_side;
  for (const Fault& block : blocks) {
    const auto [entry, is_new] = by_side.try_emplace(block.*same, block);
    if (is_new) continue;
    Fault& whole = entry->second;
    auto& members = whole.*joined;
    members.insert(members.end(), (block.*joined).begin(), (block.*joined).end());
    std::ranges::sort(members);
    const float share =
        static_cast<float>((block.*joined).size()) / static_cast<float>(members.size());
    whole.probability = std::max(whole.probability, block.probability);
    whole.severity += share * (block.severity - whole.severity);
  }
  blocks.clear();
  for (auto& [side, block] : by_side) blocks.push_back(std::move(block));
}

}  // namespace

Fault Diagnoser::describe(const Blame::Tier& tier, std::size_t cause) const {
  const Layer& layer = tier.layer;
  const Endpoints& endpoints = estimator_.endpoints();
  const auto row = static_cast<std::uint32_t>(cause / layer.targets().names.size());
  const auto column = static_cast<std::uint32_t>(cause % layer.targets().names.size());
  const auto fault = [&](Fault::Kind kind, std::string subject, std::vector<std::uint32_t> sources,
                         std::vector<std::uint32_t> targets) {
    return Fault{kind,
                 std::move(subject),
                 layer.fault_probability(cause),
                 1 - layer.pass()[cause],
                 std::move(sources),
                 std::move(targets)};
  };
  if (tier.role == Role::kMesh) return fault(Fault::Kind::kMesh, "mesh", {}, {});
  if (tier.role == Role::kSources)
    return fault(Fault::Kind::kSource, endpoints.sources[row].name, {row}, {});
  if (tier.role == Role::kTargets) {
    return fault(Fault::Kind::kTarget, endpoints.targets[column].name, {}, {column});
  }

  const std::string from = tier.label + '=' + layer.sources().names[row];
  const std::string to = tier.label + '=' + layer.targets().names[column];
  if (tier.role == Role::kSourceGroups)
    return fault(Fault::Kind::kGroup, from, layer.sources().members(row), {});
  if (tier.role == Role::kTargetGroups)
    return fault(Fault::Kind::kGroup, to, {}, layer.targets().members(column));
  Fault link = fault(Fault::Kind::kGroup, from + " -> " + to, layer.sources().members(row),
                     layer.targets().members(column));
  if (tier.role == Role::kFoundLinks) link.subject = name_block(endpoints, link);
  return link;
}

std::vector<Fault> Diagnoser::found_blocks(const Blame::Tier& tier, float least) const {
  std::vector<Fault> likely;
  std::vector<Fault> blocks;
  for (std::size_t cause = 0; cause < tier.layer.size(); ++cause) {
    if (!tier.layer.is_named(cause) || tier.layer.fault_probability(cause) < least) continue;
    Fault block = describe(tier, cause);
    if (block.sources.empty() || block.targets.empty()) continue;
    (block.probability > 0.5F ? likely : blocks).push_back(std::move(block));
  }
  join_blocks(likely, &Fault::sources, &Fault::targets);
  join_blocks(likely, &Fault::targets, &Fault::sources);
  for (Fault& block : likely) {
    block.subject = name_block(estimator_.endpoints(), block);
    blocks.push_back(std::move(block));
  }
  return blocks;
}

std::vector<Fault> Diagnoser::faults(float least) {
  model_.scene();
  std::vector<Fault> found;
  for (const Blame::Tier& tier : model_.blame().tiers()) {
    if (tier.role == Role::kFoundLinks) {
      std::ranges::move(found_blocks(tier, least), std::back_inserter(found));
      continue;
    }
    for (std::size_t cause = 0; cause < tier.layer.size(); ++cause) {
      if (tier.layer.is_named(cause) && tier.layer.fault_probability(cause) >= least) {
        found.push_back(describe(tier, cause));
      }
    }
  }
  std::ranges::stable_sort(found, std::greater(), &Fault::probability);
  return found;
}

Fault Diagnoser::own_fault(Pair pair) {
  const Scene& scene = model_.scene();
  RowLoader loader(scene);
  const Row& row = loader.load(pair, 1);
  float* const details = loader.outputs(kDetailCount);
  describe_row(row, scene.setting, details, loader.stride());
  float own = details[kOwn * loader.stride()];
  if (const Result* result = ledger_.result(pair); result != nullptr && result->failed) {
    float wider_pass = 1;
    for (const Blame::Tier& tier : model_.blame().tiers()) {
      wider_pass *= tier.layer.pass()[tier.layer.cause_of(pair)];
    }
    own /= 1 - wider_pass * (1 - own);
  }
  const Endpoints& endpoints = estimator_.endpoints();
  return {Fault::Kind::kPair,
          endpoints.sources[pair.source].name + " -> " + endpoints.targets[pair.target].name,
          own,
          own,
          {pair.source},
          {pair.target}};
}

Explanation Diagnoser::explain(Pair pair) {
  Explanation explanation;
  explanation.probability = estimator_.read(pair);
  std::uint16_t age = 0;
  read_ages(pair, {&age, 1});
  if (age != kNever) explanation.age = age;
  if (const Result* result = ledger_.result(pair)) {
    explanation.last_result = *result;
  } else if (age != kNever) {
    const std::size_t slot = *model_.scene().layout->index_of(pair);
    explanation.last_result = {pair, (model_.memory().stamps[slot] & kLastFailed) != 0};
  }

  explanation.causes = {own_fault(pair)};
  for (const Blame::Tier& tier : model_.blame().tiers()) {
    const std::size_t cause = tier.layer.cause_of(pair);
    if (tier.layer.fault_probability(cause) > 0.05F)
      explanation.causes.push_back(describe(tier, cause));
  }
  std::ranges::stable_sort(explanation.causes, std::greater(), &Fault::severity);

  for (const Ledger::Entry& entry : ledger_.row(pair.source)) {
    if (entry.result != kNone) explanation.probes.push_back(ledger_.results()[entry.result]);
  }
  for (std::uint32_t source = 0; source < estimator_.endpoints().sources.size(); ++source) {
    const Result* result = ledger_.result({source, pair.target});
    if (result != nullptr && source != pair.source) explanation.probes.push_back(*result);
  }
  return explanation;
}

void Diagnoser::read_ages(Pair first, std::span<std::uint16_t> ages) {
  const Scene& scene = model_.scene();
  const PairMemory& memory = model_.memory();
  std::ranges::fill(ages, kNever);
  for_each_stretch(*scene.layout, first.source, first.target, first.target + ages.size(),
                   [&](std::uint32_t target, std::uint32_t count, std::size_t slot) {
                     for (std::size_t step = 0; step < count; ++step) {
                       if ((memory.stamps[slot + step] & kWasProbed) == 0) continue;
                       ages[target - first.target + step] =
                           memory.age(slot + step, scene.setting.round);
                     }
                   });
  for (const Ledger::Entry& entry : ledger_.row(first.source)) {
    const bool is_within =
        entry.target >= first.target && entry.target - first.target < ages.size();
    if (is_within && entry.result != kNone) ages[entry.target - first.target] = 0;
  }
}

}  // namespace sonde::mesh::causes
