// The accounting logs of PBS and Torque: "date;type;job;key=value key=value ...".

#include <absl/strings/ascii.h>

#include <cmath>
#include <optional>

#include "base/errors.hpp"
#include "jobs/fields.hpp"
#include "jobs/formats.hpp"

namespace sonde::jobs {
namespace {

struct Entry {
  char type;
  std::string_view job;
  std::string_view attributes;
};

std::optional<Entry> parse_entry(std::string_view line) {
  const std::size_t type = line.find(';') + 1;
  if (type < 16 || line[2] != '/' || line.size() < type + 2 || line[type + 1] != ';' ||
      !absl::ascii_isalpha(line[type])) {
    return std::nullopt;
  }
  const std::string_view rest = line.substr(type + 2);
  const std::size_t end = rest.find(';');
  if (end == std::string_view::npos) return std::nullopt;
  return Entry{line[type], rest.substr(0, end), rest.substr(end + 1)};
}

/// Calls `visit(key, value)`. A value with spaces is in quotes.
template <typename Visit>
void for_each_attribute(std::string_view text, Visit visit) {
  while (!text.empty()) {
    std::size_t end = std::min(text.find(' '), text.size());
    const std::size_t equals = text.substr(0, end).find('=');
    if (equals != std::string_view::npos) {
      std::string_view value = text.substr(equals + 1, end - equals - 1);
      const bool opens = value.starts_with('"') || value.starts_with('\'');
      if (const std::size_t close = opens ? text.find(value[0], equals + 2) : 0;
          opens && close != std::string_view::npos) {
        value = text.substr(equals + 2, close - equals - 2);
        end = close;
      }
      visit(text.substr(0, equals), value);
    }
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

Record record_of(const Entry& entry, const io::LineReader& lines) {
  Record record;
  double created = kUnknown;
  for_each_attribute(entry.attributes, [&](std::string_view key, std::string_view value) {
    if (key == "ctime") created = unix_time(value, key, lines);
    if (key == "qtime") record.accept = unix_time(value, key, lines);
    if (key == "start") record.start = unix_time(value, key, lines);
    if (key == "end") record.end = unix_time(value, key, lines);
  });
  // A job that is moved between attempts is queued again after its first start.
  if (std::isnan(record.accept) || record.accept > record.start) record.accept = created;
  record.identity = identity(entry.job, record.start, record.end);
  return record;
}

std::optional<std::string_view> site_of(const Entry& entry, std::string_view by) {
  if (by == "site" || by == "none") return "";
  const std::size_t dot = entry.job.find('.');
  if (by == "cluster") return dot == std::string_view::npos ? "" : entry.job.substr(dot + 1);
  std::optional<std::string_view> site;
  for_each_attribute(entry.attributes, [&](std::string_view key, std::string_view value) {
    if (key == by) site = value;
  });
  return site;
}

}  // namespace

bool is_pbs(std::string_view start) {
  const std::optional<Entry> entry = parse_entry(take_line(start));
  return entry &&
         (entry->attributes.empty() || entry->attributes.find(';') == std::string_view::npos ||
          entry->attributes.find('=') != std::string_view::npos);
}

void read_pbs(io::LineReader lines, const JobLogOptions& options, Collector& collector) {
  const std::string by = options.by == "partition" ? "queue" : options.by;
  bool has_sites = false;
  bool has_jobs = false;
  for (std::string_view line; lines.next(line);) {
    line = io::trim(line);
    if (line.empty() || line.starts_with('#')) continue;
    const std::optional<Entry> entry = parse_entry(line);
    if (!entry) {
      lines.refuse_line(lines.line_number(), "expected a PBS record: date;type;job;attributes");
    }
    // E is a job's end, and R the end of an attempt that is run again.
    if (entry->type != 'E' && entry->type != 'R') {
      collector.skip("are not the end of a job");
      continue;
    }
    if (entry->job.find("[]") != std::string_view::npos) {
      collector.skip("sum up an array, whose tasks have their own");
      continue;
    }
    const std::optional<std::string_view> site = site_of(*entry, by);
    collector.add_attempt(site.value_or(""), record_of(*entry, lines));
    has_jobs = true;
    has_sites = has_sites || site;
  }
  if (has_jobs && !has_sites) {
    refuse("--by {}: no record of {} has that key; try queue, user or group", io::quoted(by),
           lines.name());
  }
}

}  // namespace sonde::jobs
