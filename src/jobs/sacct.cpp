// The output of Slurm's `sacct --parsable2`. Nothing in it is escaped, so a job's name or command
// line may hold the delimiter or a line break. The times show where the columns really are.

#include <absl/strings/ascii.h>

#include <array>
#include <cmath>
#include <optional>
#include <string>

#include "base/errors.hpp"
#include "io/table.hpp"
#include "jobs/fields.hpp"
#include "jobs/formats.hpp"
#include "jobs/local_times.hpp"
#include "jobs/sacct_values.hpp"

namespace sonde::jobs {
namespace {

using Fields = std::vector<std::string_view>;
using Column = std::optional<std::size_t>;

constexpr std::string_view kCommand =
    "TZ=UTC sacct -a -X -D -P -S START -o JobID,Cluster,Partition,Submit,Start,End,Elapsed,State";

bool is_name_letter(char c) { return absl::ascii_isalnum(c) || c == '_'; }

/// What follows the first name of a header.
std::string_view delimiter_of(std::string_view header) {
  header = io::trim(header);
  const auto* const begin = std::ranges::find_if_not(header, is_name_letter);
  return io::trim({begin, std::find_if(begin, header.end(), is_name_letter)});
}

bool is_header(std::string_view line) {
  // With any other delimiter it is a plain table, whose cells may be quoted.
  const std::string_view delimiter = delimiter_of(line);
  if (delimiter.find('|') == std::string_view::npos ||
      delimiter.find('"') != std::string_view::npos)
    return false;
  Fields names;
  split_fields(line, delimiter, names);
  return io::find_column(names, {"JobID", "JobIDRaw"}).has_value();
}

bool is_ruler(std::string_view line) {
  return line.starts_with("---") && line.find_first_not_of("- ") == std::string_view::npos;
}

class SacctReader {
 public:
  SacctReader(io::LineReader& lines, const JobLogOptions& options, Collector& collector)
      : lines_(lines),
        options_(options),
        collector_(collector),
        zone_(io::load_zone(options.spelling.timezone)) {}

  void read() {
    if (!options_.columns.empty()) {
      adopt_header(options_.columns, ",");
      delimiter_.assign(1, '|');
    }
    for (std::string_view line; lines_.next(line);) {
      if (fragment_lines_ == 0 && line.find_first_not_of("| \t") == std::string_view::npos)
        continue;
      if (width_ > 0 && read_record(line)) {
        abandon_fragment();
      } else if (is_header(line)) {
        abandon_fragment();
        adopt_header(line, delimiter_of(line));
      } else if (width_ > 0) {
        add_fragment(line);
      } else if (line.find('|') != std::string_view::npos || is_ruler(line)) {
        fail(fmt::format("expected sacct's header. Name the columns with --columns, or run: {}",
                         kCommand));
      }
    }
    abandon_fragment();
    if (clock_changes_ > 0) {
      collector_.note(
          fmt::format("in {}, the clock changed during {}; give the times' zone with --timezone",
                      lines_.name(), io::counted(clock_changes_, "job")));
    }
  }

 private:
  enum Time { kSubmit, kStart, kEnd, kEligible, kTimes };

  [[noreturn]] void fail(std::string_view problem) const {
    lines_.refuse_line(std::max<std::size_t>(1, lines_.line_number()), problem);
  }

  void adopt_header(std::string_view line, std::string_view delimiter) {
    Fields names;
    split_fields(line, delimiter, names);
    const auto find = [&](const io::Aliases& aliases) { return io::find_column(names, aliases); };
    delimiter_ = delimiter;
    width_ = names.size();
    id_ = find({"JobID", "JobIDRaw"});
    cluster_ = find({"Cluster"});
    elapsed_ = find({"ElapsedRaw", "Elapsed"});
    state_ = find({"State"});
    time_columns_ = {find({"Submit"}), find({"Start"}), find({"End"}), find({"Eligible"})};
    if (!id_ || !time_columns_[kStart] || !(time_columns_[kEnd] || (elapsed_ && state_))) {
      fail(fmt::format("expected the columns JobID, Start and End; run: {}", kCommand));
    }
    site_ = cluster_;
    if (options_.by != "site" && options_.by != "none") {
      site_ = find({options_.by == "queue" ? "Partition" : options_.by});
      if (!site_) fail(fmt::format("there is no column {} for --by", io::quoted(options_.by)));
    }
    free_texts_.clear();
    for (const char* name : {"JobName", "SubmitLine", "Comment", "AdminComment", "SystemComment",
                             "Constraints", "WorkDir", "Extra", "StdIn", "StdOut", "StdErr"}) {
      if (const Column column = find({name})) free_texts_.push_back(*column);
    }
    std::ranges::sort(free_texts_, std::greater());
  }

  /// Delimiters in the column `spilt_` push the later columns along.
  std::string_view field(Column column) const {
    if (!column) return {};
    return io::trim(fields_[*column + (*column > spilt_ ? fields_.size() - width_ : 0)]);
  }

  /// False if the text is neither a time nor a word for none.
  bool parse_time(std::string_view text, double& time) const {
    time = kUnknown;
    if (text.empty() || !absl::ascii_isdigit(text[0])) return io::is_missing(text);
    const io::DateReadings date = io::parse_date(text, zone_);
    if (date.day_first && date.day_first == date.month_first) {
      time = *date.day_first;
      return true;
    }
    time = io::parse_plain_number(text).value_or(0);  // SLURM_TIME_FORMAT=%s
    return time >= 1e8 && time < 1e11;
  }

