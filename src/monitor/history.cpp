#include "monitor/history.hpp"

#include <algorithm>

#include "monitor/blocks.hpp"
#include "monitor/database.hpp"

namespace sonde::monitor {
namespace {

using Row = SQLite::Statement;

/// What `read` makes of each row of a query.
template <typename Read, typename... Values>
auto select(SQLite::Database& database, const char* sql, Read read, const Values&... values) {
  Row row(database, sql);
  if constexpr (sizeof...(values) > 0) SQLite::bind(row, values...);
  std::vector<decltype(read(row))> found;
  while (row.executeStep()) found.push_back(read(row));
  return found;
}

std::string text_in(const Row& row) { return row.getColumn(0).getString(); }
std::int64_t number_in(const Row& row) { return row.getColumn(0).getInt64(); }
Incident incident_in(const Row& row) { return read_incident(text_in(row)); }

Round round_in(const Row& row) {
  return {static_cast<std::uint64_t>(number_in(row)), row.getColumn(1).getDouble(),
          row.getColumn(2).getDouble()};
}

std::vector<Sample> samples_of(SQLite::Database& database, const std::string& mesh,
                               const StoredRound& stored) {
  std::vector<Sample> samples;
  for (const std::string& block :
       select(database, "SELECT results FROM blocks WHERE mesh = ? AND round = ?", text_in, mesh,
              static_cast<std::int64_t>(stored.round.number))) {
    for (const Sample& sample : unpack_samples(block)) {
      if (sample.pair.source >= stored.endpoints.sources.size() ||
          sample.pair.target >= stored.endpoints.targets.size()) {
        throw std::runtime_error("the history has a result of an endpoint that it does not list");
      }
      samples.push_back(sample);
    }
  }
  std::ranges::stable_sort(samples, {}, &Sample::at);
  return samples;
}

}  // namespace

History::History(const std::string& data_dir)
    : database_(std::make_unique<SQLite::Database>(open_database(data_dir, false))) {}

History::~History() = default;

std::vector<std::string> History::meshes() const {
  return select(*database_, "SELECT DISTINCT mesh FROM rounds", text_in);
}

std::vector<Round> History::rounds(const std::string& mesh, double from, double until) const {
  return select(*database_,
                "SELECT number, start, length FROM rounds WHERE mesh = ? AND start >= ? AND start "
                "< ? ORDER BY number",
                round_in, mesh, from, until);
}

std::uint64_t History::last_round(const std::string& mesh) const {
  return select(*database_, "SELECT max(number) FROM rounds WHERE mesh = ?", number_in, mesh).at(0);
}

std::uint64_t History::first_round(const std::string& mesh) const {
  return select(*database_, "SELECT min(number) FROM rounds WHERE mesh = ?", number_in, mesh).at(0);
}

std::uint64_t History::round_at(const std::string& mesh, double time) const {
  return select(*database_, "SELECT max(number) FROM rounds WHERE mesh = ? AND start <= ?",
                number_in, mesh, time)
      .at(0);
}

void History::read_rounds(const std::string& mesh, std::uint64_t first, std::uint64_t last,
                          bool with_cells,
                          const std::function<void(const StoredRound&)>& visit) const {
  const auto chapter =
      select(*database_,
             "SELECT chapter FROM rounds WHERE mesh = ? AND number >= ? ORDER BY number LIMIT 1",
             number_in, mesh, static_cast<std::int64_t>(first));
  if (chapter.empty()) return;
  // Only the latest round can be running. The one after it would build on verdicts not seen here.
  last = std::min(last, last_round(mesh));
  StoredRound stored;
  for (std::int64_t next = chapter[0];; next = static_cast<std::int64_t>(stored.round.number) + 1) {
    {
      const SQLite::Transaction snapshot(*database_);
      Row row(*database_,
              "SELECT number, start, length, endpoints, verdicts FROM rounds WHERE mesh = ? AND "
              "number BETWEEN ? AND ? "
              "ORDER BY number LIMIT 1");
      SQLite::bind(row, mesh, next, static_cast<std::int64_t>(last));
      if (!row.executeStep()) return;
      stored.round = round_in(row);
      if (!row.isColumnNull(3)) {
        stored.endpoints = unpack_endpoints(row.getColumn(3).getString());
        stored.endpoints_are_new = true;
        stored.cells.clear();
      }
      stored.closed = !row.isColumnNull(4);
      if (with_cells && stored.closed) apply_cells(row.getColumn(4).getString(), stored.cells);
      if (stored.round.number < first) continue;
      stored.samples = samples_of(*database_, mesh, stored);
    }
    visit(stored);
    stored.endpoints_are_new = false;
  }
}

std::vector<Incident> History::open_incidents() const {
  return select(*database_, "SELECT body FROM incidents WHERE resolved = 0", incident_in);
}

std::vector<Incident> History::resolved_incidents(std::int64_t most) const {
  return select(*database_,
                "SELECT body FROM incidents WHERE resolved > 0 ORDER BY resolved DESC LIMIT ?",
                incident_in, most);
}

std::vector<History::Letter> History::outbox() const {
  return select(
      *database_, "SELECT id, receiver, body FROM outbox ORDER BY id", [](const Row& row) {
        return Letter{number_in(row), row.getColumn(1).getString(), row.getColumn(2).getString()};
      });
}

std::vector<History::Receipt> History::receipts() const {
  return select(*database_, "SELECT sender, number, generation FROM receipts", [](const Row& row) {
    return Receipt{number_in(row), static_cast<std::uint64_t>(row.getColumn(1).getInt64()),
                   row.getColumn(2).getInt64()};
  });
}

}  // namespace sonde::monitor
