// A plain table with a row for each job, such as the Real Time Monitor's.

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "io/columns.hpp"
#include "io/table.hpp"
#include "io/text.hpp"
#include "jobs/formats.hpp"

namespace sonde::jobs {
namespace {

enum Column { kAccept, kStart, kEnd, kSite, kId };

std::vector<io::ColumnSpec> wanted_columns(const JobLogOptions& options) {
  const bool by_column = options.by != "site" && options.by != "none";
  return {{{"accept", "accepted", "accept time", "logmonitor_accepted_Epoch", "submit", "submitted",
            "submit time", "queued"},
           "--accept-column",
           options.accept_column,
           false},
          {{"start", "started", "start time", "logmonitor_running_Epoch", "running", "begin"},
           "--start-column",
           options.start_column},
          {{"end", "ended", "end time", "logmonitor_done_Epoch", "done", "finish", "finished"},
           "--end-column",
           options.end_column},
          {{"site", "site name", "Name of CE", "CE", "CE name", "computing element", "cluster"},
           "--by",
           by_column ? options.by : "",
           false},
          {{"JobID", "JobIDRaw"}, "", "", false}};
}

/// Whether a row is a step of the job above, as in sacct's output after a spreadsheet has saved it.
bool is_step(std::string_view id, std::string& job_above) {
  if (id.size() > job_above.size() && id.starts_with(job_above) && id[job_above.size()] == '.')
    return true;
  job_above = id;
  return false;
}

}  // namespace

void read_job_table(io::LineReader lines, const JobLogOptions& options, Collector& collector) {
  io::TableReader table(std::move(lines), wanted_columns(options));
  std::array<std::optional<io::TimeColumn>, kSite> readers;
  for (const Column column : {kAccept, kStart, kEnd}) {
    if (const auto at = table.position(column))
      readers[column].emplace(table, *at, options.spelling);
  }
  // Times are kept to the end, since a late row can settle whether the day or the month is first.
  std::array<std::vector<double>, kSite> times;
  io::NameIndex names;
  std::vector<std::uint32_t> sites;
  const std::optional<std::size_t> site = table.position(kSite);
  std::string job_above;
  while (table.next()) {
    if (table.position(kId) && is_step(table[*table.position(kId)], job_above)) {
      collector.skip("are steps of a job");
      continue;
    }
    for (const Column column : {kAccept, kStart, kEnd}) {
      times[column].push_back(readers[column] ? readers[column]->read() : kUnknown);
    }
    sites.push_back(names.number(site ? io::name_in_cell(table[*site]) : ""));
  }
  for (const Column column : {kAccept, kStart, kEnd}) {
    if (readers[column]) readers[column]->finish(times[column]);
  }

  // Logs write 0 or -1 for a time that never came. 0 is a time only where times count from it.
  constexpr double kYear1980 = 315532800;
  const bool is_unix = std::ranges::any_of(times[kEnd], [](double end) { return end > kYear1980; });
  const auto known = [&](double time) {
    return time < 0 || (is_unix && time == 0) ? kUnknown : time;
  };
  for (std::size_t row = 0; row < sites.size(); ++row) {
    collector.add(names.names()[sites[row]],
                  {known(times[kAccept][row]), known(times[kStart][row]), known(times[kEnd][row])});
  }
}

}  // namespace sonde::jobs
