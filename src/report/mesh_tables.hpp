#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/output.hpp"
#include "sonde/complete.hpp"
#include "sonde/pairs.hpp"

// The CSV tables of the mesh commands, written as they are made.

namespace sonde::report {

/// "ok", "fail" or "unknown".
const char* verdict(float belief);

/// Starts rows with "time,source,target,".
class PairColumns {
 public:
  PairColumns(io::Output& out, const Endpoints& endpoints);

  void set_time(double time);
  void write(Pair pair);

 private:
  io::Output& out_;
  std::vector<std::string> sources_;
  std::vector<std::string> targets_;
  std::string time_;
};

/// time,source,target,probed,probability,verdict
class EstimateWriter {
 public:
  EstimateWriter(io::Output& out, const Endpoints& endpoints);

  void begin_round(double time, bool has_probabilities);
  void write(const Estimate& estimate);

 private:
  io::Output& out_;
  PairColumns columns_;
  bool has_probabilities_ = false;
};

/// time,source,target,status,value
class TraceWriter {
 public:
  TraceWriter(io::Output& out, const Endpoints& endpoints);

  void begin_round(double time) { columns_.set_time(time); }
  void write(const Result& result);

 private:
  io::Output& out_;
  PairColumns columns_;
};

/// source,target
void write_pairs(io::Output& out, const Endpoints& endpoints, std::span<const Pair> pairs);

/// name,site
void write_sites(io::Output& out, const Endpoints& endpoints);

}  // namespace sonde::report
