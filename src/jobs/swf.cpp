// The Standard Workload Format of the Parallel Workloads Archive: a line of numbers for each job,
// under comments that start with a semicolon.

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "base/errors.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"
#include "jobs/formats.hpp"

namespace sonde::jobs {
namespace {

// Counted from 0.
enum Field {
  kSubmit = 1,
  kWait = 2,
  kRun = 3,
  kStatus = 10,
  kUser = 11,
  kGroup = 12,
  kQueue = 14,
  kPartition = 15
};
constexpr std::size_t kFields = 18;
using Fields = std::array<std::string_view, kFields>;

/// Takes the first word off `text`.
std::string_view take_word(std::string_view& text) {
  const auto is_space = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
  const auto* const begin = std::ranges::find_if_not(text, is_space);
  const auto* const end = std::find_if(begin, text.end(), is_space);
  text = {end, text.end()};
  return {begin, end};
}

/// Fills `fields`, and returns how many there were. Any after the last are ignored.
std::size_t split(std::string_view line, Fields& fields) {
  std::size_t count = 0;
  while (count < kFields && !(fields[count] = take_word(line)).empty()) ++count;
  return count;
}

class SwfReader {
 public:
  SwfReader(io::LineReader& lines, const std::string& by, Collector& collector)
      : lines_(lines), collector_(collector) {
    if (by == "queue") site_field_ = kQueue;
    if (by == "user") site_field_ = kUser;
    if (by == "group") site_field_ = kGroup;
    if (site_field_ != kPartition) {
      kind_ = by;
    } else if (by != "site" && by != "partition" && by != "none") {
      refuse("--by {}: an SWF log has site (its partition), queue, user and group", io::quoted(by));
    }
  }

  void read() {
    for (std::string_view line; lines_.next(line);) {
      line = io::trim(line);
      if (line.starts_with(';')) {
        read_comment(line.substr(1));
      } else if (!line.empty()) {
        read_job(line);
      }
    }
  }

 private:
  void read_comment(std::string_view text) {
    const std::size_t colon = std::min(text.find(':'), text.size());
    const std::string_view key = io::trim(text.substr(0, colon));
    text.remove_prefix(std::min(colon + 1, text.size()));
    const std::string_view first = take_word(text);
    if (key == "UnixStartTime") epoch_ = number(first, "UnixStartTime");
    const bool names_site = (key == "Partition" && site_field_ == kPartition) ||
                            (key == "Queue" && site_field_ == kQueue);
    const std::string_view name = take_word(text);
    if (!names_site || name.empty()) return;
    // Several clusters of one domain can share a name, and are still different sites.
    std::string& entry = names_[std::string(first)];
    const auto [owner, is_new] = owners_.try_emplace(std::string(name), first);
    entry = is_new || owner->second == first ? name : fmt::format("{} ({})", name, first);
  }

  void read_job(std::string_view line) {
    Fields fields;
    if (const std::size_t count = split(line, fields); count < kFields) {
      lines_.refuse_line(lines_.line_number(), fmt::format("the job has {}; expected {}",
                                                           io::counted(count, "field"), kFields));
    }
    if (const std::string_view status = fields[kStatus];
        status == "2" || status == "3" || status == "4") {
      collector_.drop("are parts of a job that has a line of its own");
      return;
    }
    Record record;
    record.accept = epoch_ + number(fields[kSubmit], "submit time");
    record.start = record.accept + number(fields[kWait], "wait time");
    record.runtime = number(fields[kRun], "run time");
    collector_.add(site_name(fields[site_field_]), record);
  }

  double number(std::string_view text, std::string_view what) const {
    const std::optional<double> value = io::parse_plain_number(text);
    if (!value || !std::isfinite(*value)) {
      lines_.refuse_line(lines_.line_number(),
                         fmt::format("the {} is {}; expected a number", what, io::quoted(text)));
    }
    return *value == -1 ? kUnknown : *value;
  }

  const std::string& site_name(std::string_view id) {
    const auto [entry, is_new] = names_.try_emplace(absl::string_view(id.data(), id.size()));
    if (is_new && id != "-1") entry->second = fmt::format("{} {}", kind_, id);
    return entry->second;
  }

  io::LineReader& lines_;
  Collector& collector_;
  Field site_field_ = kPartition;
  std::string kind_ = "partition";
  double epoch_ = 0;
  absl::flat_hash_map<std::string, std::string> names_;   // by id
  absl::flat_hash_map<std::string, std::string> owners_;  // the first id to take each name
};

}  // namespace

bool is_swf(std::string_view start) {
  bool has_comments = false;
  while (!start.empty()) {
    const std::size_t end = std::min(start.find_first_of("\r\n"), start.size());
    const std::string_view line = io::trim(start.substr(0, end));
    start.remove_prefix(std::min(end + 1, start.size()));
    if (line.find_first_not_of(';') == std::string_view::npos) continue;
    if (!line.starts_with(';')) {
      Fields fields;
      const std::size_t count = std::min<std::size_t>(split(line, fields), 5);
      return count > kRun &&
             std::all_of(fields.begin(), fields.begin() + count, io::parse_plain_number);
    }
    has_comments = true;
  }
  return has_comments;
}

void read_swf(io::LineReader lines, const JobLogOptions& options, Collector& collector) {
  SwfReader(lines, options.by, collector).read();
}

}  // namespace sonde::jobs
