#include "monitor/database.hpp"

#include <filesystem>

#include "base/errors.hpp"

namespace sonde::monitor {
namespace {

constexpr int kSchemaVersion = 1;
constexpr int kBusyMilliseconds = 5000;

constexpr const char* kSchema = R"(
CREATE TABLE rounds (mesh TEXT NOT NULL, number INTEGER NOT NULL, chapter INTEGER NOT NULL,
                     start REAL NOT NULL, length REAL NOT NULL, endpoints BLOB, verdicts BLOB,
                     PRIMARY KEY (mesh, number));
CREATE TABLE blocks (mesh TEXT NOT NULL, round INTEGER NOT NULL, results BLOB NOT NULL);
CREATE INDEX blocks_by_round ON blocks (mesh, round);
CREATE TABLE incidents (id TEXT PRIMARY KEY, mesh TEXT NOT NULL, resolved REAL NOT NULL,
                        body TEXT NOT NULL);
CREATE INDEX incidents_by_end ON incidents (resolved);
CREATE TABLE outbox (id INTEGER PRIMARY KEY, receiver TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE receipts (sender INTEGER PRIMARY KEY, number INTEGER NOT NULL,
                       generation INTEGER NOT NULL);
)";

}  // namespace

SQLite::Database open_database(const std::string& data_dir, bool to_write) {
  const std::string path = std::filesystem::path(data_dir) / "history.db";
  if (!to_write && !std::filesystem::exists(path)) refuse("there is no history in {}", data_dir);
  try {
    SQLite::Database database(
        path, to_write ? SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE : SQLite::OPEN_READONLY,
        kBusyMilliseconds);
    const int version = database.execAndGet("PRAGMA user_version").getInt();
    if (version > kSchemaVersion) {
      refuse("{} is from a newer Sonde: its schema is version {}, and this one reads {}", path,
             version, kSchemaVersion);
    }
    if (!to_write) return database;
    database.exec(
        "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
        "PRAGMA wal_autocheckpoint = 256; PRAGMA journal_size_limit = 1048576");
    if (version == 0) {
      database.exec(
          fmt::format("BEGIN; {} PRAGMA user_version = {}; COMMIT", kSchema, kSchemaVersion));
    }
    return database;
  } catch (const SQLite::Exception& error) {
    throw std::runtime_error(fmt::format("cannot open {}: {}", path, error.what()));
  }
}

}  // namespace sonde::monitor
