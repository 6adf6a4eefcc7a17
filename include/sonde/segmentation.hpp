#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sonde/series.hpp"

namespace sonde {

/// The highest autoregressive order.
constexpr int kMaxOrder = 20;
/// The fewest points that a segment can have.
constexpr std::size_t kMinSpan = 10;

enum class Transform { kNone, kLog, kDifference, kSmoothedDifference };
enum class Criterion { kRobust, kMdl, kNml };
enum class Model { kAr, kArma, kGarch };
enum class Search { kAuto, kExact, kFast, kGenetic };

struct SegmentOptions {
  Transform transform = Transform::kNone;
  std::size_t smoothing = 6;  ///< points in each mean of the smoothed difference
  Criterion criterion = Criterion::kRobust;
  Search search = Search::kAuto;
  Model model = Model::kAr;
  int max_order = kMaxOrder;
  bool keep_cycles = false;    ///< leave daily and weekly cycles in, as kMdl always does
  std::uint64_t seed = 0;      ///< of the genetic search
  bool test_residuals = true;  ///< fill in each segment's `tests`
};

/// P-values, each empty where the segment is too short or too even for the test.
struct SegmentTests {
  std::optional<double> ljung_box;        ///< small: the residuals are still correlated
  std::optional<double> dufour_roy;       ///< the same, by ranks
  std::optional<double> phillips_perron;  ///< small: the segment has no unit root

  std::size_t residuals = 0;                       ///< how many were tested
  std::vector<double> residual_correlations = {};  ///< at lags from 1 on, 20 at most
};

/// The variance of an innovation is omega, plus alpha times the last squared innovations, plus beta
/// times the last variances.
struct Garch {
  double omega = 0;
  std::vector<double> alpha;
  std::vector<double> beta;
};

/// One regime. Indices count points of the input; the model describes the transformed series.
struct Segment {
  std::size_t start = 0;
  std::size_t end = 0;    ///< exclusive
  double input_mean = 0;  ///< of the input as it came
  double level = 0;       ///< at the segment's middle
  double slope = 0;       ///< per transformed point; 0 unless a trend shortens the code
  double deviation = 0;   ///< standard deviation about the level and slope
  double variance = 0;    ///< of the innovations

  double correlation = 0;                    ///< between neighbouring points
  std::vector<double> coefficients = {};     ///< autoregressive; their number is the order
  std::vector<double> moving_average = {};   ///< under Model::kArma
  std::optional<Garch> garch = {};           ///< under Model::kGarch
  std::optional<double> smallest_root = {};  ///< modulus; near 1, the segment is barely stationary
  std::size_t outliers = 0;                  ///< points that the model leaves out
  SegmentTests tests = {};
};

enum class Aspect { kLevel, kTrend, kVariability, kCorrelation };

/// One thing that differs across a break.
struct Difference {
  Aspect aspect = Aspect::kLevel;
  double before = 0;
  double after = 0;
  int lag = 0;  ///< of a correlation
};

struct Break {
  std::size_t index = 0;                ///< of the new segment's first point
  double nats_saved = 0;                ///< how much longer the code would be without this break
  std::vector<Difference> differences;  ///< the clearest first; never empty
};

struct Segmentation {
  enum class Status { kSegmented, kTooShort, kNoValues };

  Status status = Status::kSegmented;
  Search search = Search::kAuto;  ///< the one that ran
  Model model = Model::kAr;
  std::size_t points = 0;    ///< after the transform
  double code_length = 0;    ///< in nats
  bool daily_cycle = false;  ///< found, and taken out before the search
  bool weekly_cycle = false;
  std::vector<Segment> segments;  ///< they tile the input; none if it has no values
  std::vector<Break> breaks;
  std::vector<std::string> notes;  ///< what was done to the series, for the user
};

/// Finds the piecewise model that codes the series in the fewest nats.
Segmentation segment(const Series& series, const SegmentOptions& options = {});

/// The same for several series, in parallel.
std::vector<Segmentation> segment_each(std::span<const Series> series,
                                       const SegmentOptions& options = {});

}  // namespace sonde
