#include "monitor/roster.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "io/text.hpp"

namespace sonde::monitor {
namespace {

constexpr std::size_t kMaxPairs = 200'000'000;

std::optional<std::uint32_t> position(const std::unordered_map<std::string, std::uint32_t>& index,
                                      const std::string& name) {
  const auto found = index.find(name);
  return found == index.end() ? std::nullopt : std::optional(found->second);
}

/// Says which targets a set of rules picks for each source.
class RuleRows {
 public:
  RuleRows(const std::vector<PairRule>& rules, const std::vector<Endpoint>& targets)
      : rules_(rules), width_(targets.size()), picked_(rules.size()) {
    for (std::size_t rule = 0; rule < rules.size(); ++rule) {
      for (std::uint32_t target = 0; target < targets.size(); ++target) {
        if (rules[rule].target.picks(targets[target])) picked_[rule].push_back(target);
      }
    }
  }

  std::vector<bool> row(const Endpoint& source) const {
    std::vector<bool> picks(width_);
    for (std::size_t rule = 0; rule < rules_.size(); ++rule) {
      if (!rules_[rule].source.picks(source)) continue;
      for (const std::uint32_t target : picked_[rule]) picks[target] = true;
    }
    return picks;
  }

 private:
  const std::vector<PairRule>& rules_;
  std::size_t width_;
  std::vector<std::vector<std::uint32_t>> picked_;
};

}  // namespace

void Roster::check_size(const MeshConfig& config) {
  if (config.sources.size() * config.targets.size() > kMaxPairs) {
    refuse("{}: a mesh may have {} pairs at most", config.origin, io::with_commas(kMaxPairs));
  }
}

Roster::Roster(const MeshConfig& config) {
  check_size(config);
  list_endpoints(config);
  list_pairs(config);
  list_groups();
}

void Roster::list_endpoints(const MeshConfig& config) {
  for (const Member& member : config.sources) {
    sources_.emplace(member.endpoint.name, source_count());
    endpoints_.sources.push_back(member.endpoint);
  }
  for (const Member& member : config.targets) {
    targets_.emplace(member.endpoint.name, target_count());
    Labels& labels = endpoints_.targets.emplace_back(member.endpoint).labels;
    if (const auto same = source(member.endpoint.name)) {
      Labels& as_source = endpoints_.sources[*same].labels;
      labels.merge(as_source);
      as_source = labels;
    }
  }
}

void Roster::list_pairs(const MeshConfig& config) {
  const RuleRows never(config.never, endpoints_.targets);
  const RuleRows always(config.always, endpoints_.targets);
  for (std::uint32_t from = 0; from < source_count(); ++from) {
    std::vector<bool> barred = never.row(endpoints_.sources[from]);
    if (const auto itself = target(source_name(from))) barred[*itself] = true;
    const std::vector<bool> wanted = always.row(endpoints_.sources[from]);
    for (std::uint32_t to = 0; to < target_count(); ++to) {
      if (barred[to]) continue;
      pairs_.add({from, to});
      if (wanted[to]) always_.push_back({from, to});
    }
  }
}

void Roster::list_groups() {
  std::map<std::string, Group> by_label;
  const auto enrol = [&](const std::vector<Endpoint>& side,
                         std::vector<std::string> Group::* list) {
    for (const Endpoint& endpoint : side) {
      for (const auto& [key, value] : endpoint.labels) {
        const std::string label = fmt::format("{}={}", key, value);
        (by_label.try_emplace(label, Group{label}).first->second.*list).push_back(endpoint.name);
      }
    }
  };
  enrol(endpoints_.sources, &Group::sources);
  enrol(endpoints_.targets, &Group::targets);
  const auto size = [](const Group& group) { return group.sources.size() + group.targets.size(); };
  for (auto& [label, group] : by_label) {
    if (size(group) > 1) groups_.push_back(std::move(group));
  }
  std::ranges::stable_sort(groups_, std::greater(), size);
}

std::optional<std::uint32_t> Roster::source(const std::string& name) const {
  return position(sources_, name);
}

std::optional<std::uint32_t> Roster::target(const std::string& name) const {
  return position(targets_, name);
}

std::optional<Pair> Roster::pair(const std::string& source, const std::string& target) const {
  const auto from = position(sources_, source);
  const auto to = position(targets_, target);
  if (!from || !to || !pairs_.contains({*from, *to})) return std::nullopt;
  return Pair{*from, *to};
}

}  // namespace sonde::monitor
