#pragma once

#include <span>
#include <string>

#include "sonde/jobs.hpp"
#include "sonde/series.hpp"

namespace sonde::report {

/// Writes a column of values, after one of times if there are any.
void write_series(const std::string& path, const Series& series);

/// Writes `time,site,workload`, site by site. The last column is named after the measure.
void write_site_series(const std::string& path, std::span<const SiteRegimes> sites,
                       Measure measure);

}  // namespace sonde::report
