#include "jobs/collector.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "jobs/fields.hpp"
#include "jobs/workload.hpp"

namespace sonde::jobs {
namespace {

constexpr std::string_view kLacksTime = "lack a timestamp";
constexpr std::string_view kRepeat = "repeat another record";

}  // namespace

bool Collector::is_repeat(std::string_view site, const Record& record) {
  if (record.identity != 0) return !ended_.insert(record.identity).second;
  if (!has_several_files_) return false;
  // Within a file, jobs that look alike are different jobs. Between files they are an overlap.
  Lookalikes& alike =
      lookalikes_[identity(site, record.accept, record.start, record.end, record.runtime)];
  if (std::exchange(alike.file, file_number_) != file_number_) alike.in_file = 0;
  if (++alike.in_file <= alike.kept) return true;
  ++alike.kept;
  return false;
}

void Collector::add_attempt(std::string_view site, const Record& record) {
  ended_.prefetch(record.identity);
  Attempt& attempt = attempts_[waiting_++];
  if (attempt.site != site) attempt.site = site;
  attempt.record = record;
  if (waiting_ == attempts_.size()) settle_attempts();
}

void Collector::settle_attempts() {
  for (const auto& [site, record] : std::span(attempts_).first(std::exchange(waiting_, 0))) {
    if (std::isnan(record.end)) {
      unended_.push_back(record.identity);  // another file may know its end
    } else if (std::isnan(record.start)) {
      drop(is_repeat(site, record) ? kRepeat : "never started");
    } else {
      add(site, record);
    }
  }
}

void Collector::skip(std::string_view reason) {
  auto rule = std::ranges::find(log_.skipped, reason, &Skipped::reason);
  if (rule == log_.skipped.end()) rule = log_.skipped.insert(rule, {std::string(reason)});
  ++rule->lines;
}

void Collector::add(std::string_view site, const Record& record) {
  const double runtime = std::isnan(record.runtime) ? record.end - record.start : record.runtime;
  const bool has_wait = !std::isnan(record.accept) && !std::isnan(record.start);
  const double begin = std::isnan(record.start) ? record.accept : record.start;
  file_has_waits_ = file_has_waits_ || has_wait;
  if (is_repeat(site, record)) {
    drop(kRepeat);
  } else if (std::isnan(runtime) || std::isnan(begin)) {
    drop(kLacksTime, runtime);
  } else if (runtime < 0 || record.start < record.accept) {
    drop("have their times out of order", runtime);
  } else if (has_wait) {
    keep(site_number(site), {record.accept, begin, begin + runtime});
  } else {
    held_.push_back({site_number(site), begin, runtime});
  }
}

std::uint32_t Collector::site_number(std::string_view site) {
  if (options_.by == "none") site = {};
  const std::uint32_t number = names_.number(site);
  if (number == log_.sites.size()) log_.sites.push_back({std::string(site), {}});
  return number;
}

void Collector::keep(std::uint32_t site, const Job& job) {
  const double runtime = job.end - job.start;
  if (runtime >= options_.max_runtime) {
    drop("ran for --max-runtime or more", runtime);
    return;
  }
  log_.last_accept = std::max(log_.last_accept, job.accept);
  ++log_.jobs;
  log_.work += runtime;
  log_.sites[site].jobs.push_back(job);
}

void Collector::drop(std::string_view reason, double runtime) {
  auto rule = std::ranges::find(log_.dropped, reason, &Dropped::reason);
  if (rule == log_.dropped.end()) rule = log_.dropped.insert(rule, {std::string(reason)});
  const double work = runtime > 0 ? runtime : 0;
  ++rule->jobs;
  rule->work += work;
  ++log_.jobs;
  log_.work += work;
}

void Collector::end_file() {
  settle_attempts();
  if (!file_has_waits_ && !held_.empty()) {
    log_.notes.push_back(
        fmt::format("{} has no queueing times; took each job to start when accepted", file_));
  }
  for (const auto& [site, begin, runtime] : std::exchange(held_, {})) {
    if (file_has_waits_) {
      drop(kLacksTime, runtime);
    } else {
      keep(site, {begin, begin, begin + runtime});
    }
  }
  file_has_waits_ = false;
}

JobLog Collector::finish() {
  for (const std::uint64_t job : unended_) {
    drop(job == 0 || ended_.insert(job).second ? "had not ended" : kRepeat);
  }
  std::erase_if(log_.sites, [](const Site& site) { return site.jobs.empty(); });
  std::vector<std::pair<double, Site>> ranked;
  for (Site& site : log_.sites) {
    if (site.name.empty()) site.name = log_.sites.size() == 1 ? "all" : "unknown";
    const double work = total_work(site);
    ranked.emplace_back(-work, std::move(site));
  }
  std::ranges::stable_sort(ranked, {}, &std::pair<double, Site>::first);
  for (std::size_t at = 0; at < ranked.size(); ++at) log_.sites[at] = std::move(ranked[at].second);
  return std::move(log_);
}

}  // namespace sonde::jobs
