// A plain table with a row for each job, such as the Real Time Monitor's.

#include <array>
#include <optional>
#include <utility>

#include "io/columns.hpp"
#include "io/table.hpp"
#include "io/text.hpp"
#include "io/times.hpp"
#include "jobs/formats.hpp"
#include "jobs/local_times.hpp"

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

class JobTableReader {
 public:
  JobTableReader(io::LineReader lines, const JobLogOptions& options, Collector& collector)
      : table_(std::move(lines), wanted_columns(options)),
        collector_(collector),
        zone_(io::load_zone(options.spelling.timezone)) {
    for (const Column column : {kAccept, kStart, kEnd}) {
      if (const auto at = table_.position(column)) {
        readers_[column].emplace(table_, *at, options.spelling);
      }
    }
  }

  void read() {
    std::string job_above;
    while (table_.next()) {
      if (table_.position(kId) && is_step(table_[*table_.position(kId)], job_above)) {
        collector_.skip("are steps of a job");
      } else {
        read_row();
      }
    }
    for (const Column column : {kAccept, kStart, kEnd}) {
      if (readers_[column]) readers_[column]->finish(held_[column]);
    }
    for (std::size_t row = 0; row < held_sites_.size(); ++row) {
      add(names_.names()[held_sites_[row]], held_[kAccept][row], held_[kStart][row],
          held_[kEnd][row]);
    }
  }

 private:
  void read_row() {
    constexpr double kYear1980 = 315532800;
    std::array times = {kUnknown, kUnknown, kUnknown};
    bool is_held = !held_sites_.empty();
    for (const Column column : {kAccept, kStart, kEnd}) {
      if (!readers_[column]) continue;
      times[column] = readers_[column]->read();
      is_held = is_held || readers_[column]->has_had_doubts();
    }
    is_unix_ = is_unix_ || times[kEnd] > kYear1980;
    const std::string_view site =
        table_.position(kSite) ? io::name_in_cell(table_[*table_.position(kSite)]) : "";
    if (is_unix_ && !is_held) {
      add(site, times[kAccept], times[kStart], times[kEnd]);
      return;
    }
    for (const Column column : {kAccept, kStart, kEnd}) held_[column].push_back(times[column]);
    held_sites_.push_back(names_.number(site));
  }

  void add(std::string_view site, double accept, double start, double end) {
    // Logs write 0 or -1 for a time that never came. 0 is a time only where times count from it.
    const auto known = [&](double time) {
      return time < 0 || (is_unix_ && time == 0) ? kUnknown : time;
    };
    Record record{known(accept), known(start), known(end)};
    settle_repeated_hour(record, kUnknown, zone_);
    collector_.add(site, record);
  }

  io::TableReader table_;
  Collector& collector_;
  absl::TimeZone zone_;
  std::array<std::optional<io::TimeColumn>, kSite> readers_;
  bool is_unix_ = false;

  // Rows wait for the end if a later one may change their meaning, as by settling whether the day
  // or the month is first.
  std::array<std::vector<double>, kSite> held_;
  std::vector<std::uint32_t> held_sites_;
  io::NameIndex names_;
};

}  // namespace

void read_job_table(io::LineReader lines, const JobLogOptions& options, Collector& collector) {
  JobTableReader(std::move(lines), options, collector).read();
}

}  // namespace sonde::jobs
