#pragma once

// What --report writes. Each holds the command's JSON and what else web/report/ needs to draw it.

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/output.hpp"
#include "sonde/complete.hpp"
#include "sonde/jobs.hpp"
#include "sonde/replay.hpp"
#include "sonde/segmentation.hpp"

namespace sonde::report {

/// Keeps rounds of a replay as pictures. Past a limit on size it keeps evenly spaced ones.
class ReplayFilm {
 public:
  struct Frame {
    double time;
    std::string cells;  ///< packed marks, plus 8 where the pair truly failed
    std::vector<std::uint32_t> rows;
    std::vector<std::uint32_t> columns;
  };

  ReplayFilm(const Trace& trace, std::size_t warmup, std::size_t runs);

  /// Takes each scored round of one run, and then those of the next.
  void add(const ReplayedRound& round);
  const std::vector<std::vector<Frame>>& runs() const { return runs_; }

 private:
  const Trace& trace_;
  std::size_t rounds_;
  std::size_t stride_;
  std::size_t seen_ = 0;
  std::vector<std::vector<Frame>> runs_;
};

/// A report on its way to a file. It opens the file at once, so that a bad path costs no work.
class HtmlReport {
 public:
  /// With an empty path none is wanted. `inputs` name the report; it may overwrite neither them nor
  /// `other_files`.
  HtmlReport(const std::string& path, const std::vector<std::string>& inputs,
             const std::vector<std::string>& other_files = {});

  explicit operator bool() const { return out_ != nullptr; }

  void replay(const Trace& trace, std::span<const ReplaySummary> runs,
              std::span<const std::string> notes, const ReplayFilm& film) const;
  void completion(Completion& completion, double time) const;
  void experiment(std::string_view json) const { write("experiment", json, "{}"); }
  void regimes(std::span<const Series> series, std::span<const Segmentation> results,
               const SegmentOptions& options) const;
  void workload(const JobLog& log, std::span<const SiteRegimes> sites,
                const WorkloadOptions& options) const;
  void forecasts(std::string_view json, std::span<const Series> series) const;

 private:
  void write(std::string_view kind, std::string_view result, std::string_view extra) const;

  std::unique_ptr<io::Output> out_;
  std::vector<std::string> names_;
};

}  // namespace sonde::report
