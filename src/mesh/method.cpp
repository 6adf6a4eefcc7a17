#include "mesh/method.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors.hpp"
#include "io/text.hpp"

namespace sonde::mesh {
namespace {

/// Raise it whenever any method's `persist` changes.
constexpr int kCheckpointVersion = 1;

void refuse_repeated_names(const std::vector<Endpoint>& endpoints, const char* side) {
  const auto firsts = match_names(endpoints, endpoints);
  for (std::size_t index = 0; index < firsts.size(); ++index) {
    if (firsts[index] != index) {
      refuse("two {} are named {}", side, io::quoted(endpoints[index].name));
    }
  }
}

}  // namespace

Method::Method(EstimatorOptions options) : options_(std::move(options)), random_(options_.seed) {}

void Method::set_endpoints(Endpoints endpoints) {
  expect(!in_round_, "endpoints change between rounds");
  if (endpoints == endpoints_) return;
  refuse_repeated_names(endpoints.sources, "sources");
  refuse_repeated_names(endpoints.targets, "targets");
  auto old_sources = match_names(endpoints.sources, endpoints_.sources);
  auto old_targets = match_names(endpoints.targets, endpoints_.targets);
  PairSet layout = renumbered(layout_, old_sources, old_targets);
  const Move move(layout_, layout, std::move(old_sources), std::move(old_targets));
  endpoints_ = std::move(endpoints);
  layout_ = std::move(layout);
  offer_ = {};
  ledger_.reset(source_count());
  move_state(move);
}

void Method::begin_round(PairSet offer, std::size_t allowance) {
  expect(!in_round_, "a round ends before the next begins");
  for (std::uint32_t source = 0; source < offer.source_limit(); ++source) {
    if (!offer.row(source).empty()) check({source, offer.row(source).back().end() - 1});
  }
  ledger_.reset(source_count(), std::min(allowance, offer.size()));
  cover(offer);
  offer_ = std::move(offer);
  allowance_ = std::min(allowance, offer_.size());
  spent_ = 0;
  ++round_;
  in_round_ = true;
  start_round();
}

std::vector<Pair> Method::reserve(std::span<const Pair> pairs) {
  expect(in_round_, "probes are reserved during a round");
  std::vector<Pair> granted;
  for (const Pair& pair : pairs) {
    check(pair);
    if (allowance_left() == 0 || ledger_.is_taken(pair)) continue;
    ledger_.take({&pair, 1});
    granted.push_back(pair);
    ++spent_;
  }
  return granted;
}

std::vector<Pair> Method::ask() {
  expect(in_round_, "probes are asked for during a round");
  if (allowance_left() == 0) return {};
  std::vector<Pair> batch = choose();
  expect(batch.size() <= allowance_left(), "a method keeps to its allowance");
  ledger_.take(batch);
  spent_ += batch.size();
  return batch;
}

void Method::tell(std::span<const Result> results) {
  expect(in_round_, "results are told during a round");
  std::vector<Pair> strangers;
  for (const Result& result : results) {
    check(result.pair);
    if (!layout_.contains(result.pair)) strangers.push_back(result.pair);
  }
  if (!strangers.empty()) cover(to_set(std::move(strangers)));
  ledger_.record(results);
}

void Method::end_round() {
  expect(in_round_, "a round begins before it ends");
  finish_round();
  in_round_ = false;
}

void Method::read_row(Pair first, std::span<float> beliefs) {
  read_tile(first, beliefs.size(), beliefs);
}

void Method::read_tile(Pair corner, std::size_t width, std::span<float> beliefs) {
  if (beliefs.empty()) return;
  expect(width > 0 && beliefs.size() % width == 0, "a tile has whole rows");
  const auto height = static_cast<std::uint32_t>(beliefs.size() / width);
  check({corner.source + height - 1, static_cast<std::uint32_t>(corner.target + width - 1)});
  estimate_tile(corner, width, beliefs);
  for (std::uint32_t row = 0; row < height; ++row) {
    overlay_results({corner.source + row, corner.target}, beliefs.subspan(row * width, width));
  }
}

void Method::estimate_tile(Pair corner, std::size_t width, std::span<float> beliefs) {
  for (; !beliefs.empty(); beliefs = beliefs.subspan(width), ++corner.source) {
    estimate(corner, beliefs.first(width));
  }
}

void Method::overlay_results(Pair first, std::span<float> beliefs) const {
  const std::size_t last = first.target + beliefs.size() - 1;
  const auto entries = ledger_.row(first.source);
  for (auto entry = std::ranges::lower_bound(entries, first.target, {}, &Ledger::Entry::target);
       entry != entries.end() && entry->target <= last; ++entry) {
    if (entry->result == kNone) continue;
    beliefs[entry->target - first.target] = ledger_.results()[entry->result].failed ? 1 : 0;
  }
}

bool Method::has_evidence(Pair pair) { return !std::isnan(read(pair)); }

void Method::save(std::ostream& out) {
  expect(!in_round_, "state is saved between rounds");
  Archive archive(out);
  persist_all(archive);
}

void Method::restore(std::istream& in) {
  Archive archive(in);
  persist_all(archive);
}

void Method::persist_all(Archive& archive) {
  const std::string kind = fmt::format("{}, version {}", options_.method, kCheckpointVersion);
  std::string stored = kind;
  archive(stored);
  if (stored != kind) refuse("the checkpoint is of {}; expected {}", io::quoted(stored), kind);
  archive(endpoints_.sources, endpoints_.targets, layout_, random_, round_);
  if (archive.is_restoring()) ledger_.reset(source_count());
  persist(archive);
}

void Method::check(Pair pair) const {
  expect(pair.source < source_count() && pair.target < target_count(),
         "a pair is of the endpoints that were set");
}

void Method::cover(const PairSet& pairs) {
  std::optional<PairSet> wider = widened(layout_, pairs, target_count());
  if (!wider) return;
  const Move move(layout_, *wider, source_count(), target_count());
  layout_ = std::move(*wider);
  move_state(move);
}

}  // namespace sonde::mesh
