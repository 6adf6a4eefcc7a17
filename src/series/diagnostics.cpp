#include "series/diagnostics.hpp"

#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

#include "series/kernels.hpp"
#include "series/statistics.hpp"

namespace sonde::series {
namespace {

TestResult chi_squared(double statistic, std::size_t freedom) {
  using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  return {statistic,
          boost::math::gamma_q(static_cast<double>(freedom) / 2, statistic / 2, InDoubles())};
}

/// MacKinnon's (1994) approximation, for a regression with a constant and a trend.
double unit_root_p_value(double z) {
  if (z < -16.18) return 0;
  if (z > 0.7) return 1;
  const double score = z <= -2.89 ? 3.2512 + z * (1.6047 + z * 0.049588)
                                  : 2.5261 + z * (0.61654 + z * (-0.37956 - z * 0.060285));
  return std::erfc(-score / std::numbers::sqrt2) / 2;
}

}  // namespace

std::vector<double> autocorrelations(std::vector<double> values, std::size_t lags) {
  remove_mean(values);
  std::vector<double> products = lagged_products(values, lags);
  const double total = products[0];
  if (total <= 0) return {};
  for (double& product : products) product /= total;
  return products;
}

std::optional<TestResult> ljung_box(std::span<const double> residuals, std::size_t lags,
                                    std::size_t fitted) {
  if (lags <= fitted || lags >= residuals.size()) return std::nullopt;
  const std::vector<double> r = autocorrelations({residuals.begin(), residuals.end()}, lags);
  if (r.empty()) return std::nullopt;
  const auto n = static_cast<double>(residuals.size());
  double sum = 0;
  for (std::size_t lag = 1; lag <= lags; ++lag) {
    sum += r[lag] * r[lag] / (n - static_cast<double>(lag));
  }
  return chi_squared(n * (n + 2) * sum, lags - fitted);
}

std::optional<TestResult> dufour_roy(std::span<const double> residuals, std::size_t lags,
                                     std::size_t fitted) {
  // The formula for the variance holds only up to half the length.
  if (lags <= fitted || 2 * lags > residuals.size()) return std::nullopt;
  const std::vector<double> r = autocorrelations(ranks(residuals), lags);
  if (r.empty()) return std::nullopt;
  const auto n = static_cast<double>(residuals.size());
  double sum = 0;
  for (std::size_t lag = 1; lag <= lags; ++lag) {
    const auto k = static_cast<double>(lag);
    const double expected = -(n - k) / (n * (n - 1));
    const double spread =
        ((((5 * n - (5 * k + 9)) * n + 9 * (k - 2)) * n + 2 * k * (5 * k + 8)) * n + 16 * k * k) /
        (5 * (n - 1) * (n - 1) * n * n * (n + 1));
    sum += (r[lag] - expected) * (r[lag] - expected) / spread;
  }
  return chi_squared(sum, lags - fitted);
}

std::optional<TestResult> phillips_perron(std::span<const double> values) {
  if (values.size() < 6) return std::nullopt;
  // Taking the line out of both sides leaves a regression on the last value alone.
  std::vector<double> last(values.begin(), values.end() - 1);
  std::vector<double> errors(values.begin() + 1, values.end());
  const double negligible = 1e-20 * dot(values, values);
  for (std::vector<double>* side : {&last, &errors}) {
    remove_mean(*side);
    remove_slope(*side);
  }
  const double spread = dot(last, last);
  if (spread <= negligible) return std::nullopt;
  const double root = dot(last, errors) / spread;
  for (std::size_t t = 0; t < errors.size(); ++t) errors[t] -= root * last[t];

  const auto n = static_cast<double>(errors.size());
  const auto lags = static_cast<std::size_t>(4 * std::pow(n / 100, 0.25));
  const std::vector<double> products = lagged_products(errors, lags);
  if (products[0] <= negligible) return std::nullopt;
  const double short_run = products[0] / n;
  double long_run = short_run;
  for (std::size_t lag = 1; lag <= lags; ++lag) {
    long_run +=
        2 * (1 - static_cast<double>(lag) / static_cast<double>(lags + 1)) * products[lag] / n;
  }
  const double t_ratio = (root - 1) / std::sqrt(products[0] / (n - 3) / spread);
  const double z =
      std::sqrt(short_run / long_run) * t_ratio -
      n * (long_run - short_run) / (2 * std::sqrt(long_run * spread * (1 - 1 / (n * n))));
  return TestResult{z, unit_root_p_value(z)};
}

}  // namespace sonde::series
