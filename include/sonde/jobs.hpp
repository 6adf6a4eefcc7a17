#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sonde/segmentation.hpp"
#include "sonde/series.hpp"
#include "sonde/spelling.hpp"

namespace sonde {

/// Times are seconds since the Unix epoch, and accept <= start <= end.
struct Job {
  double accept = 0;
  double start = 0;
  double end = 0;
};

struct Site {
  std::string name;
  std::vector<Job> jobs;
};

/// The jobs that one rule dropped.
struct Dropped {
  std::string reason;
  std::size_t jobs = 0;
  double work = 0;  ///< seconds of running time, as far as it is known
};

/// The lines that were passed over for one reason. They are not jobs.
struct Skipped {
  std::string reason;
  std::size_t lines = 0;
};

struct JobLog {
  std::vector<Site> sites;  ///< the one with the most work first
  std::size_t jobs = 0;     ///< read, the dropped ones included
  double work = 0;          ///< their seconds of running time
  double last_accept = 0;   ///< where the log stops knowing of new jobs
  std::vector<Dropped> dropped = {};
  std::vector<Skipped> skipped = {};
  std::vector<std::string> notes = {};  ///< what was assumed, for the user
};

struct JobLogOptions {
  std::string format = {};  ///< one of job_formats(); empty to recognise it
  std::string by = "site";  ///< "site", "none" for one series, or a column's name
  double max_runtime = std::numeric_limits<double>::infinity();  ///< jobs this long are dropped
  std::string accept_column = {};  ///< these three are empty to recognise them
  std::string start_column = {};
  std::string end_column = {};
  Spelling spelling = {};
  std::string columns = {};  ///< of sacct output without a header, as given to its --format
};

std::vector<std::string> job_formats();

/// Reads schedulers' logs as one, in which each job counts once. "-" is standard input.
JobLog read_jobs(std::span<const std::string> paths, const JobLogOptions& options = {});

enum class Measure {
  kWorkload,   ///< seconds of running time left, over jobs accepted and not done
  kRunning,    ///< jobs started and not done
  kQueued,     ///< jobs accepted and not started
  kSubmitted,  ///< jobs accepted since the point before
};

/// The measure at each multiple of `step` seconds, from the site's first job until its last is
/// done, and at least up to the time `until`.
Series measure_site(const Site& site, Measure measure, double step, double until = 0);

struct WorkloadOptions {
  Measure measure = Measure::kWorkload;
  double step = 3600;
  SegmentOptions segment = {.transform = Transform::kSmoothedDifference};
};

struct SiteRegimes {
  std::size_t jobs = 0;
  double work = 0;           ///< seconds of running time
  double percentile_10 = 0;  ///< of the series
  double percentile_50 = 0;
  double percentile_100 = 0;
  Series series;
  /// How many points lie within the log. After them the site only drains, since the log knows of
  /// no new jobs: they count as part of the last segment, and are not fitted.
  std::size_t observed = 0;
  Segmentation segmentation;
  /// The first point that may yet rise, since jobs that had not ended are not in the log.
  std::size_t provisional = 0;
};

/// Each site's series and regimes, in the log's order. Sites run in parallel.
std::vector<SiteRegimes> find_site_regimes(const JobLog& log, const WorkloadOptions& options = {});

/// Each site's series as far as a forecast may trust it. Unfinished work counts jobs whose ends the
/// log cannot know yet, so it stops short of the log's end by the longest that a job stayed.
std::vector<Series> settled_series(const JobLog& log, std::span<const SiteRegimes> sites,
                                   Measure measure);

}  // namespace sonde
