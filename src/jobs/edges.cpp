#include "jobs/edges.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "io/times.hpp"

namespace sonde::jobs {
namespace {

/// Jobs that stay no longer than this make up 95% of the site's unfinished work. The longest stay
/// would let one stuck job hide months of changes.
double usual_stay(const Site& site) {
  std::vector<std::pair<double, double>> stays;  // with each job's unfinished work over time
  stays.reserve(site.jobs.size());
  double total = 0;
  for (const Job& job : site.jobs) {
    const double runtime = job.end - job.start;
    total +=
        stays.emplace_back(job.end - job.accept, runtime * (job.start - job.accept + runtime / 2))
            .second;
  }
  std::ranges::sort(stays);
  double sum = 0;
  for (const auto& [stay, share] : stays) {
    sum += share;
    if (sum >= 0.95 * total) return stay;
  }
  return 0;
}

Segmentation segment_part(const Series& series, std::size_t begin, std::size_t end,
                          const SegmentOptions& options) {
  Segmentation result = segment({series.name,
                                 {series.values.begin() + begin, series.values.begin() + end},
                                 {series.times.begin() + begin, series.times.begin() + end},
                                 series.notes},
                                options);
  for (Break& change : result.breaks) change.index += begin;
  for (Segment& part : result.segments) {
    part.start += begin;
    part.end += begin;
  }
  result.segments.front().start = 0;
  result.segments.back().end = series.values.size();
  return result;
}

}  // namespace

double first_end(const JobLog& log) {
  double first = log.last_accept;
  for (const Site& site : log.sites) {
    for (const Job& job : site.jobs) first = std::min(first, job.end);
  }
  return first;
}

double settled_until(const Site& site, double last_accept) {
  double longest = 0;
  for (const Job& job : site.jobs) longest = std::max(longest, job.end - job.accept);
  return last_accept - longest;
}

Segmentation segment_within_edges(const Series& series, const Site& site, double first_end,
                                  double last_accept, const SegmentOptions& options) {
  const std::size_t size = series.values.size();
  Segmentation result = segment_part(series, 0, size, options);
  if (result.breaks.empty()) return result;

  // However long jobs stay, the middle half of a log is searched.
  const double edge = std::min(usual_stay(site), (last_accept - first_end) / 4);
  std::size_t begin = 0;
  std::size_t end = size;
  for (bool is_cut = true; is_cut;) {
    const std::pair before(begin, end);
    for (const Break& change : result.breaks) {
      const double time = series.times[change.index];
      if (time < first_end + edge) begin = std::max(begin, change.index);
      if (time > last_accept - edge) end = std::min(end, change.index);
    }
    is_cut = before != std::pair(begin, end);
    if (is_cut) result = segment_part(series, begin, end, options);
  }
  if (begin > 0) {
    result.notes.push_back(fmt::format("not fitted before {}, where the log lacks earlier jobs",
                                       io::format_time(series.times[begin])));
  }
  if (end < size) {
    result.notes.push_back(
        fmt::format("not fitted from {} on, where the log lacks jobs that had not ended",
                    io::format_time(series.times[end])));
  }
  return result;
}

}  // namespace sonde::jobs
