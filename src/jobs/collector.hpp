#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/names.hpp"
#include "sonde/jobs.hpp"

namespace sonde::jobs {

constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

/// A job as a log gives it. Any of the times may be unknown.
struct Record {
  double accept = kUnknown;
  double start = kUnknown;
  double end = kUnknown;
  double runtime = kUnknown;   ///< only for a log that gives it apart from the start and the end
  std::uint64_t identity = 0;  ///< tells this run of a job from all others; 0 if the log cannot
};

/// Takes the records of every reader, and applies the rules that all formats share.
class Collector {
 public:
  Collector(const JobLogOptions& options, std::size_t files)
      : options_(options), has_several_files_(files > 1) {}

  void begin_file(const std::string& name) {
    file_ = name;
    ++file_number_;
  }

  /// `site` is empty if the log names none.
  void add(std::string_view site, const Record& record);

  /// As `add`, for a scheduler's own record, in which a missing start or end is no fault: the job
  /// never started, or had not ended.
  void add_attempt(std::string_view site, const Record& record);

  /// Counts a line that is not a job.
  void skip(std::string_view reason);

  void note(std::string text) { log_.notes.push_back(std::move(text)); }

  /// Counts a record that is dropped for a reason of the format's own.
  void drop(std::string_view reason, double runtime = kUnknown);

  /// Settles what depends on the file as a whole.
  void end_file();

  JobLog finish();

 private:
  /// A job that lacks its accept or its start time, which is no fault if the whole file does.
  struct Held {
    std::uint32_t site;
    double begin;
    double runtime;
  };

  /// How often jobs with one site and the same times have come.
  struct Lookalikes {
    std::uint32_t kept = 0;
    std::uint32_t file = 0;  // the last that had any
    std::uint32_t in_file = 0;
  };

  struct Attempt {
    std::string site;
    Record record;
  };

  void settle_attempts();
  bool is_repeat(std::string_view site, const Record& record);
  std::uint32_t site_number(std::string_view site);
  void keep(std::uint32_t site, const Job& job);

  const JobLogOptions& options_;
  bool has_several_files_;
  std::uint32_t file_number_ = 0;
  absl::flat_hash_set<std::uint64_t> ended_;  // by identity
  std::vector<std::uint64_t> unended_;
  std::array<Attempt, 16> attempts_;  // wait while their places in ended_ come from memory
  std::size_t waiting_ = 0;
  absl::flat_hash_map<std::uint64_t, Lookalikes> lookalikes_;
  std::string file_;
  bool file_has_waits_ = false;
  std::vector<Held> held_;
  io::NameIndex names_;
  JobLog log_;
};

}  // namespace sonde::jobs
