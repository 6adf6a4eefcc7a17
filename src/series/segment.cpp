#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "io/text.hpp"
#include "series/cycles.hpp"
#include "series/describe.hpp"
#include "series/fit.hpp"
#include "series/refit.hpp"
#include "series/resolution.hpp"
#include "series/statistics.hpp"
#include "series/transform.hpp"
#include "sonde/segmentation.hpp"

namespace sonde {
namespace {

using series::Piece;

constexpr std::size_t kAutoExactPoints = 512;     // ten milliseconds
constexpr std::size_t kMaxExactPoints = 100'000;  // ten minutes

void check(const SegmentOptions& options) {
  if (options.max_order < 0 || options.max_order > kMaxOrder) {
    refuse("max_order is {}; expected 0 to {}", options.max_order, kMaxOrder);
  }
  if (options.smoothing == 0) refuse("smoothing is 0; expected at least 1");
}

Search chosen_search(Search wanted, std::size_t points) {
  if (wanted == Search::kExact && points > kMaxExactPoints) {
    refuse("the exact search takes at most {} points, and this series has {}; use --search fast",
           io::with_commas(kMaxExactPoints), io::with_commas(points));
  }
  if (wanted != Search::kAuto) return wanted;
  return points <= kAutoExactPoints ? Search::kExact : Search::kFast;
}

bool is_present(double value) { return std::isfinite(value); }

double mean_of_present(std::span<const double> values) {
  if (std::ranges::all_of(values, is_present)) return series::mean(values);
  std::vector<double> present;
  std::ranges::copy_if(values, std::back_inserter(present), is_present);
  return series::mean(present);
}

void take_out_cycles(std::span<const double> input_times, series::Points& points,
                     Segmentation& result) {
  std::vector<double> times(points.origins.size());
  std::ranges::transform(points.origins, times.begin(), [&](auto at) { return input_times[at]; });
  const std::optional<series::Cycle> cycle = series::remove_cycles(points.values, times);
  if (!cycle) return;
  result.daily_cycle = cycle->is_daily;
  result.weekly_cycle = cycle->is_weekly;
  result.notes.push_back(fmt::format("took out {}", cycle->in_words()));
}

/// `side` is +1 for a segment's end, and -1 for its start.
series::Side edge(const Segment& segment, const Piece& piece, double side) {
  const auto points = static_cast<double>(piece.span.size());
  return {points, segment.level + side * segment.slope * points / 2, segment.slope,
          segment.deviation, piece.reflections};
}

void describe(const Series& input, const series::Coding& coding, const std::vector<Piece>& pieces,
              const std::vector<std::uint32_t>& origins, const SegmentOptions& options,
              Segmentation& result) {
  const std::size_t count = pieces.size() - 1;
  result.segments.resize(pieces.size());
  parallel_pieces(pieces.size(), 64, [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at) {
      Segment& segment = result.segments[at] = describe_segment(coding, pieces[at], options);
      segment.start = at == 0 ? 0 : origins[pieces[at].span.begin];
      segment.end = at == count ? input.values.size() : origins[pieces[at].span.end];
      segment.input_mean =
          mean_of_present(std::span(input.values).first(segment.end).subspan(segment.start));
    }
  });
  result.code_length = coding.code.count_nats(count);
  for (const Piece& piece : pieces) result.code_length += piece.nats;
  for (std::size_t at = 1; at <= count; ++at) {
    const double counting = coding.code.count_nats(count) - coding.code.count_nats(count - 1);
    result.breaks.push_back({result.segments[at].start, pieces[at].nats_saved - counting,
                             differences_between(edge(result.segments[at - 1], pieces[at - 1], +1),
                                                 edge(result.segments[at], pieces[at], -1))});
  }
}

}  // namespace

Segmentation segment(const Series& series, const SegmentOptions& options) {
  check(options);
  series::check_shape(series);
  Segmentation result;
  result.model = options.model;
  result.notes = series.notes;
  const std::size_t missing =
      series.values.size() - std::ranges::count_if(series.values, is_present);
  if (missing == series.values.size()) {
    result.status = Segmentation::Status::kNoValues;
    return result;
  }
  if (missing > 0) {
    result.notes.push_back(
        fmt::format("left out {}, joining the neighbours", io::counted(missing, "missing value")));
  }

  series::Points points = series::transformed(series, options.transform, options.smoothing);
  result.points = points.values.size();
  if (result.points < 2 * kMinSpan) result.status = Segmentation::Status::kTooShort;
  if (result.points == 0) {
    result.segments.push_back({0, series.values.size(), mean_of_present(series.values)});
    return result;
  }

  const series::Resolution resolution = series::resolution_of(points.values);
  if (!series.times.empty() && !options.keep_cycles && options.criterion != Criterion::kMdl) {
    take_out_cycles(series.times, points, result);
  }
  // To GARCH, bursts are what there is to model: it gets the series as it came.
  std::vector<double> uncleaned =
      options.model == Model::kGarch ? points.values : std::vector<double>();
  series::Coding coding =
      series::make_coding(options.criterion, std::move(points.values), resolution);
  coding.code.max_order = options.max_order;
  SegmentOptions settled = options;
  result.search = settled.search = chosen_search(options.search, result.points);
  std::vector<Piece> pieces = fit_pieces(coding, settled);
  if (options.model == Model::kGarch) {
    coding = {std::move(uncleaned), coding.code};
    coding.code.weight = 1;
  }
  if (options.model != Model::kAr) pieces = refit_pieces(coding, pieces, options.model);
  describe(series, coding, pieces, points.origins, options, result);
  return result;
}

std::vector<Segmentation> segment_each(std::span<const Series> series,
                                       const SegmentOptions& options) {
  std::vector<Segmentation> results(series.size());
  parallel_each(series.size(), [&](std::size_t at) { results[at] = segment(series[at], options); });
  return results;
}

}  // namespace sonde
