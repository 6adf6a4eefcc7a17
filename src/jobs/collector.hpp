#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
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
  double runtime = kUnknown;  ///< only for a log that gives it apart from the start and the end
};

/// Takes the records of every reader, and applies the rules that all formats share.
class Collector {
 public:
  explicit Collector(const JobLogOptions& options) : options_(options) {}

  void begin_file(const std::string& name) { file_ = name; }

  /// `site` is empty if the log names none.
  void add(std::string_view site, const Record& record);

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

  std::uint32_t site_number(std::string_view site);
  void keep(std::uint32_t site, const Job& job);

  const JobLogOptions& options_;
  std::string file_;
  bool file_has_waits_ = false;
  std::vector<Held> held_;
  io::NameIndex names_;
  JobLog log_;
};

}  // namespace sonde::jobs
