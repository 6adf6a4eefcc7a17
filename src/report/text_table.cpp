#include "report/text_table.hpp"

#include <algorithm>
#include <utility>

#include "io/text.hpp"

namespace sonde::report {
namespace {

std::size_t characters(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

TextTable::TextTable(std::vector<Column> columns) : columns_(std::move(columns)) {
  std::vector<std::string> titles(columns_.size());
  std::ranges::transform(columns_, titles.begin(), &Column::title);
  add_row(std::move(titles));
}

void TextTable::add_row(std::vector<std::string> cells) {
  cells.resize(columns_.size());
  for (std::string& cell : cells) cell = io::printable(cell);
  rows_.push_back(std::move(cells));
}

std::string TextTable::render() const {
  std::vector<std::size_t> widths(columns_.size());
  for (const auto& row : rows_) {
    for (std::size_t at = 0; at < row.size(); ++at) {
      widths[at] = std::max(widths[at], characters(row[at]));
    }
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t at = 0; at < row.size(); ++at) {
      const std::string padding(widths[at] - characters(row[at]), ' ');
      line += columns_[at].align == Align::kLeft ? row[at] + padding : padding + row[at];
      line += "  ";
    }
    text += line.erase(line.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace sonde::report
