#include "jobs/workload.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "io/text.hpp"
#include "io/times.hpp"
#include "jobs/edges.hpp"
#include "series/statistics.hpp"

namespace sonde {
namespace {

constexpr std::size_t kMaxPoints = 50'000'000;  // over all sites

/// The multiples of a step that a site is sampled at.
class Grid {
 public:
  Grid(const Site& site, double step, double until) : step_(step) {
    if (!(step > 0)) refuse("the step is {}; expected a length of time above 0", step);
    if (site.jobs.empty()) return;
    first_ = std::ceil(std::ranges::min(site.jobs, {}, &Job::accept).accept / step);
    const double end = std::ranges::max(site.jobs, {}, &Job::end).end;
    const double count = std::max(std::ceil(end / step), std::floor(until / step)) - first_ + 1;
    if (!(count <= kMaxPoints)) {
      refuse(
          "site {} would need over {} points, from {} to {}; look for a stray time, or raise "
          "--step",
          io::quoted(site.name), io::with_commas(kMaxPoints), io::format_time(time(0)),
          io::format_time(std::min(std::max(end, until), 1e12)));
    }
    size_ = static_cast<std::size_t>(count);
  }

  std::size_t size() const { return size_; }
  double time(std::size_t index) const { return (first_ + static_cast<double>(index)) * step_; }

  /// The first point that is not before `moment`.
  std::size_t index(double moment) const {
    return static_cast<std::size_t>(std::ceil(moment / step_) - first_);
  }

 private:
  double step_;
  double first_ = 0;
  std::size_t size_ = 0;
};

/// What happens between one point and the next. Binning events needs no sort.
struct Events {
  double accepted = 0;
  double started = 0;
  double ended = 0;
  double work = 0;  // the change in the workload, but for that of jobs that run throughout
};

std::vector<Events> bin_events(const Site& site, const Grid& grid) {
  std::vector<Events> bins(grid.size());
  for (const Job& job : site.jobs) {
    Events& accept = bins[grid.index(job.accept)];
    ++accept.accepted;
    accept.work += job.end - job.start;
    const std::size_t start = grid.index(job.start);
    ++bins[start].started;
    bins[start].work -= grid.time(start) - job.start;
    const std::size_t end = grid.index(job.end);
    ++bins[end].ended;
    bins[end].work += grid.time(end) - job.end;
  }
  return bins;
}

/// The points up to `time`, and the first in any case.
Series up_to(Series series, double time) {
  const std::size_t count = std::ranges::upper_bound(series.times, time) - series.times.begin();
  series.times.resize(std::min(series.times.size(), std::max<std::size_t>(count, 1)));
  series.values.resize(series.times.size());
  return series;
}

SiteRegimes analyse(const Site& site, double first_end, double last_accept,
                    const WorkloadOptions& options) {
  SiteRegimes result;
  result.jobs = site.jobs.size();
  result.work = jobs::total_work(site);
  result.series = measure_site(site, options.measure, options.step, last_accept);
  const std::vector<double>& times = result.series.times;
  if (times.empty()) return result;
  const Series observed = up_to(result.series, last_accept);
  result.observed = observed.values.size();
  result.percentile_10 = series::quantile(observed.values, 0.1);
  result.percentile_50 = series::quantile(observed.values, 0.5);
  result.percentile_100 = std::ranges::max(observed.values);
  result.segmentation =
      jobs::segment_within_edges(observed, site, first_end, last_accept, options.segment);
  result.segmentation.segments.back().end = times.size();
  const double settled = jobs::settled_until(site, last_accept);
  result.provisional = std::ranges::upper_bound(times, settled) - times.begin();
  return result;
}

}  // namespace

double jobs::total_work(const Site& site) {
  double work = 0;
  for (const Job& job : site.jobs) work += job.end - job.start;
  return work;
}

Series measure_site(const Site& site, Measure measure, double step, double until) {
  const auto is_in_order = [](const Job& job) {
    return job.accept <= job.start && job.start <= job.end;
  };
  if (!std::ranges::all_of(site.jobs, is_in_order)) {
    refuse("site {} has a job whose times are out of order", io::quoted(site.name));
  }
  const Grid grid(site, step, until);
  Series series{site.name, {}};
  double queued = 0;
  double running = 0;
  double workload = 0;
  for (const Events& events : bin_events(site, grid)) {
    workload += events.work - running * step;
    queued += events.accepted - events.started;
    running += events.started - events.ended;
    if (queued + running == 0 || workload < 0) workload = 0;  // whatever rounding has left
    const std::array measures = {workload, running, queued, events.accepted};
    series.times.push_back(grid.time(series.values.size()));
    series.values.push_back(measures.at(static_cast<std::size_t>(measure)));
  }
  return series;
}

std::vector<SiteRegimes> find_site_regimes(const JobLog& log, const WorkloadOptions& options) {
  std::size_t points = 0;
  for (const Site& site : log.sites) points += Grid(site, options.step, log.last_accept).size();
  if (points > kMaxPoints) {
    refuse("the {} would need over {} points; look for a stray time, or raise --step",
           io::counted(log.sites.size(), "site"), io::with_commas(kMaxPoints));
  }
  const double first_end = jobs::first_end(log);
  std::vector<SiteRegimes> results(log.sites.size());
  parallel_each(results.size(), [&](std::size_t at) {
    results[at] = analyse(log.sites[at], first_end, log.last_accept, options);
  });
  return results;
}

std::vector<Series> settled_series(const JobLog& log, std::span<const SiteRegimes> sites,
                                   Measure measure) {
  std::vector<Series> all;
  for (std::size_t at = 0; at < sites.size(); ++at) {
    const double settled = measure == Measure::kWorkload
                               ? jobs::settled_until(log.sites[at], log.last_accept)
                               : log.last_accept;
    Series& series = all.emplace_back(up_to(sites[at].series, settled));
    if (measure != Measure::kWorkload || series.times.empty()) continue;
    series.notes.push_back(fmt::format(
        "unfinished work, in seconds, is settled only up to {}; the forecast starts there",
        io::format_time(series.times.back())));
  }
  return all;
}

}  // namespace sonde
