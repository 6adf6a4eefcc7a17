#include "mesh/causes/model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/parallel.hpp"

namespace sonde::mesh::causes {
namespace {

/// A dozen weights are learnt as well from this many examples in a batch as from any more.
constexpr std::size_t kMostExamples = 8000;

}  // namespace

Model::Model(const Endpoints& endpoints, const PairSet& layout, const Ledger& ledger,
             Random& random)
    : endpoints_(endpoints), layout_(layout), ledger_(ledger), random_(random) {
  scene_.layout = &layout_;
  scene_.memory = &memory_;
}

void Model::move(const Move& move) {
  memory_.move(move, round_);
  if (!move.renumbers()) return;
  kinds_.move(move);
  grouping_.move(move);
  levels_.move(move, random_);
  move.sources(heard_sources_);
  move.targets(heard_targets_);
  blame_.set_endpoints(endpoints_, grouping_.sources(), grouping_.targets());
  match_twins();
  refresh_scene();
}

void Model::match_twins() {
  source_twins_ = match_names(endpoints_.sources, endpoints_.targets);
  target_twins_ = match_names(endpoints_.targets, endpoints_.sources);
  scene_.sources.assign(source_twins_.size(), {});
  scene_.targets.assign(target_twins_.size(), {});
  scene_.echoes.assign(source_twins_.size(), {});
}

std::optional<Pair> Model::reverse(Pair pair) const {
  const Pair back{target_twins_[pair.target], source_twins_[pair.source]};
  if (back.source == kNone || back.target == kNone || back == pair) return std::nullopt;
  return back;
}

void Model::begin_round(std::size_t round, const PairSet& offer, std::size_t allowance) {
  round_ = round;
  allowance_ = allowance;
  sweep_rounds_ = allowance > 0 ? static_cast<float>(offer.size()) / allowance : 0;
  in_round_ = true;
  revisions_ = 0;
  audited_.clear();
  memory_.cap_ages(round);
  const auto possible = static_cast<double>(scene_.sources.size() * scene_.targets.size());
  blame_.begin_round(static_cast<float>(static_cast<double>(offer.size()) / (possible + 1)));
  signal_.begin_round();
  levels_.begin_round();
  forget_results();
  probes_.reserve(allowance);
  readings_.reserve(allowance);
  // Evenly spaced, so that ties give every row and column the same share.
  for (auto* side : {&scene_.sources, &scene_.targets}) {
    std::vector<float> ties(side->size());
    for (std::size_t at = 0; at < ties.size(); ++at)
      ties[at] = (at + random_.uniform()) / ties.size();
    random_.shuffle(ties);
    for (std::size_t at = 0; at < ties.size(); ++at) (*side)[at][kTie] = ties[at];
  }
  refresh_scene();
}

void Model::forget_results() {
  blame_.forget_results();
  probes_.clear();
  failures_.clear();
  readings_.clear();
  failed_echoes_.clear();
  for (auto& echoes : scene_.echoes) echoes.clear();
}

const Scene& Model::scene() {
  if (!in_round_) return scene_;
  const std::vector<Result>& results = ledger_.results();
  const auto items_between = [&](std::size_t begin, std::size_t end) {
    std::vector<Item> items;
    items.reserve(end - begin);
    for (auto at = static_cast<std::uint32_t>(begin); at < end; ++at)
      items.push_back({results[at].pair, at});
    return items;
  };
  const std::size_t known = probes_.size();
  if (std::exchange(revisions_, ledger_.revisions()) != revisions_ && known > 0) {
    forget_results();
    std::vector<Item> again = items_between(0, known);
    digest(again, false);
  }
  if (known == results.size()) return scene_;

  std::vector<Item> items = items_between(known, results.size());
  signal_.set_scale(std::span(results).subspan(known));
  if (items.size() <= 3 * known || 2 * items.size() <= allowance_) {
    digest(items, true);
    return scene_;
  }
  // Most of a round came at once. Taking it in parts that double shows the blend what forecasts are
  // worth once some of a round is known. The audit comes last, to be forecast from all the rest.
  std::array<std::vector<Item>, 5> parts;
  for (const Item& item : items) {
    const bool is_audited = std::ranges::binary_search(audited_, item.pair);
    parts[is_audited ? 4 : std::bit_width(random_.below(8))].push_back(item);
  }
  for (auto& part : parts) digest(part, true);
  blame_.propagate();
  infer();
  return scene_;
}

void Model::digest(std::vector<Item>& items, bool is_new) {
  if (items.empty()) return;
  if (!std::ranges::is_sorted(items, {}, &Item::pair)) std::ranges::sort(items, {}, &Item::pair);
  add_results(items, is_new);
  add_echoes(items);
  items = std::vector<Item>();  // make room
  blend_.step();
  infer();
}

/// Calls `visit(item, detail)`, where `detail(index)` is one of the kernel's details for that item.
template <typename Visit>
void Model::describe(std::span<const Item> items, Visit visit) {
  std::vector<std::uint32_t> targets;
  for (; !items.empty(); items = items.subspan(targets.size())) {
    const std::uint32_t source = items.front().pair.source;
    targets.clear();
    for (std::size_t at = 0; at < items.size() && items[at].pair.source == source; ++at) {
      targets.push_back(items[at].pair.target);
    }
    const Row& row = loader_.load(source, targets);
    float* const details = loader_.outputs(kDetailCount);
    const std::size_t stride = loader_.stride();
    describe_row(row, scene_.setting, details, stride);
    for (std::size_t at = 0; at < row.count; ++at) {
      const auto detail = [&](std::size_t index) { return details[index * stride + at]; };
      const Reading reading{items[at].pair,
                            signal_.of(ledger_.results()[items[at].result]),
                            1,
                            detail(kLevel),
                            detail(kLevelVariance),
                            (row.levels[at] & 0xffU) > 0,
                            false};
      visit(items[at], reading, detail);
    }
  }
}

void Model::add_results(std::span<const Item> items, bool is_new) {
  const std::size_t every = 1 + items.size() / kMostExamples;
  describe(items, [&](const Item& item, const Reading& reading, auto detail) {
    const Result& result = ledger_.results()[item.result];
    const bool is_example = is_new && probes_.size() % every == 0;
    const bool is_audited = is_new && std::ranges::binary_search(audited_, item.pair);
    if (is_example || is_audited) {
      Features features;
      for (std::size_t index = 0; index < kFeatureCount; ++index) features[index] = detail(index);
      if (is_example) blend_.add(features, result.failed);
      if (is_audited) score_audit(result, features);
    }
    if (is_new) vigil_.add(detail(kAge), detail(kHazard));
    Probe probe{item.result, static_cast<std::uint32_t>(readings_.size()), {}};
    for (std::size_t chain = 0; chain < kChains; ++chain) {
      probe.broken.set(chain, detail(kBroken + chain));
    }
    if (result.failed) failures_.push_back(probes_.size());
    probes_.push_back(probe);
    readings_.push_back(reading);
    blame_.add(result, detail(kOwn));
    heard_sources_[item.pair.source] = heard_targets_[item.pair.target] = 1;
  });
}

void Model::score_audit(const Result& result, const Features& features) {
  const float chance = std::min(blend_.probability(features), blend_.ceiling());
  const float error = chance - (result.failed ? 1.0F : 0.0F);
  ++audit_.probes;
  audit_.failures += result.failed ? 1 : 0;
  audit_.wrong += (chance > 0.5F) != result.failed ? 1 : 0;
  audit_.wrong_if_repeated += (features[kLastResult] > 0) != result.failed ? 1 : 0;
  audit_.squared_error += error * error;
}

void Model::add_echoes(std::span<const Item> items) {
  std::vector<Item> echoes;
  std::size_t origin = readings_.size() - items.size();
  for (const Item& item : items) {
    const auto reading = static_cast<std::uint32_t>(origin++);
    const std::optional<Pair> back = reverse(item.pair);
    if (!back) continue;
    const Result& result = ledger_.results()[item.result];
    scene_.echoes[back->source].push_back({back->target, result.failed ? 1.0F : -1.0F});
    if (const Result* other = ledger_.result(*back)) {
      signal_.compare_directions(signal_.of(result), signal_.of(*other));
    } else {
      echoes.push_back({*back, item.result, reading});
    }
  }
  // An echo is worth its cost only if it says more than the fit's own errors.
  const float extra = asymmetry();
  if (std::isinf(extra) || (levels_.noise() > 0 && extra > 2 * levels_.misfit())) return;
  std::ranges::sort(echoes, {}, &Item::pair);
  describe(echoes, [&](const Item& item, Reading reading, auto /*detail*/) {
    const Result& result = ledger_.results()[item.result];
    if (result.failed) failed_echoes_.emplace_back(readings_.size(), item.origin);
    reading.variance += extra;
    reading.is_echo = true;
    readings_.push_back(reading);
  });
}

void Model::find_threshold() {
  std::vector<float> signals(probes_.size());
  std::ranges::transform(probes_, signals.begin(),
                         [&](const Probe& probe) { return readings_[probe.reading].signal; });
  signal_.find_threshold(signals, failures_.size());
}

void Model::infer() {
  blame_.propagate();
  // A failure with no value says nothing of the pair's level if a wider cause explains it.
  for (std::size_t failure = 0; failure < failures_.size(); ++failure) {
    const Probe& probe = probes_[failures_[failure]];
    if (std::isfinite(ledger_.results()[probe.result].value)) continue;
    readings_[probe.reading].weight = blame_.unexplained(failure);
  }
  for (const auto& [echo, origin] : failed_echoes_)
    readings_[echo].weight = readings_[origin].weight;
  find_threshold();
  levels_.fit(readings_, asymmetry(), random_);
  refresh_scene();
}

void Model::regroup() {
  grouping_.begin_scoring(blame_.layer(Blame::Role::kFoundLinks));
  std::size_t failure = 0;
  for (const Probe& probe : probes_) {
    const Result& result = ledger_.results()[probe.result];
    grouping_.score(result, result.failed ? blame_.unexplained(failure++) : 1);
  }
  if (!grouping_.regroup(levels_.factors(), levels_.misfit(), random_)) return;
  blame_.reassign(grouping_.sources().group, grouping_.targets().group, ledger_.results());
}

void Model::remember_probes() {
  const std::uint64_t seed = random_.bits();
  parallel_pieces(probes_.size(), 1U << 14U, [&](std::size_t begin, std::size_t end) {
    Random random(seed, begin);
    std::vector<std::uint32_t> slots;
    for (std::size_t at = begin; at < end; ++at) {
      slots.push_back(*layout_.index_of(ledger_.results()[probes_[at].result].pair));
    }
    std::size_t failure = std::ranges::lower_bound(failures_, begin) - failures_.begin();
    for (std::size_t at = begin; at < end; ++at) {
      memory_.prefetch(slots[std::min(at + kLookAhead, end - 1) - begin]);
      const bool failed = ledger_.results()[probes_[at].result].failed;
      memory_.record(slots[at - begin], round_, failed, probes_[at].broken,
                     failed ? blame_.wider_pass(failure++) : 1, random.bits());
    }
  });
}

void Model::end_round() {
  scene();
  in_round_ = false;
  if (probes_.empty()) return;
  std::erase_if(readings_, [&](const Reading& reading) {
    return reading.is_echo && ledger_.result(reading.pair) != nullptr;
  });
  levels_.learn(readings_, asymmetry(), layout_, memory_, random_);
  // With no past, the groups need several passes to settle.
  for (int pass = 0; pass < (round_ == 1 ? 4 : 1); ++pass) regroup();
  blame_.learn();
  blend_.end_round();
  remember_probes();
  kinds_.learn(scene_, loader_);
  vigil_.end_round(sweep_rounds_, kinds_.share(kProneKind));
  refresh_scene();
}

void Model::refresh_scene() {
  blame_.describe(scene_.sources, scene_.targets);
  kinds_.describe(scene_.sources, scene_.targets);
  levels_.describe(scene_.sources, scene_.targets, scene_.setting);
  scene_.transpose();
  scene_.links.clear();
  for (const Blame::Tier& tier : blame_.tiers()) {
    if (!tier.has_links()) continue;
    scene_.links.push_back({&tier.layer, tier.layer.targets().group});
    scene_.links.back().target_groups.resize(scene_.targets.size() + PairMemory::kPadding);
  }
  scene_.setting.round = static_cast<std::uint32_t>(round_);
  scene_.setting.weights = blend_.weights();
  scene_.setting.ceiling = blend_.ceiling();
  scene_.setting.urgency = vigil_.urgency();
  scene_.setting.threshold = signal_.threshold();
}

void Model::persist(Archive& archive) {
  archive(vigil_, audit_, round_, heard_sources_, heard_targets_);
  memory_.persist(archive);
  kinds_.persist(archive);
  blame_.persist(archive);
  grouping_.persist(archive);
  signal_.persist(archive);
  levels_.persist(archive);
  blend_.persist(archive);
  if (!archive.is_restoring()) return;
  match_twins();
  refresh_scene();
}

}  // namespace sonde::mesh::causes
