// The part of TableReader that reads JSON Lines, whose keys are the columns.

#include <fmt/core.h>

#include <algorithm>

#include "io/table.hpp"
#include "io/text.hpp"

namespace sonde::io {

void TableReader::split_json(std::string_view line, std::size_t number) {
  const std::string_view problem = json_->parser.split(line, json_->fields);
  if (!problem.empty()) refuse_line(number, problem);
}

void TableReader::find_json_keys(const std::vector<ColumnSpec>& columns) {
  json_ = std::make_unique<Json>();
  json_->takes_every_key = columns.empty();
  // A key may be rare, such as a latency that failures lack. A stream cannot wait for more lines.
  if (!columns.empty()) read_ahead(10'000);
  std::erase_if(ahead_, [](const Line& line) { return trim(line.text).empty(); });
  for (const Line& line : ahead_) {
    split_json(line.text, line.number);
    for (const JsonLineParser::Field& field : json_->fields) json_->keys.number(field.key);
    if (json_->keys.names().size() > kMaxColumns) break;
  }
  adopt_header(json_->keys.names(), 0);
  for (const ColumnSpec& column : columns) {
    const Aliases names = column.names();
    if (!column.required || find_column(header_, names)) continue;
    refuse_line(line_number_,
                fmt::format("expected a key {}{}{}", quoted(names[0]),
                            column.flag.empty() ? "" : "; name it with ", column.flag));
  }
}

bool TableReader::next_json() {
  std::string_view line;
  do {
    if (!next_line(line)) return false;
  } while (trim(line).empty());
  line_number_ = current_.number;
  split_json(line, line_number_);
  cells_.assign(header_.size(), {});
  for (std::size_t next = 0; const auto& [key, text] : json_->fields) {
    const bool is_in_order = next < header_.size() && header_[next] == key;
    const std::size_t column = is_in_order ? next : json_->keys.number(key);
    next = column + 1;
    if (column < cells_.size()) {
      cells_[column] = trim(text);
    } else if (json_->takes_every_key || column >= kMaxColumns) {
      refuse_line(line_number_, fmt::format("the key {} is not in the first lines; give it there, "
                                            "as null if need be",
                                            quoted(key)));
    }
  }
  return true;
}

std::vector<std::vector<std::string>> TableReader::json_sample() const {
  std::vector<std::vector<std::string>> rows;
  JsonLineParser parser;  // of its own, since the current row's cells live in the other
  std::vector<JsonLineParser::Field> fields;
  for (const Line& line : ahead_) {
    parser.split(line.text, fields);
    std::vector<std::string>& row = rows.emplace_back(header_.size());
    for (const auto& [key, text] : fields) row[json_->keys.number(key)] = trim(text);
  }
  return rows;
}

}  // namespace sonde::io
