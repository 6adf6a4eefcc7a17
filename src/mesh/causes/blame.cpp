#include "mesh/causes/blame.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace sonde::mesh::causes {
namespace {

constexpr std::size_t kMaxLabels = kMaxLinkLayers - 1;
constexpr std::size_t kMaxLinks = 1U << 16U;

Partition each_alone(const std::vector<Endpoint>& endpoints) {
  Partition partition;
  for (const Endpoint& endpoint : endpoints) {
    partition.group.push_back(partition.names.size());
    partition.names.push_back('=' + endpoint.name);  // never empty
  }
  return partition;
}

/// Endpoints that lack the label, or are alone in having their value, go in a group with no name.
Partition by_label(const std::vector<Endpoint>& endpoints, const std::string& label) {
  const auto value_of = [&](const Endpoint& endpoint) {
    const auto found = endpoint.labels.find(label);
    return found == endpoint.labels.end() ? std::string_view() : std::string_view(found->second);
  };
  std::map<std::string_view, std::size_t> sizes;
  for (const Endpoint& endpoint : endpoints) ++sizes[value_of(endpoint)];
  Partition partition;
  std::map<std::string_view, std::uint32_t> groups;
  for (const Endpoint& endpoint : endpoints) {
    const std::string_view value = sizes[value_of(endpoint)] > 1 ? value_of(endpoint) : "";
    const auto [group, is_new] = groups.try_emplace(value, partition.names.size());
    if (is_new) partition.names.emplace_back(value);
    partition.group.push_back(group->second);
  }
  return partition;
}

std::set<std::string> label_names(const Endpoints& endpoints) {
  std::set<std::string> names;
  for (const auto* side : {&endpoints.sources, &endpoints.targets}) {
    for (const Endpoint& endpoint : *side) {
      for (const auto& label : endpoint.labels) names.insert(label.first);
    }
  }
  return names;
}

}  // namespace

void Blame::set_endpoints(const Endpoints& endpoints, Partition found_sources,
                          Partition found_targets) {
  std::vector<Tier> before = std::exchange(tiers_, {});
  const auto add_tier = [&](Role role, const std::string& label, float rarity, Partition sources,
                            Partition targets) {
    const auto old = std::ranges::find_if(
        before, [&](const Tier& tier) { return tier.role == role && tier.label == label; });
    tiers_.push_back({role, label, old == before.end() ? Layer(rarity) : std::move(old->layer)});
    tiers_.back().layer.regroup(std::move(sources), std::move(targets));
  };
  const Partition all_sources = Partition::whole(endpoints.sources.size());
  const Partition all_targets = Partition::whole(endpoints.targets.size());

  add_tier(Role::kMesh, "", 0.05F, all_sources, all_targets);
  std::size_t labels = 0;
  for (const std::string& label : label_names(endpoints)) {
    const Partition sources = by_label(endpoints.sources, label);
    const Partition targets = by_label(endpoints.targets, label);
    const bool splits_sources = sources.names.size() > 1;
    const bool splits_targets = targets.names.size() > 1;
    if ((!splits_sources && !splits_targets) || ++labels > kMaxLabels) continue;
    if (splits_sources) add_tier(Role::kSourceGroups, label, 0.2F, sources, all_targets);
    if (splits_targets) add_tier(Role::kTargetGroups, label, 0.2F, all_sources, targets);
    if (splits_sources && splits_targets &&
        sources.names.size() * targets.names.size() <= kMaxLinks) {
      add_tier(Role::kLinks, label, 0.2F, sources, targets);
    }
  }
  add_tier(Role::kSources, "", 1, each_alone(endpoints.sources), all_targets);
  add_tier(Role::kTargets, "", 1, all_sources, each_alone(endpoints.targets));
  // Last, for what nothing with a name explains.
  add_tier(Role::kFoundLinks, "", 0.1F, std::move(found_sources), std::move(found_targets));
  forget_results();
}

void Blame::begin_round(float density) {
  for (Tier& tier : tiers_) {
    tier.layer.set_density(density);
    tier.layer.advance();
  }
  forget_results();
}

void Blame::forget_results() {
  for (Tier& tier : tiers_) tier.layer.forget_successes();
  failures_.clear();
  own_pass_.clear();
  passes_.resize(tiers_.size());
  for (auto& passes : passes_) passes.clear();
}

void Blame::add(const Result& result, float own) {
  if (!result.failed) {
    for (Tier& tier : tiers_) tier.layer.count_success(result.pair);
    return;
  }
  failures_.push_back(result.pair);
  own_pass_.push_back(1 - own);
  for (std::size_t at = 0; at < tiers_.size(); ++at) {
    const Layer& causes = tiers_[at].layer;
    passes_[at].push_back(causes.pass()[causes.cause_of(result.pair)]);
  }
}

void Blame::propagate() {
  for (std::size_t at = 0; at < tiers_.size(); ++at) {
    others_pass_ = own_pass_;
    for (std::size_t other = 0; other < tiers_.size(); ++other) {
      if (other == at) continue;
      std::ranges::transform(others_pass_, passes_[other], others_pass_.begin(), std::multiplies());
    }
    tiers_[at].layer.weigh(failures_, others_pass_, passes_[at]);
  }
}

void Blame::reassign(std::vector<std::uint32_t> sources, std::vector<std::uint32_t> targets,
                     std::span<const Result> results) {
  Layer& found = tiers_[position(Role::kFoundLinks)].layer;
  found.reassign(std::move(sources), std::move(targets));
  for (const Result& result : results) {
    if (!result.failed) found.count_success(result.pair);
  }
  propagate();
}

void Blame::learn() {
  for (Tier& tier : tiers_) tier.layer.learn();
}

float Blame::wider_pass(std::size_t failure) const {
  float pass = 1;
  for (const auto& passes : passes_) pass *= passes[failure];
  return pass;
}

float Blame::unexplained(std::size_t failure) const {
  const float narrow_pass = own_pass_[failure] * passes_.back()[failure];
  const float named_pass = wider_pass(failure) / passes_.back()[failure];
  return named_pass * (1 - narrow_pass) / (1 - named_pass * narrow_pass);
}

std::size_t Blame::position(Role role) const {
  return std::ranges::find(tiers_, role, &Tier::role) - tiers_.begin();
}

const Layer& Blame::layer(Role role) const { return tiers_[position(role)].layer; }

void Blame::describe(std::span<Traits> sources, std::span<Traits> targets) const {
  for (auto side : {sources, targets}) {
    for (Traits& traits : side) traits[kPass] = 1;
  }
  for (const Tier& tier : tiers_) {
    if (tier.has_links()) continue;
    const bool is_of_targets = tier.role == Role::kTargets || tier.role == Role::kTargetGroups;
    const auto side = is_of_targets ? targets : sources;
    const auto& groups = (is_of_targets ? tier.layer.targets() : tier.layer.sources()).group;
    for (std::size_t at = 0; at < side.size(); ++at) {
      side[at][kPass] *= tier.layer.pass()[groups[at]];
      side[at][kReach] = tier.layer.reach()[groups[at]];  // the endpoint's own comes last
    }
  }
}

void Blame::persist(Archive& archive) {
  std::size_t count = tiers_.size();
  archive(count);
  tiers_.resize(count, {Role::kMesh, "", Layer()});
  for (Tier& tier : tiers_) {
    archive(tier.role, tier.label);
    tier.layer.persist(archive);
  }
}

}  // namespace sonde::mesh::causes
