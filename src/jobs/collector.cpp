#include "jobs/collector.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "jobs/workload.hpp"

namespace sonde::jobs {
namespace {

constexpr std::string_view kLacksTime = "lack a timestamp";

}  // namespace

void Collector::add(std::string_view site, const Record& record) {
  const double runtime = std::isnan(record.runtime) ? record.end - record.start : record.runtime;
  const bool has_wait = !std::isnan(record.accept) && !std::isnan(record.start);
  const double begin = std::isnan(record.start) ? record.accept : record.start;
  file_has_waits_ = file_has_waits_ || has_wait;
  if (std::isnan(runtime) || std::isnan(begin)) {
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
