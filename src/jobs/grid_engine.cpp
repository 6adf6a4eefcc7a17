// Grid Engine's accounting file, as accounting(5) gives it: a line of fields between colons.

#include <array>
#include <utility>

#include "base/errors.hpp"
#include "jobs/fields.hpp"
#include "jobs/formats.hpp"

namespace sonde::jobs {
namespace {

using Fields = std::vector<std::string_view>;

// Counted from 0.
enum Field : std::size_t {
  kJob = 5,
  kSubmit = 8,
  kStart = 9,
  kEnd = 10,
  kTask = 35,
  kIoWait = 40,
  kCount = 42
};

constexpr std::array<std::pair<std::string_view, std::size_t>, 9> kGroupings = {
    {{"queue", 0},
     {"partition", 0},
     {"host", 1},
     {"group", 2},
     {"user", 3},
     {"owner", 3},
     {"account", 6},
     {"project", 31},
     {"department", 32}}};

/// The parallel task's id follows the I/O wait, a decimal number. Colons in the job's category,
/// just before, can push both along.
bool is_parallel_task(const Fields& fields) {
  const auto wait =
      std::find_if(fields.begin() + kIoWait, fields.end() - 1, [](std::string_view field) {
        return field.find('.') != std::string_view::npos && io::parse_plain_number(field);
      });
  return (wait == fields.end() - 1 ? fields[kIoWait + 1] : wait[1]) != "NONE";
}

}  // namespace

bool is_grid_engine(std::string_view start) {
  Fields fields;
  split_fields(take_line(start), ":", fields);
  return fields.size() >= kCount && io::parse_plain_number(fields[kJob]) &&
         io::parse_plain_number(fields[kSubmit]);
}

void read_grid_engine(io::LineReader lines, const JobLogOptions& options, Collector& collector) {
  const auto* const grouping =
      std::ranges::find(kGroupings, options.by, [](const auto& entry) { return entry.first; });
  const bool is_grouped = grouping != kGroupings.end();
  if (!is_grouped && options.by != "site" && options.by != "cluster" && options.by != "none") {
    refuse(
        "--by {}: a Grid Engine log has queue, host, group, user, account, project and department",
        io::quoted(options.by));
  }
  Fields fields;
  for (std::string_view line; lines.next(line);) {
    line = io::trim(line);
    if (line.size() <= 1 || line.starts_with('#')) continue;
    split_fields(line, ":", fields);
    if (fields.size() < kCount) {
      lines.refuse_line(lines.line_number(),
                        fmt::format("the job has {}; expected {} or more",
                                    io::counted(fields.size(), "field"), +kCount));
    }
    if (is_parallel_task(fields)) {
      collector.skip("are tasks of a parallel job");
      continue;
    }
    Record record{unix_time(fields[kSubmit], "the submission time", lines),
                  unix_time(fields[kStart], "the start time", lines),
                  unix_time(fields[kEnd], "the end time", lines)};
    // A job that could not start has no end either, although it is over.
    if (std::isnan(record.start)) record.end = record.accept;
    record.identity = identity(fields[kJob], fields[kTask], fields[kSubmit], fields[kStart]);
    collector.add_attempt(is_grouped ? fields[grouping->second] : "", record);
  }
}

}  // namespace sonde::jobs
