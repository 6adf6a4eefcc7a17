#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/errors.hpp"
#include "io/text.hpp"
#include "io/times.hpp"
#include "mesh/trace/stagger.hpp"
#include "sonde/replay.hpp"

namespace sonde {
namespace {

using Sizes = std::span<const std::size_t>;

std::size_t total(Sizes sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::size_t{0});
}

std::size_t rounds_without_allowance(Sizes sizes, const Budget& budget) {
  return std::ranges::count_if(sizes,
                               [&](std::size_t size) { return budget.allowance(size) == 0; });
}

/// Whether so much of the trace could never be probed that its scores would mean nothing. A stray
/// small round, as at either end of a trace, does not.
bool is_starved(Sizes sizes, const Budget& budget) {
  std::size_t starved = 0;
  for (const std::size_t size : sizes) starved += budget.allowance(size) == 0 ? size : 0;
  return 2 * rounds_without_allowance(sizes, budget) > sizes.size() || 10 * starved > total(sizes);
}

/// The least share, to a tenth of a percent, that allows `probes` of `offered`.
std::string share_for(std::size_t probes, std::size_t offered) {
  const std::size_t thousandths = (1000 * probes + offered - 1) / offered;
  return Budget{.share = static_cast<double>(thousandths) / 1000}.text();
}

[[noreturn]] void refuse_starved(const Trace& trace, Sizes sizes, const Budget& budget) {
  const std::string problem = fmt::format(
      "{} of the {} too few results for a budget of {} to allow one probe",
      io::with_commas(rounds_without_allowance(sizes, budget)),
      io::counted(sizes.size(), "round") + (sizes.size() == 1 ? " has" : " have"), budget.text());
  for (const double length : mesh::round_lengths(trace)) {
    if (is_starved(mesh::binned_sizes(trace, length), budget)) continue;
    refuse("{}. Each distinct time is a round, and these are staggered: try --round {}", problem,
           io::format_duration(length));
  }
  refuse("{}. Try --budget 1, which is one probe a round{}", problem,
         mesh::is_staggered(trace)
             ? ", with --round " + io::format_duration(mesh::round_lengths(trace).front())
             : "");
}

void check_max_age(Sizes sizes, const ReplayOptions& options) {
  const std::size_t max_age = options.estimator.max_age;
  if (max_age == 0) return;
  const std::size_t offered = std::ranges::max(sizes);
  const std::size_t needed = allowance_for_max_age(offered, max_age);
  if (options.budget.allowance(offered) >= needed) return;
  refuse("a budget of {} cannot probe each of {} within --max-age {}; that needs --budget {}",
         options.budget.text(), io::counted(offered, "pair"), max_age,
         options.budget.count > 0 ? std::to_string(needed) : share_for(needed, offered));
}

bool has_status(std::span<const TraceRound> rounds, bool failed) {
  return std::ranges::any_of(rounds, [&](const TraceRound& round) {
    return std::ranges::find(round.failed, failed) != round.failed.end();
  });
}

}  // namespace

std::vector<std::string> check_replay(const Trace& trace, const ReplayOptions& options) {
  if (options.warmup >= trace.rounds.size()) {
    refuse("--warmup {} leaves nothing to score: the trace has {}", options.warmup,
           io::counted(trace.rounds.size(), "round"));
  }
  const auto scored = std::span(trace.rounds).subspan(options.warmup);
  std::vector<std::size_t> sizes;
  for (const TraceRound& round : scored) sizes.push_back(round.pairs.size());
  if (is_starved(sizes, options.budget)) refuse_starved(trace, sizes, options.budget);
  check_max_age(sizes, options);

  std::vector<std::string> notes;
  if (const std::size_t count = rounds_without_allowance(sizes, options.budget); count > 0) {
    notes.push_back(fmt::format("at {}, no probe is allowed in {} with few results",
                                options.budget.text(), io::counted(count, "round")));
  }
  const double coverage = static_cast<double>(total(sizes)) /
                          static_cast<double>(sizes.size() * pairs_seen(trace).size());
  if (mesh::is_staggered(trace)) {
    notes.push_back(fmt::format(
        "most rounds hold one source or one target, so the times look staggered: try --round {}",
        io::format_duration(mesh::round_lengths(trace).front())));
  } else if (coverage < 0.5) {
    notes.push_back(
        fmt::format("the trace is itself a sample: a round holds {:.2g}% of its pairs, and the "
                    "budget is a share of those. To fill in the rest, use sonde complete",
                    100 * coverage));
  }
  if (trace.endpoints.sources.size() == 1) {
    notes.emplace_back("the trace has one source, so no target can be inferred from other sources");
  } else if (trace.endpoints.targets.size() == 1) {
    notes.emplace_back("the trace has one target, so no source can be inferred from other targets");
  }
  if (!has_status(scored, true)) {
    notes.emplace_back("the scored rounds have no failures, so the scores say nothing of a method");
  } else if (!has_status(scored, false)) {
    notes.emplace_back("every scored probe failed, so the scores say nothing of a method");
  }
  return notes;
}

}  // namespace sonde
