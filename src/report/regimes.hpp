#pragma once

#include <span>
#include <string>

#include "sonde/jobs.hpp"
#include "sonde/segmentation.hpp"

namespace sonde::report {

/// What the numbers of a segmented series mean, so that changes can be put in the user's units.
struct Units {
  Transform transform = Transform::kNone;
  bool is_work = false;  ///< seconds of running time, best shown in days
};

/// A number to three or four figures, as "0.0123", "45.6" or "7.89e+09".
std::string short_number(double value);

/// A break in a few words: "level 10 → 20 (+10); variability 1 → 3 (×3)".
std::string change_in_words(std::span<const Difference> differences, const Units& units = {});

std::string break_in_words(const Segmentation& result, std::size_t number, const Units& units);

std::string regimes_text(std::span<const Series> series, std::span<const Segmentation> results,
                         const SegmentOptions& options);
std::string regimes_json(std::span<const Series> series, std::span<const Segmentation> results,
                         const SegmentOptions& options);

std::string workload_text(const JobLog& log, std::span<const SiteRegimes> sites,
                          const WorkloadOptions& options);
std::string workload_json(const JobLog& log, std::span<const SiteRegimes> sites,
                          const WorkloadOptions& options);

}  // namespace sonde::report
