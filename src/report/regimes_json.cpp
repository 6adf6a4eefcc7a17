#include <cmath>

#include "io/times.hpp"
#include "report/json.hpp"
#include "report/regimes.hpp"
#include "report/series_words.hpp"

namespace sonde::report {
namespace {

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

Json segment_json(const Segment& segment, Model model) {
  Json json = {{"start", segment.start},
               {"end", segment.end},
               {"order", segment.coefficients.size()},
               {"mean", segment.input_mean},
               {"level", segment.level},
               {"slope", segment.slope},
               {"deviation", segment.deviation},
               {"variance", segment.variance},
               {"coefficients", segment.coefficients},
               {"smallest_root", or_null(segment.smallest_root)},
               {"outliers", segment.outliers},
               {"ljung_box", or_null(segment.tests.ljung_box)},
               {"dufour_roy", or_null(segment.tests.dufour_roy)},
               {"phillips_perron", or_null(segment.tests.phillips_perron)}};
  if (model == Model::kArma) json["moving_average"] = segment.moving_average;
  if (const auto& garch = segment.garch) {
    json["garch"] = {{"omega", garch->omega}, {"alpha", garch->alpha}, {"beta", garch->beta}};
  }
  return json;
}

Json differences_json(std::span<const Difference> differences) {
  Json json = Json::array();
  for (const Difference& difference : differences) {
    json.push_back({{"aspect", word_for(difference.aspect)},
                    {"before", difference.before},
                    {"after", difference.after}});
    if (difference.aspect == Aspect::kCorrelation) json.back()["lag"] = difference.lag;
  }
  return json;
}

Json series_json(const Series& series, const Segmentation& result, const Units& units) {
  Json json = {{"name", series.name},
               {"status", word_for(result.status)},
               {"points", result.points},
               {"search", word_for(result.search)},
               {"breaks", Json::array()},
               {"break_times", Json::array()},
               {"code_length", result.code_length},
               {"daily_cycle", result.daily_cycle},
               {"weekly_cycle", result.weekly_cycle},
               {"changes", Json::array()},
               {"segments", Json::array()},
               {"notes", result.notes}};
  if (series.times.empty()) json.erase("break_times");
  for (const Break& change : result.breaks) {
    json["breaks"].push_back(change.index);
    if (!series.times.empty()) {
      json["break_times"].push_back(io::format_time(series.times[change.index]));
    }
    json["changes"].push_back({{"index", change.index},
                               {"nats_saved", change.nats_saved},
                               {"summary", break_in_words(result, json["changes"].size(), units)},
                               {"differences", differences_json(change.differences)}});
  }
  for (const Segment& segment : result.segments)
    json["segments"].push_back(segment_json(segment, result.model));
  return json;
}

Json settings_json(const SegmentOptions& options) {
  return {{"transform", word_for(options.transform)},
          {"criterion", word_for(options.criterion)},
          {"model", word_for(options.model)},
          {"series", Json::array()}};
}

}  // namespace

std::string regimes_json(std::span<const Series> series, std::span<const Segmentation> results,
                         const SegmentOptions& options) {
  Json json = settings_json(options);
  for (std::size_t at = 0; at < series.size(); ++at) {
    json["series"].push_back(series_json(series[at], results[at], {options.transform}));
  }
  return json_line(json);
}

std::string change_json(const std::string& series, const Change& change) {
  Json json = {
      {"series", series}, {"index", change.index}, {"detected_at_index", change.detected_at_index}};
  if (std::isfinite(change.time)) json["time"] = io::format_time(change.time);
  if (std::isfinite(change.detected_at)) json["detected_at"] = io::format_time(change.detected_at);
  json["summary"] = change_in_words(change.differences);
  for (const auto& [key, side] : {std::pair("before", change.before), {"after", change.after}}) {
    json[key] = {
        {"level", side.level}, {"deviation", side.deviation}, {"correlation", side.correlation}};
  }
  json["differences"] = differences_json(change.differences);
  return json_line(json);
}

std::string workload_json(const JobLog& log, std::span<const SiteRegimes> sites,
                          const WorkloadOptions& options) {
  Json json = {{"jobs", log.jobs},
               {"work", log.work},
               {"dropped", Json::array()},
               {"notes", log.notes},
               {"measure", word_for(options.measure)},
               {"step", options.step}};
  for (const Dropped& rule : log.dropped) {
    json["dropped"].push_back({{"reason", rule.reason}, {"jobs", rule.jobs}, {"work", rule.work}});
  }
  json["skipped"] = Json::array();
  for (const Skipped& rule : log.skipped)
    json["skipped"].push_back({{"reason", rule.reason}, {"lines", rule.lines}});
  json.update(settings_json(options.segment));
  const Units units{options.segment.transform, options.measure == Measure::kWorkload};
  for (const SiteRegimes& site : sites) {
    Json entry = series_json(site.series, site.segmentation, units);
    entry["jobs"] = site.jobs;
    entry["work"] = site.work;
    entry["percentiles"] = {
        {"10", site.percentile_10}, {"50", site.percentile_50}, {"100", site.percentile_100}};
    entry["observed"] = site.observed;
    entry["provisional"] = site.provisional;
    if (site.provisional < site.series.times.size()) {
      entry["provisional_time"] = io::format_time(site.series.times[site.provisional]);
    }
    json["series"].push_back(std::move(entry));
  }
  return json_line(json);
}

}  // namespace sonde::report
