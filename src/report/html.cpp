#include "report/html.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "base/errors.hpp"
#include "io/text.hpp"
#include "report/completion.hpp"
#include "report/evaluation.hpp"
#include "report/json.hpp"
#include "report/rates.hpp"
#include "report/regimes.hpp"
#include "report/replay.hpp"
#include "web/assets.hpp"
#include "web/heat_map.hpp"

namespace sonde::report {
namespace {

constexpr std::size_t kMostCellsInMap = 200'000'000;
constexpr std::size_t kMostCellsInFilm = 200'000'000;  // about 20 MB
constexpr std::size_t kLeastCellsInFrame = 2000;       // what its other parts weigh
constexpr std::size_t kMostPoints = 80'000;            // under 4 MB with their times
constexpr std::size_t kLeastPointsInSeries = 400;

std::size_t cell_count(const Endpoints& endpoints) {
  return endpoints.sources.size() * endpoints.targets.size();
}

web::Mark mark_of(float belief, bool probed) {
  if (std::isnan(belief)) return web::kUnknown;
  if (belief > 0.5F) return probed ? web::kMeasuredFail : web::kInferredFail;
  return probed ? web::kMeasuredOk : web::kInferredOk;
}

Json order_json(const web::Order& order) {
  return {{"rows", order.rows}, {"columns", order.columns}};
}

Json side_json(const std::vector<Endpoint>& endpoints) {
  Json list = Json::array();
  for (const Endpoint& endpoint : endpoints) {
    list.push_back({{"name", endpoint.name}, {"labels", endpoint.labels}});
  }
  return list;
}

/// The endpoints, and the orders that do not change from round to round.
Json layout_json(const Endpoints& endpoints) {
  Json orders = {{"name", order_json(web::order_by_label(endpoints, ""))}};
  for (const std::string& label : web::grouping_labels(endpoints)) {
    orders["label:" + label] = order_json(web::order_by_label(endpoints, label));
  }
  return {{"sources", side_json(endpoints.sources)},
          {"targets", side_json(endpoints.targets)},
          {"orders", orders}};
}

/// Each score of each round, as the mean over the runs.
Json course_json(std::span<const ReplaySummary> runs) {
  Json course;
  for (const Rate& rate : kRates) {
    std::vector<double> means;
    for (std::size_t round = 0; round < runs.front().rounds.size(); ++round) {
      std::vector<double> values;
      for (const ReplaySummary& run : runs) values.push_back((run.rounds[round].*rate.of)());
      means.push_back(std::round(1e4 * Spread::of(values).mean) / 1e4);
    }
    course[rate.key] = means;
  }
  return course;
}

/// The lowest and the highest point of each stretch, so that no spike is lost, and both ends.
std::vector<std::size_t> extremes(std::span<const double> values, std::size_t stretch) {
  std::vector<std::size_t> kept;
  for (std::size_t first = 0; first < values.size(); first += stretch) {
    std::size_t low = first;
    std::size_t high = first;
    for (std::size_t at = first; at < std::min(first + stretch, values.size()); ++at) {
      if (std::isnan(values[at])) continue;
      if (std::isnan(values[low]) || values[at] < values[low]) low = at;
      if (std::isnan(values[high]) || values[at] > values[high]) high = at;
    }
    if (first == 0) kept.push_back(0);
    kept.insert(kept.end(), {std::min(low, high), std::max(low, high)});
  }
  if (!values.empty()) kept.push_back(values.size() - 1);
  kept.erase(std::ranges::unique(kept).begin(), kept.end());
  return kept;
}

/// One of `count` series, which share the room that there is.
Json plot_json(const Series& series, std::size_t count) {
  const std::size_t room = std::max(kMostPoints / count, kLeastPointsInSeries);
  const std::size_t length = series.values.size();
  const std::size_t stretch = length <= room ? 1 : (2 * length + room - 1) / room;
  const std::vector<std::size_t> kept = extremes(series.values, stretch);
  std::vector<double> values;
  std::vector<double> places;
  for (const std::size_t at : kept) {
    values.push_back(series.values[at]);
    places.push_back(series.times.empty() ? static_cast<double>(at) : series.times[at]);
  }
  return {{"length", length},
          {"stretch", stretch},
          {"has_times", !series.times.empty()},
          {"x", places},
          {"y", values}};
}

Json regimes_plot_json(const Series& series, const Segmentation& result, std::size_t count) {
  Json json = plot_json(series, count);
  json["segments"] = Json::array();
  for (const Segment& segment : result.segments) {
    std::vector<double> correlations = segment.tests.residual_correlations;
    for (double& value : correlations) value = std::round(1e3 * value) / 1e3;
    json["segments"].push_back(
        {{"x", series.times.empty() ? Json(segment.start) : Json(series.times[segment.start])},
         {"residuals", segment.tests.residuals},
         {"correlations", correlations}});
  }
  return json;
}

}  // namespace

ReplayFilm::ReplayFilm(const Trace& trace, std::size_t warmup, std::size_t runs)
    : trace_(trace), rounds_(trace.rounds.size() - warmup) {
  const std::size_t cells = runs * std::max(cell_count(trace.endpoints), kLeastCellsInFrame);
  const std::size_t frames = kMostCellsInFilm / cells;
  stride_ = frames == 0 ? 0 : (rounds_ + frames - 1) / frames;
}

void ReplayFilm::add(const ReplayedRound& round) {
  const std::size_t number = seen_++ % rounds_;
  if (number == 0) runs_.emplace_back();
  if (stride_ == 0 || (rounds_ - 1 - number) % stride_ != 0) return;
  const TraceRound& truth = round.truth;
  web::Grid grid(trace_.endpoints.sources.size(), trace_.endpoints.targets.size());
  web::Order order;
  if (runs_.size() == 1) {  // the truth sets the order for all
    truth.pairs.for_each([&](Pair pair, std::size_t at) {
      grid[pair] = truth.failed[at] ? web::kMeasuredFail : web::kMeasuredOk;
    });
    order = web::order_by_failures(grid, web::order_by_label(trace_.endpoints, ""));
  }
  truth.pairs.for_each([&](Pair pair, std::size_t at) {
    const float belief = std::isnan(round.beliefs[at]) ? 0 : round.beliefs[at];  // as it was scored
    grid[pair] = mark_of(belief, round.probed[at]) + (truth.failed[at] ? 8 : 0);
  });
  runs_.back().push_back({truth.time, web::pack(grid.marks), order.rows, order.columns});
}

HtmlReport::HtmlReport(const std::string& path, const std::vector<std::string>& inputs,
                       const std::vector<std::string>& other_files) {
  if (path.empty()) return;
  if (path == "-") refuse("--report needs the name of a file, such as report.html");
  for (const std::string& input : inputs) {
    io::refuse_overwriting(path, input);
    names_.push_back(input == "-" ? "standard input"
                                  : std::filesystem::path(input).filename().string());
  }
  for (const std::string& other : other_files) {
    if (other == path) refuse("--report needs a file of its own, not {}", io::quoted(path));
    io::refuse_overwriting(path, other);
  }
  out_ = std::make_unique<io::Output>(path);
}

void HtmlReport::write(std::string_view kind, std::string_view result,
                       std::string_view extra) const {
  out_->write(web::document(
      web::kReportScript, fmt::format(R"({{"kind":"{}","inputs":{},"result":{},"extra":{}}})", kind,
                                      json_line(names_), result, extra)));
  out_->commit();
}

void HtmlReport::replay(const Trace& trace, std::span<const ReplaySummary> runs,
                        std::span<const std::string> notes, const ReplayFilm& film) const {
  Json groups = Json::array();
  const std::size_t repeats = runs.size() / film.runs().size();
  for (const auto& frames : film.runs()) {
    Json pictures = Json::array();
    for (const ReplayFilm::Frame& frame : frames) {
      pictures.push_back({{"time", frame.time},
                          {"cells", frame.cells},
                          {"order", order_json({frame.rows, frame.columns})}});
    }
    groups.push_back({{"course", course_json(runs.subspan(groups.size() * repeats, repeats))},
                      {"frames", std::move(pictures)}});
  }
  write("replay", replay_json(trace, runs, notes),
        json_line({{"layout", layout_json(trace.endpoints)},
                   {"groups", std::move(groups)},
                   {"trace", Json::parse(description_json(describe(trace)))}}));
}

void HtmlReport::completion(Completion& completion, double time) const {
  Estimator& estimator = completion.estimator();
  const Endpoints& endpoints = estimator.endpoints();
  const bool has_map = cell_count(endpoints) <= kMostCellsInMap;
  web::Grid grid(has_map ? endpoints.sources.size() : 0, endpoints.targets.size());
  std::vector<std::size_t> counts(web::kMeasuredFail + 1);
  completion.for_each([&](const Estimate& estimate) {
    const web::Mark mark = mark_of(estimate.belief, estimate.probed);
    ++counts[mark];
    if (has_map) grid[estimate.pair] = mark;
  });
  Json extra = {{"layout", layout_json(endpoints)}, {"time", time}, {"counts", counts}};
  if (has_map) {
    extra["frame"] = {
        {"cells", web::pack(grid.marks)},
        {"order", order_json(web::order_by_failures(grid, web::order_by_label(endpoints, "")))}};
  }
  Diagnosis* const diagnosis = estimator.diagnosis();
  write("complete", diagnosis ? faults_json(diagnosis->faults(0.1F)) : "{}", json_line(extra));
}

void HtmlReport::regimes(std::span<const Series> series, std::span<const Segmentation> results,
                         const SegmentOptions& options) const {
  Json plots = Json::array();
  for (std::size_t at = 0; at < series.size(); ++at) {
    plots.push_back(regimes_plot_json(series[at], results[at], series.size()));
  }
  write("segment", regimes_json(series, results, options), json_line(plots));
}

void HtmlReport::workload(const JobLog& log, std::span<const SiteRegimes> sites,
                          const WorkloadOptions& options) const {
  Json plots = Json::array();
  for (const SiteRegimes& site : sites) {
    plots.push_back(regimes_plot_json(site.series, site.segmentation, sites.size()));
  }
  write("workload", workload_json(log, sites, options), json_line(plots));
}

void HtmlReport::forecasts(std::string_view json, std::span<const Series> series) const {
  Json plots = Json::array();
  for (const Series& one : series) plots.push_back(plot_json(one, series.size()));
  write("forecast", json, json_line(plots));
}

}  // namespace sonde::report
