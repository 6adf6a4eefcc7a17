#include "report/mesh_tables.hpp"

#include <cmath>

#include "io/text.hpp"
#include "io/times.hpp"

namespace sonde::report {
namespace {

std::vector<std::string> name_cells(const std::vector<Endpoint>& endpoints) {
  std::vector<std::string> cells;
  cells.reserve(endpoints.size());
  for (const Endpoint& endpoint : endpoints) cells.push_back(io::csv_cell(endpoint.name) + ',');
  return cells;
}

}  // namespace

const char* verdict(float belief) {
  if (std::isnan(belief)) return "unknown";
  return belief > 0.5F ? "fail" : "ok";
}

PairColumns::PairColumns(io::Output& out, const Endpoints& endpoints)
    : out_(out), sources_(name_cells(endpoints.sources)), targets_(name_cells(endpoints.targets)) {}

void PairColumns::set_time(double time) { time_ = io::format_time(time) + ','; }

void PairColumns::write(Pair pair) {
  out_.write(time_);
  out_.write(sources_[pair.source]);
  out_.write(targets_[pair.target]);
}

EstimateWriter::EstimateWriter(io::Output& out, const Endpoints& endpoints)
    : out_(out), columns_(out, endpoints) {
  out.write("time,source,target,probed,probability,verdict\n");
}

void EstimateWriter::begin_round(double time, bool has_probabilities) {
  columns_.set_time(time);
  has_probabilities_ = has_probabilities;
}

void EstimateWriter::write(const Estimate& estimate) {
  columns_.write(estimate.pair);
  out_.write(estimate.probed ? "1," : "0,");
  if (has_probabilities_ && !std::isnan(estimate.belief)) {
    // Six decimals, rounded up so that the figure is above 0.5 exactly when the verdict is "fail".
    const auto millionths = static_cast<int>(std::ceil(1e6 * estimate.belief));
    if (millionths % 1'000'000 == 0) {
      out_.write(millionths == 0 ? "0" : "1");
    } else {
      out_.write("0.");
      out_.write(fmt::format_int(1'000'000 + millionths).c_str() + 1);
    }
  }
  out_.write(",");
  out_.write(verdict(estimate.belief));
  out_.write("\n");
}

TraceWriter::TraceWriter(io::Output& out, const Endpoints& endpoints)
    : out_(out), columns_(out, endpoints) {
  out.write("time,source,target,status,value\n");
}

void TraceWriter::write(const Result& result) {
  columns_.write(result.pair);
  out_.write(result.failed ? "fail," : "ok,");
  if (!std::isnan(result.value)) out_.print("{}", result.value);
  out_.write("\n");
}

void write_pairs(io::Output& out, const Endpoints& endpoints, std::span<const Pair> pairs) {
  out.write("source,target\n");
  for (const Pair pair : pairs) {
    out.print("{},{}\n", io::csv_cell(endpoints.sources[pair.source].name),
              io::csv_cell(endpoints.targets[pair.target].name));
  }
}

void write_sites(io::Output& out, const Endpoints& endpoints) {
  out.write("name,site\n");
  for (const auto* side : {&endpoints.sources, &endpoints.targets}) {
    for (const Endpoint& endpoint : *side) {
      out.print("{},{}\n", io::csv_cell(endpoint.name), io::csv_cell(endpoint.labels.at("site")));
    }
  }
}

}  // namespace sonde::report
