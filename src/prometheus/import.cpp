#include "prometheus/import.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/errors.hpp"
#include "io/text.hpp"
#include "io/times.hpp"

namespace sonde::prometheus {
namespace {

/// As Prometheus writes it: name{label="value",...}.
std::string series_name(const Labels& labels) {
  std::string metric;
  std::vector<std::string> pairs;
  for (const auto& [label, value] : labels) {
    if (label == "__name__") {
      metric = value;
    } else {
      pairs.push_back(
          fmt::format("{}=\"{}\"", label,
                      absl::StrReplaceAll(value, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}})));
    }
  }
  return pairs.empty() && !metric.empty() ? metric
                                          : fmt::format("{}{{{}}}", metric, fmt::join(pairs, ","));
}

std::string endpoint_name(const Labels& labels, const std::vector<std::string>& given,
                          const std::vector<std::string>& usual, std::string_view side) {
  std::vector<std::string> wanted = given;
  if (given.empty()) {
    const auto found =
        std::ranges::find_if(usual, [&](const auto& label) { return labels.contains(label); });
    wanted = {found == usual.end() ? usual.front() : *found};
  }
  for (std::string& part : wanted) {
    const auto value = labels.find(part);
    if (value == labels.end()) {
      refuse("{} has no label {}; name the one for the {} with --{}-label", series_name(labels),
             io::quoted(part), side, side);
    }
    part = value->second;
  }
  return fmt::format("{}", fmt::join(wanted, "/"));
}

[[noreturn]] void refuse_shared_pair(const Labels& a, const Labels& b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  const bool is_in_a = in_b == b.end() || (in_a != a.end() && in_a->first <= in_b->first);
  refuse(
      "{} and {} are the same source and target, and differ in the label {}. Pick one in the "
      "query, or add the label to --source-label or --target-label",
      series_name(a), series_name(b), io::quoted((is_in_a ? in_a : in_b)->first));
}

bool is_trace(const ImportOptions& options) {
  if (options.shape != ImportOptions::Shape::kByQuery)
    return options.shape == ImportOptions::Shape::kTrace;
  return !options.source_labels.empty() || !options.target_labels.empty() ||
         (is_plain_selector(options.query.expression) &&
          options.query.expression.find("probe_success") != std::string::npos);
}

class Writer {
 public:
  Writer(const ImportOptions& options, io::Output& out)
      : options_(options), out_(out), is_trace_(is_trace(options)) {}

  void write(const std::vector<TimeSeries>& chunk) {
    std::vector<const Owner*> owners;
    owners.reserve(chunk.size());
    for (const TimeSeries& series : chunk) owners.push_back(&enrol(series));
    std::vector<std::size_t> order(chunk.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t index) -> auto& { return owners[index]->first; });

    std::vector<std::pair<Sample, const Owner*>> rows;
    for (const std::size_t index : order) {
      for (const Sample sample : chunk[index].samples) rows.emplace_back(sample, owners[index]);
    }
    std::ranges::stable_sort(rows, {}, [](const auto& row) { return row.first.time; });
    for (const auto& [sample, owner] : rows) write_row(sample, *owner);
  }

  ImportSummary summary() {
    ImportSummary summary{owners_.size(), samples_, {}};
    if (!is_trace_) return summary;
    if (!is_plain_selector(options_.query.expression)) {
      summary.notes.emplace_back(
          "an expression repeats a probe's last result at each step, which "
          "flatters a replay; a plain selector gives the real results");
    } else if (!intervals_.empty()) {
      const auto median = intervals_.begin() + intervals_.size() / 2;
      std::ranges::nth_element(intervals_, median);
      const double interval = std::max(1.0, std::round(static_cast<double>(*median) / 1000));
      summary.notes.push_back(
          fmt::format("replay it with --round {}", io::format_duration(interval)));
    }
    return summary;
  }

 private:
  /// The cells between a row's time and its value, and the series that they stand for.
  using Owner = std::pair<const std::string, Labels>;

  const Owner& enrol(const TimeSeries& series) {
    const Labels& labels = series.labels;
    const std::string cells =
        !is_trace_ ? io::csv_cell(series_name(labels))
                   : fmt::format("{},{}",
                                 io::csv_cell(endpoint_name(labels, options_.source_labels,
                                                            {"source", "prober", "job"}, "source")),
                                 io::csv_cell(endpoint_name(labels, options_.target_labels,
                                                            {"target", "instance"}, "target")));
    const auto [owner, is_new] = owners_.try_emplace(cells, labels);
    if (owner->second != labels) refuse_shared_pair(owner->second, labels);
    if (series.samples.size() > 1)
      intervals_.push_back(series.samples[1].time - series.samples[0].time);
    return *owner;
  }

  void write_row(Sample sample, const Owner& owner) {
    if (samples_++ == 0)
      out_.write(is_trace_ ? "time,source,target,status\n" : "time,name,value\n");
    if (time_text_.empty() || sample.time != time_) {
      time_ = sample.time;
      time_text_ = io::format_time(static_cast<double>(time_) / 1000);
    }
    out_.write(time_text_);
    out_.write(",");
    out_.write(owner.first);
    if (std::isnan(sample.value)) {
      out_.write(is_trace_ ? ",\n" : ",NaN\n");
    } else if (!is_trace_) {
      out_.print(",{}\n", sample.value);
    } else if (sample.value == 0 || sample.value == 1) {
      out_.write(sample.value == 1 ? ",ok\n" : ",fail\n");
    } else {
      refuse("{} is {} at {}; a trace needs 1 for ok and 0 for failed. Try --as series",
             series_name(owner.second), sample.value, time_text_);
    }
  }

  const ImportOptions& options_;
  io::Output& out_;
  bool is_trace_;
  std::map<std::string, Labels> owners_;
  std::vector<Milliseconds> intervals_;  // between two samples, of each series in each chunk
  std::size_t samples_ = 0;
  Milliseconds time_ = 0;
  std::string time_text_;
};

}  // namespace

ImportSummary import(const ImportOptions& options, io::Output& out) {
  const Query& query = options.query;
  const auto text = [](Milliseconds time) {
    return io::format_time(static_cast<double>(time) / 1000);
  };
  if (query.start < 0 || query.start > query.end || query.step <= 0) {
    refuse("expected a range from 1970 on and a step of 1ms or more; found {} to {}",
           text(query.start), text(query.end));
  }
  Client client(options.server);
  Writer writer(options, out);
  client.fetch(query, [&](const std::vector<TimeSeries>& chunk, Milliseconds reached) {
    writer.write(chunk);
    if (!options.on_progress) return;
    options.on_progress(static_cast<double>(reached - query.start) /
                        static_cast<double>(query.end - query.start + 1));
  });
  ImportSummary summary = writer.summary();
  if (summary.samples == 0) {
    refuse("{} has no samples from {} to {}", io::quoted(query.expression), text(query.start),
           text(query.end));
  }
  for (const std::string& warning : client.warnings()) {
    summary.notes.push_back(fmt::format("the server warned: {}", warning));
  }
  return summary;
}

}  // namespace sonde::prometheus
