#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace sonde::series {

/// A test's statistic and its p-value.
struct TestResult {
  double statistic = 0;
  double p_value = 0;
};

/// At lags 0 .. `lags`; empty for constant values.
std::vector<double> autocorrelations(std::vector<double> values, std::size_t lags);

/// Whether residuals are uncorrelated at lags 1 .. `lags`, after `fitted` coefficients were
/// estimated. Empty if they are constant, or too few.
std::optional<TestResult> ljung_box(std::span<const double> residuals, std::size_t lags,
                                    std::size_t fitted);

/// The same on ranks, with their exact moments (Dufour and Roy 1986), which heavy tails do not
/// upset.
std::optional<TestResult> dufour_roy(std::span<const double> residuals, std::size_t lags,
                                     std::size_t fitted);

/// Whether the values have a unit root, against stationarity about a line.
std::optional<TestResult> phillips_perron(std::span<const double> values);

}  // namespace sonde::series
