#include "jobs/local_times.hpp"

#include <cmath>
#include <limits>

#include "io/times.hpp"

namespace sonde::jobs {

void settle_repeated_hour(Record& record, double elapsed, const absl::TimeZone& zone) {
  const bool is_in_doubt = record.start < record.accept || record.end < record.start ||
                           std::abs(record.end - record.start - elapsed) > 0;
  if (!is_in_doubt) return;
  const Record first = record;
  const Record second{io::second_reading(first.accept, zone), io::second_reading(first.start, zone),
                      io::second_reading(first.end, zone)};
  double least_misfit = std::numeric_limits<double>::infinity();
  // Time runs forward, so only the last few of the three can be second readings.
  for (int late = 0; late <= 3; ++late) {
    const double accept = (late >= 3 ? second : first).accept;
    const double start = (late >= 2 ? second : first).start;
    const double end = (late >= 1 ? second : first).end;
    const double misfit = std::fmax(std::abs(end - start - elapsed), 0);  // 0 if any is unknown
    if (start < accept || end < start || misfit >= least_misfit) continue;
    least_misfit = misfit;
    record.accept = accept;
    record.start = start;
    record.end = end;
  }
}

}  // namespace sonde::jobs
