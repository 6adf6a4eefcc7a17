#pragma once

#include <absl/time/time.h>

#include "jobs/collector.hpp"

namespace sonde::jobs {

/// When clocks go back, an hour's local times come twice, and the record has the first reading of
/// each. Picks the readings that keep the times in order and best match `elapsed`, if it is known.
void settle_repeated_hour(Record& record, double elapsed, const absl::TimeZone& zone);

}  // namespace sonde::jobs
