#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/text.hpp"
#include "io/times.hpp"
#include "report/regimes.hpp"
#include "report/series_words.hpp"
#include "report/text_table.hpp"

namespace sonde::report {
namespace {

constexpr double kDay = 86400;
constexpr auto kLeft = TextTable::Align::kLeft;

bool is_difference(Transform transform) {
  return transform == Transform::kDifference || transform == Transform::kSmoothedDifference;
}

/// What divides a transformed value to give the unit shown.
double unit_of(const Units& units) {
  return units.is_work && units.transform != Transform::kLog ? kDay : 1;
}

std::string difference_in_words(const Difference& difference, const Units& units) {
  if (difference.aspect == Aspect::kCorrelation) {
    return fmt::format("correlation{} {:.2f} → {:.2f}",
                       difference.lag == 1 ? "" : fmt::format(" at lag {}", difference.lag),
                       difference.before, difference.after);
  }
  const bool is_level = difference.aspect == Aspect::kLevel;
  const bool undoes_log = is_level && units.transform == Transform::kLog;
  const auto shown = [&](double value) {
    return undoes_log ? std::exp(value) / (units.is_work ? kDay : 1) : value / unit_of(units);
  };
  const double before = shown(difference.before);
  const double after = shown(difference.after);
  std::string text = fmt::format(
      "{} {} → {}{}",
      is_level && is_difference(units.transform) ? "usual growth" : word_for(difference.aspect),
      short_number(before, after - before), short_number(after, after - before),
      units.is_work && (undoes_log || unit_of(units) != 1) ? " days" : "");
  if (difference.aspect == Aspect::kTrend) return text + " a point";
  if (is_level && !undoes_log) {
    return text + fmt::format(" ({}{})", after > before ? "+" : "", short_number(after - before));
  }
  return before > 0 && after > 0 ? text + fmt::format(" (×{:.3g})", after / before) : text;
}

std::string p_value(const std::optional<double>& p) {
  if (!p) return "-";
  return *p < 0.01 ? "<0.01" : fmt::format("{:.2f}", *p);
}

std::string coefficients(const std::vector<double>& all) {
  constexpr std::size_t kShown = 3;
  const auto shown = std::span(all).first(std::min(all.size(), kShown));
  return fmt::format("{:.2f}{}", fmt::join(shown, " "), all.size() > kShown ? " …" : "");
}

std::string model_in_words(const Segment& segment) {
  std::string text = coefficients(segment.coefficients);
  const auto add = [&](std::string_view name, const std::vector<double>& more) {
    if (!more.empty())
      text += fmt::format("{}{} {}", text.empty() ? "" : "; ", name, coefficients(more));
  };
  add("MA", segment.moving_average);
  if (segment.garch) {
    add("alpha", segment.garch->alpha);
    add("beta", segment.garch->beta);
  }
  return text;
}

std::string segments_table(const Segmentation& result, const Units& units) {
  const double unit = unit_of(units);
  TextTable table({{"start"},
                   {"end"},
                   {"mean"},
                   {"level"},
                   {"slope"},
                   {"variance"},
                   {"order"},
                   {"root"},
                   {"Ljung-Box"},
                   {"Dufour-Roy"},
                   {"Phillips-Perron"},
                   {"coefficients", kLeft}});
  for (const Segment& segment : result.segments) {
    table.add_row({std::to_string(segment.start), std::to_string(segment.end),
                   units.is_work
                       ? short_number(segment.input_mean / kDay)
                       : short_number(segment.input_mean,
                                      units.transform == Transform::kNone ? segment.deviation : 0),
                   short_number(segment.level / unit, segment.deviation / unit),
                   short_number(segment.slope / unit), short_number(segment.variance / unit / unit),
                   std::to_string(segment.coefficients.size()),
                   segment.smallest_root ? fmt::format("{:.3f}", *segment.smallest_root) : "-",
                   p_value(segment.tests.ljung_box), p_value(segment.tests.dufour_roy),
                   p_value(segment.tests.phillips_perron), model_in_words(segment)});
  }
  return table.render();
}

std::string breaks_table(const Series& series, const Segmentation& result, const Units& units) {
  std::vector<TextTable::Column> columns = {{"break"}, {"nats saved"}, {"what changed", kLeft}};
  if (!series.times.empty()) columns.insert(columns.begin() + 1, {"time", kLeft});
  TextTable table(columns);
  for (std::size_t at = 0; at < result.breaks.size(); ++at) {
    const Break& change = result.breaks[at];
    std::vector<std::string> row = {std::to_string(change.index),
                                    fmt::format("{:.1f}", change.nats_saved),
                                    break_in_words(result, at, units)};
    if (!series.times.empty())
      row.insert(row.begin() + 1, io::format_time(series.times[change.index]));
    table.add_row(row);
  }
  return table.render();
}

std::string verdict(const Segmentation& result) {
  if (result.status == Segmentation::Status::kNoValues) return "no values";
  if (result.status == Segmentation::Status::kTooShort) {
    return fmt::format("too short to segment ({}; it takes {})",
                       io::counted(result.points, "point"), 2 * kMinSpan);
  }
  return fmt::format(
      "{} in {}", result.breaks.empty() ? "no break" : io::counted(result.breaks.size(), "break"),
      io::counted(result.points, "point"));
}

std::string series_text(const Series& series, const Segmentation& result,
                        const SegmentOptions& options, const Units& units) {
  std::string text = fmt::format("{}: {}", io::printable(series.name), verdict(result));
  const bool is_segmented = result.status == Segmentation::Status::kSegmented;
  if (is_segmented) {
    text += fmt::format(" ({} code of {:.1f} nats, {} search)", word_for(options.criterion),
                        result.code_length, word_for(result.search));
  }
  text += '\n';
  text += notes_text(result.notes);
  if (!result.breaks.empty()) text += '\n' + breaks_table(series, result, units);
  if (is_segmented) text += '\n' + segments_table(result, units);
  return text;
}

std::string dropped_text(const JobLog& log) {
  const auto percent = [](double part, double whole) { return whole > 0 ? 100 * part / whole : 0; };
  std::string text = fmt::format("Read {}, with {} days of work.\n", io::counted(log.jobs, "job"),
                                 short_number(log.work / kDay));
  for (const Dropped& rule : log.dropped) {
    text += fmt::format("Dropped those that {}: {} ({:.3g}% of jobs, {:.3g}% of work).\n",
                        rule.reason, io::with_commas(rule.jobs),
                        percent(static_cast<double>(rule.jobs), static_cast<double>(log.jobs)),
                        percent(rule.work, log.work));
  }
  for (const Skipped& rule : log.skipped) {
    text +=
        fmt::format("Passed over lines that {}: {}.\n", rule.reason, io::with_commas(rule.lines));
  }
  return text + notes_text(log.notes);
}

std::string sites_table(std::span<const SiteRegimes> sites, bool is_work) {
  const double unit = is_work ? kDay : 1;
  const std::string suffix = is_work ? " (days)" : " (jobs)";
  TextTable table({{"site", kLeft},
                   {"work (years)"},
                   {"jobs"},
                   {"10%" + suffix},
                   {"50%" + suffix},
                   {"100%" + suffix},
                   {"breaks"},
                   {"provisional from"}});
  for (const SiteRegimes& site : sites) {
    const Segmentation& result = site.segmentation;
    const std::vector<double>& times = site.series.times;
    table.add_row(
        {site.series.name, short_number(site.work / (365.25 * kDay)), io::with_commas(site.jobs),
         short_number(site.percentile_10 / unit), short_number(site.percentile_50 / unit),
         short_number(site.percentile_100 / unit),
         result.status == Segmentation::Status::kSegmented ? std::to_string(result.breaks.size())
                                                           : word_for(result.status),
         site.provisional < times.size() ? io::format_time(times[site.provisional]) : "-"});
  }
  return table.render();
}

std::string subject(const WorkloadOptions& options) {
  const std::string measure = options.measure == Measure::kWorkload
                                  ? "unfinished work, in days"
                                  : word_for(options.measure) + " jobs";
  const std::string step = io::format_duration(options.step);
  const std::string window =
      io::format_duration(options.step * static_cast<double>(options.segment.smoothing));
  switch (options.segment.transform) {
    case Transform::kLog:
      return fmt::format("the logarithm of {}, every {}", measure, step);
    case Transform::kDifference:
      return fmt::format("the growth of {}, every {}", measure, step);
    case Transform::kSmoothedDifference:
      return fmt::format("the growth of {}, from one {} mean to the next", measure, window);
    case Transform::kNone:
      break;
  }
  return fmt::format("{}, every {}", measure, step);
}

}  // namespace

std::string short_number(double value, double gap) {
  const double size = std::abs(value);
  const double for_gap = gap == 0 ? 0 : 2 + std::log10(size / std::abs(gap));
  const auto figures = static_cast<int>(std::clamp(for_gap, size >= 100 ? 4.0 : 3.0, 15.0));
  if (size < 1e12 && size >= std::pow(10, figures - 1)) {
    return fmt::format("{}{}", value < 0 ? "-" : "", io::with_commas(std::llround(size)));
  }
  return fmt::format("{:.{}g}", value + 0.0, figures);
}

std::string notes_text(std::span<const std::string> notes) {
  std::string text;
  for (const std::string& note : notes) text += fmt::format("Note: {}.\n", io::printable(note));
  return text;
}

std::string change_in_words(std::span<const Difference> differences, const Units& units) {
  std::string text;
  for (const Difference& difference : differences) {
    text += (text.empty() ? "" : "; ") + difference_in_words(difference, units);
  }
  return text;
}

std::string break_in_words(const Segmentation& result, std::size_t number, const Units& units) {
  std::string text = change_in_words(result.breaks[number].differences, units);
  if (!is_difference(units.transform)) return text;
  // Growth alone would leave the reader asking how much there now is.
  return fmt::format("{}; mean {} → {}{}", text,
                     short_number(result.segments[number].input_mean / unit_of(units)),
                     short_number(result.segments[number + 1].input_mean / unit_of(units)),
                     units.is_work ? " days" : "");
}

std::string regimes_text(std::span<const Series> series, std::span<const Segmentation> results,
                         const SegmentOptions& options) {
  std::string text;
  for (std::size_t at = 0; at < series.size(); ++at) {
    if (at > 0) text += '\n';
    text += series_text(series[at], results[at], options, {options.transform});
  }
  return text;
}

std::string workload_text(const JobLog& log, std::span<const SiteRegimes> sites,
                          const WorkloadOptions& options) {
  const Units units{options.segment.transform, options.measure == Measure::kWorkload};
  std::string text = dropped_text(log);
  if (sites.empty()) return text;
  text += fmt::format("\n{}\nSegmented {}.\n", sites_table(sites, units.is_work), subject(options));
  for (const SiteRegimes& site : sites) {
    if (site.segmentation.status != Segmentation::Status::kSegmented) continue;
    text += '\n' + series_text(site.series, site.segmentation, options.segment, units);
  }
  return text;
}

}  // namespace sonde::report
