#include "jobs/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/errors.hpp"
#include "io/text.hpp"

namespace sonde {
namespace {

struct Format {
  std::string_view name;
  bool (*recognises)(std::string_view start);
  void (*read)(io::LineReader lines, const JobLogOptions& options, jobs::Collector& collector);
};

/// The first that recognises a file reads it. A table comes last, and says what it lacks.
constexpr std::array kFormats = {
    Format{"swf", jobs::is_swf, jobs::read_swf},
    Format{"pbs", jobs::is_pbs, jobs::read_pbs},
    Format{"gridengine", jobs::is_grid_engine, jobs::read_grid_engine},
    Format{"htcondor", jobs::is_htcondor, jobs::read_htcondor},
    Format{"sacct", jobs::is_sacct, jobs::read_sacct},
    Format{"table", [](std::string_view) { return true; }, jobs::read_job_table},
};

const Format& format_of(io::LineReader& lines, const std::string& given) {
  const std::string_view start = lines.peek();
  const auto* const format = std::ranges::find_if(kFormats, [&](const Format& candidate) {
    return given.empty() ? candidate.recognises(start) : candidate.name == given;
  });
  if (format == kFormats.end()) {
    refuse("unknown format {}; expected one of {}", io::quoted(given),
           fmt::join(job_formats(), ", "));
  }
  return *format;
}

}  // namespace

std::vector<std::string> job_formats() {
  std::vector<std::string> names(kFormats.size());
  std::ranges::transform(kFormats, names.begin(), &Format::name);
  return names;
}

JobLog read_jobs(std::span<const std::string> paths, const JobLogOptions& options) {
  jobs::Collector collector(options, paths.size());
  const std::string given =
      options.format.empty() && !options.columns.empty() ? "sacct" : options.format;
  for (const std::string& path : paths) {
    io::LineReader lines(path);
    const Format& format = format_of(lines, given);
    collector.begin_file(lines.name());
    format.read(std::move(lines), options, collector);
    collector.end_file();
  }
  return collector.finish();
}

}  // namespace sonde
