#pragma once

// The values in sacct's fields: durations and array tasks.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace sonde::jobs {

/// Slurm's own limit on an array.
constexpr std::uint32_t kMaxArrayTasks = 4'000'001;

/// Seconds from "[D-][HH:]MM:SS" or a bare count; kUnknown from anything else.
double parse_elapsed(std::string_view text);

/// The tasks of "9-11,13", "0-20:5" or "1-8%2". Nothing if the list is cut short or too long.
std::optional<std::vector<std::uint32_t>> parse_array_tasks(std::string_view list);

}  // namespace sonde::jobs
