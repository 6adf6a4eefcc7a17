#include "web/heat_map.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <new>
#include <numeric>
#include <set>
#include <tuple>

namespace sonde::web {
namespace {

/// Sorts as people count, by padding each run of digits.
std::string natural_key(const std::string& text) {
  constexpr std::ptrdiff_t kDigits = 12;
  std::string key;
  for (auto at = text.begin(); at != text.end();) {
    const auto digits = std::find_if(at, text.end(), absl::ascii_isdigit);
    const auto end = std::find_if_not(digits, text.end(), absl::ascii_isdigit);
    key.append(at, digits);
    if (end != digits) key.append(kDigits - std::min(kDigits, end - digits), '0');
    key.append(digits, end);
    at = end;
  }
  return key;
}

Positions sorted_by_label(const std::vector<Endpoint>& endpoints, const std::string& label) {
  std::vector<std::tuple<bool, std::string, std::string>> keys;
  for (const Endpoint& endpoint : endpoints) {
    const auto found = endpoint.labels.find(label);
    const bool lacks_it = found == endpoint.labels.end();
    keys.emplace_back(lacks_it, lacks_it ? "" : natural_key(found->second),
                      natural_key(endpoint.name));
  }
  Positions order(endpoints.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](auto a, auto b) { return keys[a] < keys[b]; });
  return order;
}

template <typename Visit>
void for_each_failure(const Grid& grid, Visit visit) {
  for (std::uint32_t row = 0; row < grid.height; ++row) {
    const auto marks = std::span(grid.marks).subspan(row * grid.width, grid.width);
    for (std::uint32_t column = 0; column < grid.width; ++column) {
      if (marks[column] >= kInferredFail) visit(row, column);
    }
  }
}

/// The failures of a row or a column.
struct Line {
  std::size_t failures = 0;
  std::size_t shared = 0;  // those with a partner that is not simply down
  Positions partners{};    // an even sample of those

  bool is_down(std::size_t length) const { return 4 * failures > 3 * length; }
  void add(std::uint32_t partner) {
    if (shared++ % (failures / 32 + 1) == 0) partners.push_back(partner);
  }
};

/// One sweep of the median heuristic for drawing bipartite graphs, within tiers of severity.
void follow_partners(Positions& order, const std::vector<Line>& lines, const Positions& across) {
  Positions place_of(across.size());
  for (std::uint32_t place = 0; place < across.size(); ++place) place_of[across[place]] = place;
  std::vector<std::pair<int, std::uint32_t>> keys;
  for (const Line& line : lines) {
    Positions places;
    for (const std::uint32_t partner : line.partners) places.push_back(place_of[partner]);
    std::ranges::sort(places);
    const int tier = static_cast<int>(std::bit_width(line.shared) + 1) / 2;
    if (line.is_down(across.size())) {
      keys.emplace_back(std::numeric_limits<int>::min(), 0);
    } else {
      keys.emplace_back(-tier, places.empty() ? 0 : places[places.size() / 2]);
    }
  }
  std::ranges::stable_sort(order, [&](auto a, auto b) { return keys[a] < keys[b]; });
}

}  // namespace

std::vector<std::string> grouping_labels(const Endpoints& endpoints) {
  constexpr std::size_t kMost = 30;
  std::map<std::string, std::set<std::string>> values;
  std::set<std::string> shared;
  for (const auto* side : {&endpoints.sources, &endpoints.targets}) {
    std::set<std::pair<std::string_view, std::string_view>> seen;
    for (const Endpoint& endpoint : *side) {
      for (const auto& [label, value] : endpoint.labels) {
        values[label].insert(value);
        if (!seen.emplace(label, value).second) shared.insert(label);
      }
    }
  }
  std::vector<std::string> labels(shared.begin(), shared.end());
  std::erase_if(labels, [&](const std::string& label) { return values[label].size() < 2; });
  std::ranges::stable_sort(labels, {}, [&](const auto& label) { return values[label].size(); });
  labels.resize(std::min(labels.size(), kMost));
  return labels;
}

Order order_by_label(const Endpoints& endpoints, const std::string& label) {
  return {sorted_by_label(endpoints.sources, label), sorted_by_label(endpoints.targets, label)};
}

Order order_by_failures(const Grid& grid, Order order) {
  std::vector<Line> rows(grid.height);
  std::vector<Line> columns(grid.width);
  for_each_failure(grid, [&](std::uint32_t row, std::uint32_t column) {
    ++rows[row].failures;
    ++columns[column].failures;
  });
  for_each_failure(grid, [&](std::uint32_t row, std::uint32_t column) {
    if (rows[row].is_down(grid.width) || columns[column].is_down(grid.height)) return;
    rows[row].add(column);
    columns[column].add(row);
  });
  for (int sweep = 0; sweep < 3; ++sweep) {
    follow_partners(order.rows, rows, order.columns);
    follow_partners(order.columns, columns, order.rows);
  }
  return order;
}

std::vector<std::uint8_t> shrink(const Grid& grid, std::span<const std::uint32_t> rows,
                                 std::span<const std::uint32_t> columns, std::size_t row_step,
                                 std::size_t column_step) {
  struct Tally {
    std::vector<std::uint8_t> highest;
    Positions failures;
    Positions pairs;
  };
  const std::size_t width = grid.width;
  std::vector<std::uint8_t> blocks;
  for (std::size_t top = 0; top < rows.size(); top += row_step) {
    // Whole rows are summed in memory's order, which vectorises; only the sums are then picked.
    Tally band{std::vector<std::uint8_t>(width), Positions(width), Positions(width)};
    for (const std::uint32_t row : rows.subspan(top, std::min(row_step, rows.size() - top))) {
      const std::uint8_t* const marks = grid.marks.data() + row * width;
      std::ranges::transform(band.highest, std::span(marks, width), band.highest.begin(),
                             [](std::uint8_t a, std::uint8_t b) { return std::max(a, b); });
      for (std::size_t column = 0; column < width; ++column) {
        const std::uint8_t mark = marks[column];
        band.failures[column] += mark >= kInferredFail ? 1 : 0;
        band.pairs[column] += mark != kNoPair ? 1 : 0;
      }
    }
    for (std::size_t left = 0; left < columns.size(); left += column_step) {
      std::uint8_t highest = kNoPair;
      std::size_t failures = 0;
      std::size_t pairs = 0;
      for (const auto column :
           columns.subspan(left, std::min(column_step, columns.size() - left))) {
        highest = std::max(highest, band.highest[column]);
        failures += band.failures[column];
        pairs += band.pairs[column];
      }
      blocks.push_back(highest + 8 * (pairs == 0 ? 0 : (16 * failures + pairs - 1) / pairs));
    }
  }
  return blocks;
}

std::string pack(std::span<const std::uint8_t> bytes) {
  // Marks come in runs, and looking for other repeats only costs time.
  z_stream stream{};
  if (deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS, 8, Z_RLE) != Z_OK) throw std::bad_alloc();
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = const_cast<Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return absl::Base64Escape(packed);
}

}  // namespace sonde::web
