#pragma once

// A new format is a file with these two functions, and a row of the table in formats.cpp.

#include <string_view>

#include "io/lines.hpp"
#include "jobs/collector.hpp"

namespace sonde::jobs {

/// `start` is the first 64 KiB or so of the file; its last line may be cut short.
bool is_swf(std::string_view start);
void read_swf(io::LineReader lines, const JobLogOptions& options, Collector& collector);

bool is_sacct(std::string_view start);
void read_sacct(io::LineReader lines, const JobLogOptions& options, Collector& collector);

bool is_pbs(std::string_view start);
void read_pbs(io::LineReader lines, const JobLogOptions& options, Collector& collector);

bool is_grid_engine(std::string_view start);
void read_grid_engine(io::LineReader lines, const JobLogOptions& options, Collector& collector);

bool is_htcondor(std::string_view start);
void read_htcondor(io::LineReader lines, const JobLogOptions& options, Collector& collector);

void read_job_table(io::LineReader lines, const JobLogOptions& options, Collector& collector);

}  // namespace sonde::jobs