  /// Returns the first column that holds no time, if there is one.
  Column parse_times() {
    // The eligible time is only evidence of where the columns are.
    for (std::size_t time = 0; time < (fields_.size() > width_ ? kTimes : kEligible); ++time) {
      if (!parse_time(field(time_columns_[time]), times_[time])) return time_columns_[time];
    }
    return std::nullopt;
  }

  /// False if the text is not one whole record.
  bool read_record(std::string_view text) {
    split_fields(text, delimiter_, fields_);
    if (fields_.size() < width_) return false;
    const auto fits = [&](std::size_t spilt) {
      spilt_ = spilt;
      const std::string_view id = field(id_);
      return !id.empty() && absl::ascii_isdigit(id[0]) && !parse_times();
    };
    if (!(fields_.size() == width_ ? fits(width_) : std::ranges::any_of(free_texts_, fits)))
      return false;
    const std::string_view id = field(id_);
    const auto* const mark = std::ranges::find_if(id, [](char c) { return c == '.' || c == '['; });
    if (mark != id.end() && *mark == '.') {
      collector_.skip("are steps of a job");
    } else {
      add_job();
    }
    return true;
  }

  void add_fragment(std::string_view line) {
    if (fragment_lines_ == 0 && fields_.size() >= width_) refuse_record();
    fragment_delimiters_ += fields_.size() - 1;
    ++fragment_lines_;
    fragment_.append(line).push_back(' ');
    if (fragment_delimiters_ + 1 < width_ && fragment_.size() < io::kMaxLineBytes) return;
    if (read_record(fragment_)) fragment_lines_ = 0;
    abandon_fragment();
  }

  [[noreturn]] void refuse_record() {
    spilt_ = width_;
    if (fields_.size() > width_)
      fail(fmt::format("the job has {} fields; expected {}", fields_.size(), width_));
    const Column column = parse_times();
    fail(column
             ? fmt::format("field {} is {}; expected a time such as 2024-01-31T12:00:00",
                           *column + 1, io::quoted(field(column)))
             : fmt::format("field {} is {}; expected a job id", *id_ + 1, io::quoted(field(id_))));
  }

  void abandon_fragment() {
    for (; fragment_lines_ > 0; --fragment_lines_) collector_.skip("are not a whole record");
    fragment_.clear();
    fragment_delimiters_ = 0;
  }

  Record times_of_job() {
    Record record{times_[kSubmit], times_[kStart], times_[kEnd]};
    const double elapsed = parse_elapsed(field(elapsed_));
    settle_repeated_hour(record, elapsed, zone_);
    const std::string_view state = field(state_);
    if (state == "RUNNING" || state == "PENDING" || state == "SUSPENDED") {
      record.end = kUnknown;
    } else if (!time_columns_[kEnd]) {
      record.end = record.start + elapsed;
    } else if (std::abs(record.end - record.start - elapsed) == 3600) {
      ++clock_changes_;
      record.end = record.start + elapsed;
    }
    return record;
  }

  void add_job() {
    Record record = times_of_job();
    // Ids come again after a requeue, which also resets the submit time, and after a wrap-around.
    const std::string_view since = field(time_columns_[time_columns_[kSubmit] ? kSubmit : kStart]);
    const auto add = [&](std::string_view id) {
      record.identity = identity(field(cluster_), id, since);
      collector_.add_attempt(field(site_), record);
    };
    // "7_[1-3]" stands for the tasks 7_1, 7_2 and 7_3.
    const std::string_view id = field(id_);
    const std::size_t open = id.ends_with(']') ? id.find('[') : std::string_view::npos;
    const bool has_run = open != std::string_view::npos && record.end > record.start;
    const auto tasks =
        has_run ? parse_array_tasks(id.substr(open + 1, id.size() - open - 2)) : std::nullopt;
    if (!tasks) {
      add(id);
      return;
    }
    array_tasks_ += tasks->size();
    if (array_tasks_ > kMaxArrayTasks + 100 * lines_.line_number()) {
      fail(fmt::format("ranges stand for over {} array tasks; run sacct with --array",
                       io::with_commas(kMaxArrayTasks)));
    }
    for (const std::uint32_t task : *tasks) add(fmt::format("{}{}", id.substr(0, open), task));
  }

  io::LineReader& lines_;
  const JobLogOptions& options_;
  Collector& collector_;
  absl::TimeZone zone_;

  std::string delimiter_;
  std::size_t width_ = 0;  // until there is a header
  Column id_;
  Column cluster_;
  Column site_;
  Column elapsed_;
  Column state_;
  std::array<Column, kTimes> time_columns_;
  std::vector<std::size_t> free_texts_;  // columns that may hold anything, the last first

  Fields fields_;
  std::size_t spilt_ = 0;
  std::array<double, kTimes> times_{};
  std::string fragment_;  // lines that may yet make a record together
  std::size_t fragment_lines_ = 0;
  std::size_t fragment_delimiters_ = 0;
  std::size_t clock_changes_ = 0;
  std::size_t array_tasks_ = 0;
};

}  // namespace

bool is_sacct(std::string_view start) {
  std::string_view line = take_line(start);
  if (line.find("JobID") != std::string_view::npos && is_ruler(take_line(start))) return true;
  // A title or a warning may come first.
  while (!line.empty() && line.find('|') == std::string_view::npos &&
         line.find_first_of(",\t;") == std::string_view::npos) {
    line = take_line(start);
  }
  Fields fields;
  split_fields(line, "|", fields);
  return is_header(line) ||
         (fields.size() > 2 && std::ranges::any_of(fields, [](std::string_view field) {
            return field.size() == 19 && field[4] == '-' && field[10] == 'T';
          }));
}

void read_sacct(io::LineReader lines, const JobLogOptions& options, Collector& collector) {
  SacctReader(lines, options, collector).read();
}

}  // namespace sonde::jobs
