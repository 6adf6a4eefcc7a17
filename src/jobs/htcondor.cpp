// HTCondor's history: "Name = value" lines, and an empty or a *** line after each job.

#include <absl/strings/ascii.h>

#include <cmath>
#include <string>

#include "base/errors.hpp"
#include "jobs/fields.hpp"
#include "jobs/formats.hpp"

namespace sonde::jobs {
namespace {

bool same_name(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, absl::ascii_tolower, absl::ascii_tolower);
}

std::string_view unquoted(std::string_view value) {
  const bool is_string = value.size() >= 2 && value.front() == '"' && value.back() == '"';
  return is_string ? value.substr(1, value.size() - 2) : value;
}

/// What matters of one job. Of an attribute that comes twice, the last counts.
struct Ad {
  bool is_empty = true;
  std::uint64_t cluster = 0;
  std::uint64_t process = 0;
  std::uint64_t global_id = 0;
  bool has_left = true;  ///< is removed or completed
  double queued = kUnknown;
  double first_start = kUnknown;
  double last_start = kUnknown;
  double completed = kUnknown;
  double last_change = kUnknown;
  std::string site;

  void set(std::string_view name, std::string_view value, const io::LineReader& lines) {
    const auto time = [&] {
      return same_name(value, "undefined") ? kUnknown : unix_time(value, name, lines);
    };
    is_empty = false;
    if (same_name(name, "ClusterId")) cluster = identity(value);
    if (same_name(name, "ProcId")) process = identity(value);
    if (same_name(name, "GlobalJobId")) global_id = identity(value);
    if (same_name(name, "JobStatus")) has_left = value == "3" || value == "4";
    if (same_name(name, "QDate")) queued = time();
    if (same_name(name, "JobStartDate")) first_start = time();
    if (same_name(name, "JobCurrentStartDate")) last_start = time();
    if (same_name(name, "CompletionDate")) completed = time();
    if (same_name(name, "EnteredCurrentStatus")) last_change = time();
  }

  Record record() const {
    Record record{queued, std::isnan(last_start) ? first_start : last_start};
    // A removed job has no completion date.
    if (has_left) record.end = std::isnan(completed) ? last_change : completed;
    if (cluster != 0 || global_id != 0)
      record.identity = identity(global_id, cluster, process, queued);
    return record;
  }
};

}  // namespace

bool is_htcondor(std::string_view start) {
  for (std::string_view line = take_line(start); !line.empty(); line = take_line(start)) {
    if (same_name(io::trim(line.substr(0, line.find('='))), "QDate"))
      return line.find('=') != std::string_view::npos;
  }
  return false;
}

void read_htcondor(io::LineReader lines, const JobLogOptions& options, Collector& collector) {
  const std::string by = options.by == "user" ? "Owner" : options.by;
  bool has_site_attribute = by == "site" || by == "none" || by == "cluster";
  Ad ad;
  const auto end_job = [&] {
    if (!ad.is_empty) collector.add_attempt(ad.site, ad.record());
    ad = {};
  };
  for (std::string_view line; lines.next(line);) {
    line = io::trim(line);
    if (line.starts_with('#')) continue;
    if (line.empty() || line.starts_with("***") || line.starts_with("--")) {
      end_job();
      continue;
    }
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos) {
      lines.refuse_line(lines.line_number(),
                        fmt::format("expected Name = value, found {}", io::quoted(line)));
    }
    const std::string_view name = io::trim(line.substr(0, equals));
    const std::string_view value = io::trim(line.substr(equals + 1));
    ad.set(name, value, lines);
    if (same_name(name, by)) {
      ad.site = unquoted(value);
      has_site_attribute = true;
    }
  }
  end_job();
  if (!has_site_attribute) {
    refuse("--by {}: no job of {} has that attribute", io::quoted(options.by), lines.name());
  }
}

}  // namespace sonde::jobs
