#pragma once

#include "sonde/jobs.hpp"

namespace sonde::jobs {

/// The seconds that the site's jobs ran for.
double total_work(const Site& site);

}  // namespace sonde::jobs
