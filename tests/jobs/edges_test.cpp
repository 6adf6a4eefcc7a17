#include <gmock/gmock.h>

#include "base/random.hpp"
#include "sonde/jobs.hpp"

namespace sonde {
namespace {

constexpr double kDay = 86400;
constexpr double kLength = 120 * kDay;

/// What a log of 120 days holds of a site whose jobs run for about two days, if it lists the jobs
/// that `moment` puts within it. Jobs come `growth` times as often in its second half.
SiteRegimes regimes_of_log(std::uint64_t seed, double Job::* moment, double growth = 1) {
  Random random(seed);
  JobLog log{{{"site", {}}}};
  for (double time = -kLength; time < kLength;) {
    time += random.exponential() * kDay / (time > kLength / 2 ? 200 * growth : 200);
    const double start = time + kDay * random.exponential();
    const Job job{time, start, start + 2 * kDay * random.exponential()};
    if (job.*moment < 0 || job.*moment >= kLength) continue;
    log.sites[0].jobs.push_back(job);
    log.last_accept = time;
  }
  return find_site_regimes(log).front();
}

TEST(LogEdges, MakeNoRegime) {
  for (const auto moment : {&Job::end, &Job::accept}) {
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
      const SiteRegimes site = regimes_of_log(seed, moment);
      ASSERT_EQ(site.segmentation.segments.size(), 1U) << "seed " << seed;
      EXPECT_EQ(site.segmentation.segments[0].start, 0U);
      EXPECT_EQ(site.segmentation.segments[0].end, site.series.values.size());
      EXPECT_NEAR(site.series.times.at(site.provisional) / kDay, 100, 10);
    }
  }
}

TEST(LogEdges, AreNotedWhereTheyWereLeftOut) {
  EXPECT_THAT(regimes_of_log(0, &Job::end).segmentation.notes,
              testing::Contains(testing::HasSubstr("not fitted from")));
}

TEST(LogEdges, DoNotHideOrMoveAChangeBetweenThem) {
  const SiteRegimes site = regimes_of_log(1, &Job::end, 4);
  ASSERT_FALSE(site.segmentation.breaks.empty());
  EXPECT_NEAR(site.series.times[site.segmentation.breaks[0].index] / kDay, 60, 1);
  EXPECT_EQ(site.segmentation.segments[1].start, site.segmentation.breaks[0].index);
}

}  // namespace
}  // namespace sonde
