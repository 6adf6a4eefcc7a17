#include <absl/strings/ascii.h>

#include <unordered_map>

#include "base/errors.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"
#include "mesh/layout.hpp"
#include "mesh/trace/names.hpp"
#include "sonde/trace.hpp"

namespace sonde {
namespace {

using Labels = std::map<std::string, std::string>;

io::NameIndex index_of_names(const std::vector<Endpoint>& endpoints) {
  io::NameIndex names;
  for (const Endpoint& endpoint : endpoints) names.number(endpoint.name);
  return names;
}

void add_new_names(const io::NameIndex& names, std::vector<Endpoint>& endpoints) {
  while (endpoints.size() < names.names().size()) {
    endpoints.push_back({names.names()[endpoints.size()]});
  }
}

std::unordered_map<std::string, Labels> read_label_rows(io::TableReader& table) {
  const std::size_t name_at =
      io::find_column(table.header(), {"name", "endpoint", "host", "hostname", "node"}).value_or(0);
  std::unordered_map<std::string, Labels> rows;
  while (table.next()) {
    if (table[name_at].empty()) table.refuse_cell(name_at, "a name");
    Labels& labels = rows[std::string(io::name_in_cell(table[name_at]))];
    for (std::size_t column = 0; column < table.header().size(); ++column) {
      if (column == name_at || table[column].empty()) continue;
      std::string key(table.header()[column]);
      absl::AsciiStrToLower(&key);
      const std::string_view label = io::name_in_cell(table[column]);
      const std::string& kept = labels.try_emplace(key, label).first->second;
      if (kept != label) {
        table.refuse_cell(column, fmt::format("{}, as this name has above", io::quoted(kept)));
      }
    }
  }
  return rows;
}

}  // namespace

PairSet read_pairs(const std::string& path, Endpoints& endpoints) {
  io::TableReader table(path, {mesh::source_column(), mesh::target_column()});
  io::NameIndex sources = index_of_names(endpoints.sources);
  io::NameIndex targets = index_of_names(endpoints.targets);
  std::vector<Pair> pairs;
  while (table.next()) {
    pairs.push_back({mesh::read_name(table, *table.position(0), sources),
                     mesh::read_name(table, *table.position(1), targets)});
  }
  if (pairs.empty()) table.refuse_line(table.line_number(), "there are no pairs");
  add_new_names(sources, endpoints.sources);
  add_new_names(targets, endpoints.targets);
  return mesh::to_set(std::move(pairs));
}

std::size_t read_labels(const std::string& path, Endpoints& endpoints) {
  io::TableReader table(path);
  if (table.header().size() < 2) {
    table.refuse_line(1, "expected a header such as name,site and a row for each endpoint");
  }
  const auto rows = read_label_rows(table);
  const std::string first_name(table.header().front());
  std::size_t unlabelled = 0;
  for (auto* side : {&endpoints.sources, &endpoints.targets}) {
    for (Endpoint& endpoint : *side) {
      const auto row = rows.find(endpoint.name);
      if (row != rows.end()) {
        endpoint.labels = row->second;
      } else if (endpoint.name == first_name) {
        table.refuse_line(1, "the first row is an endpoint; expected a header such as name,site");
      } else {
        ++unlabelled;
      }
    }
  }
  if (unlabelled == endpoints.sources.size() + endpoints.targets.size()) {
    refuse("{}: none of its names is in the trace, whose first source is {}", table.name(),
           io::quoted(endpoints.sources.front().name));
  }
  return unlabelled;
}

}  // namespace sonde
