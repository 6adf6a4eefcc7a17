#pragma once

// A log lacks the jobs that came before it began and those that had not ended when it stopped. So
// a site's series climbs at its start and sags at its end, whatever really happened.

#include "sonde/jobs.hpp"

namespace sonde::jobs {

/// When the first of the log's jobs ended, which is about when the log began.
double first_end(const JobLog& log);

/// The time after which jobs that the log does not have yet may still add to the site's series.
double settled_until(const Site& site, double last_accept);

/// Segments a site's series, with no break where the log's edges could explain it. The points
/// beyond such a break count towards the nearest segment, and are not fitted.
Segmentation segment_within_edges(const Series& series, const Site& site, double first_end,
                                  double last_accept, const SegmentOptions& options);

}  // namespace sonde::jobs
