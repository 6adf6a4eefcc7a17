#include "mesh/causes/survey.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "mesh/causes/scan.hpp"

// One pass over the offer that keeps nothing per pair: each row is scored into a small buffer, and
// only what clears a bar is looked at one by one.

namespace sonde::mesh::causes {
namespace {

/// Below this many pairs, threads and a trial pass cost more than they save.
constexpr std::size_t kSmallOffer = 50'000;
constexpr float kClosed = -1;

std::uint64_t order_key(Pair pair) { return std::uint64_t{pair.source} << 32U | pair.target; }

/// How many candidates pile up before all but `count` are dropped. Large piles are kept tighter.
std::size_t crowded(std::size_t count) {
  return count + 64 + std::min(count, std::max<std::size_t>(count / 4, 50'000));
}

struct Query {
  const Scene& scene;
  const OpenPairs& open;
  Setting setting;
  bool is_by_age;
  /// The rows are cut into this many bands, and each row into as many stretches. Each band
  /// nominates a pair for every target, and each stretch one for its source.
  std::size_t bands = 4;
  /// A guess at a bar that enough pairs will clear, for a small offer.
  float likely_bar = kClosed;
};

/// Surveys some rows, on one thread.
class Surveyor {
 public:
  /// Keeps the `count` best of the pairs whose worth is above `bar`.
  Surveyor(const Query& query, std::size_t count, float bar)
      : query_(query), loader_(query.scene), count_(count), bar_(bar) {
    // Here, since memory that a worker thread allocates stays with that thread once freed.
    best.reserve(crowded(count) + query.scene.targets.size());
  }

  void survey(std::size_t first, std::size_t end, std::size_t step, bool nominates) {
    if (nominates) {
      column_bars_.assign(query_.scene.targets.size() + PairMemory::kPadding, kClosed);
      column_nominees_.assign(query_.scene.targets.size(), {{kNone, kNone}, 0, 0});
    }
    for (std::size_t source = first; source < end; source += step) {
      if (query_.open.offer.row(source).empty()) continue;
      score_row(source);
      collect();
      if (nominates) nominate();
    }
    if (!nominates) return;
    std::ranges::copy_if(column_nominees_, std::back_inserter(nominees),
                         [](const Candidate& nominee) { return nominee.pair.source != kNone; });
  }

  std::vector<Candidate> best;
  std::vector<Candidate> nominees;

 private:
  void score_row(std::uint32_t source) {
    const auto& [offer, ledger, barred] = query_.open;
    const Row& row = loader_.load(source, offer);
    source_ = source;
    length_ = row.count;
    worths_ = loader_.outputs(kWorthCount);
    stride_ = loader_.stride();
    if (found_.size() < length_) found_.resize(length_);
    if (query_.is_by_age) {
      age_row(row, query_.setting, worths_);
    } else {
      appraise_row(row, query_.setting, worths_, stride_);
    }

    const auto runs = offer.row(source);
    for (std::size_t run = 1; run < runs.size() && loader_.is_consecutive(); ++run) {
      for (auto target = runs[run - 1].end(); target < runs[run].first; ++target) close(target);
    }
    for (const Ledger::Entry& entry : ledger.row(source)) close(entry.target);
    for (const Pair pair : std::ranges::equal_range(barred, source, {}, &Pair::source)) {
      close(pair.target);
    }
  }

  void close(std::uint32_t target) {
    const std::uint32_t at = loader_.position(target);
    if (at == kNone) return;
    for (const Worth worth : {kOwnWorth, kForSource, kForTarget}) of(worth)[at] = kClosed;
  }

  void collect() {
    for (const std::uint32_t at :
         std::span(found_).first(find_above(of(kOwnWorth), length_, bar_, found_.data()))) {
      best.push_back({{source_, loader_.target(at)}, of(kOwnWorth)[at], 0});
    }
    if (best.size() >= crowded(count_)) bar_ = keep_best(best, count_);
  }

  void nominate() {
    const std::size_t stretch = piece_count(length_, query_.bands);
    for (std::size_t first = 0; first < length_; first += stretch) {
      const std::size_t at =
          first + find_largest(of(kForSource) + first, std::min(stretch, length_ - first));
      if (of(kOwnWorth)[at] != kClosed) nominees.push_back(nominee(at));
    }
    const auto offer_to_column = [&](std::size_t at) {
      const std::uint32_t target = loader_.target(at);
      if (of(kForTarget)[at] <= column_bars_[target]) return;
      column_bars_[target] = of(kForTarget)[at];
      column_nominees_[target] = nominee(at);
    };
    if (loader_.is_consecutive()) {
      const float* const bars = &column_bars_[loader_.target(0)];
      const std::size_t hits = find_above(of(kForTarget), length_, bars, found_.data());
      std::ranges::for_each(std::span(found_).first(hits), offer_to_column);
    } else {
      for (std::size_t at = 0; at < length_; ++at) offer_to_column(at);
    }
  }

  float* of(Worth worth) const { return worths_ + worth * stride_; }
  Candidate nominee(std::size_t at) const {
    return {{source_, loader_.target(at)}, of(kOwnWorth)[at], of(kLever)[at]};
  }

  const Query& query_;
  RowLoader loader_;
  std::size_t count_;
  float bar_;
  std::vector<std::uint32_t> found_;
  std::vector<float> column_bars_;
  std::vector<Candidate> column_nominees_;

  // Of the current row.
  std::uint32_t source_ = 0;
  std::size_t length_ = 0;
  float* worths_ = nullptr;
  std::size_t stride_ = 0;
};

/// A bar that somewhat more than `count` pairs should clear, judged from a sample of the rows.
float trial_bar(const Query& query, std::size_t count, float least) {
  constexpr std::size_t kStep = 23;
  const std::size_t wanted = 5 * count / (4 * kStep) + 64;
  Surveyor surveyor(query, wanted, least);
  surveyor.survey(query.setting.round % kStep, query.open.offer.source_limit(), kStep, false);
  if (surveyor.best.size() < wanted) return least;
  return std::nextafter(keep_best(surveyor.best, wanted), least);
}

/// Returns the best by worth; adds the endpoints' nominees, if asked.
std::vector<Candidate> survey(const Query& query, std::size_t count, float least,
                              std::vector<Candidate>* nominees) {
  const std::size_t sources = query.open.offer.source_limit();
  const std::size_t band = piece_count(sources, query.bands);
  const bool is_small = query.open.offer.size() < kSmallOffer;
  std::vector<Candidate> best;
  for (float bar = is_small ? std::max(least, query.likely_bar) : trial_bar(query, count, least);;
       bar = least) {
    std::vector<Surveyor> surveyors;
    while (surveyors.size() < (is_small ? 1 : query.bands))
      surveyors.emplace_back(query, count, bar);
    const auto survey_band = [&](std::size_t index) {
      surveyors[index % surveyors.size()].survey(
          index * band, std::min((index + 1) * band, sources), 1, nominees != nullptr);
    };
    if (is_small) {
      for (std::size_t index = 0; index < query.bands; ++index) survey_band(index);
    } else {
      parallel_each(query.bands, survey_band);
    }
    best.clear();
    best.reserve(2 * crowded(count));
    for (Surveyor& surveyor : surveyors) {
      const std::vector<Candidate> part = std::move(surveyor.best);
      best.insert(best.end(), part.begin(), part.end());
      if (best.size() > crowded(count)) keep_best(best, count);
      if (nominees != nullptr) {
        nominees->insert(nominees->end(), surveyor.nominees.begin(), surveyor.nominees.end());
      }
    }
    if (best.size() >= count || bar == least) break;
    nominees = nullptr;  // they do not depend on the bar
  }
  keep_best(best, count);
  return best;
}

}  // namespace

float keep_best(std::vector<Candidate>& candidates, std::size_t count) {
  count = std::min(count, candidates.size());
  std::vector<float> worths(candidates.size());
  std::ranges::transform(candidates, worths.begin(), &Candidate::worth);
  const auto cut = worths.end() - static_cast<std::ptrdiff_t>(count);
  std::ranges::nth_element(worths, cut);
  const float least = count > 0 ? *cut : INFINITY;
  auto ties = std::count(cut, worths.end(), least);
  std::size_t kept = 0;
  for (const Candidate& candidate : candidates) {
    const bool stays = candidate.worth > least || (candidate.worth == least && ties-- > 0);
    candidates[kept] = candidate;
    kept += stays ? 1 : 0;
  }
  candidates.resize(kept);
  return least;
}

std::vector<Candidate> find_oldest(const Scene& scene, const OpenPairs& open, std::size_t count,
                                   float least_age) {
  if (count == 0) return {};
  return survey({scene, open, scene.setting, true}, count, least_age - 0.005F, nullptr);
}

std::vector<Candidate> find_worthiest(const Scene& scene, const OpenPairs& open, std::size_t count,
                                      float salt, float& bar) {
  Query query{scene, open, scene.setting, false};
  query.setting.salt = salt;
  query.likely_bar = 0.7F * bar;
  if (count < scene.sources.size() + scene.targets.size()) query.bands = 2;
  std::vector<Candidate> nominees;
  const std::vector<Candidate> best = survey(query, count, kClosed, &nominees);
  if (!best.empty()) bar = std::ranges::min(best, {}, &Candidate::worth).worth;
  // Of a pair that is there twice, the one with a lever comes first, and stays.
  const auto key = [](const Candidate& candidate) { return order_key(candidate.pair); };
  std::ranges::sort(nominees, {}, key);
  std::vector<Candidate> candidates;
  candidates.reserve(nominees.size() + best.size());
  std::ranges::merge(nominees, best, std::back_inserter(candidates), {}, key, key);
  candidates.erase(std::ranges::unique(candidates, {}, &Candidate::pair).begin(), candidates.end());
  return candidates;
}

}  // namespace sonde::mesh::causes
