#pragma once

#include <span>
#include <string>

#include "sonde/jobs.hpp"
#include "sonde/segmentation.hpp"
#include "sonde/watch.hpp"

namespace sonde::report {

/// What the numbers of a segmented series mean, so that changes can be put in the user's units.
struct Units {
  Transform transform = Transform::kNone;
  bool is_work = false;  ///< seconds of running time, best shown in days
};

/// A number to three or four figures, as "0.0123", "45.6" or "7,890"; or to more, if
/// it takes more to show a difference of `gap`.
std::string short_number(double value, double gap = 0);

/// A line for each note.
std::string notes_text(std::span<const std::string> notes);

/// A break in a few words: "level 10 → 20 (+10); variability 1 → 3 (×3)".
std::string change_in_words(std::span<const Difference> differences, const Units& units = {});

std::string break_in_words(const Segmentation& result, std::size_t number, const Units& units);

std::string regimes_text(std::span<const Series> series, std::span<const Segmentation> results,
                         const SegmentOptions& options);
std::string regimes_json(std::span<const Series> series, std::span<const Segmentation> results,
                         const SegmentOptions& options);

/// One line of `sonde watch`.
std::string change_json(const std::string& series, const Change& change);

std::string workload_text(const JobLog& log, std::span<const SiteRegimes> sites,
                          const WorkloadOptions& options);
std::string workload_json(const JobLog& log, std::span<const SiteRegimes> sites,
                          const WorkloadOptions& options);

}  // namespace sonde::report
