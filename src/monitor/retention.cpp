#include <filesystem>

#include "monitor/database.hpp"
#include "monitor/store.hpp"

namespace sonde::monitor {
namespace {

namespace fs = std::filesystem;

/// The database is kept to this share of its room, which leaves some for the round being written.
constexpr double kFill = 0.85;
constexpr double kLogBytes = 3e6;

struct Chapter {
  std::string mesh;
  std::int64_t end;     // the number of the round after its last
  std::int64_t latest;  // the mesh's latest round
  double start;         // of its last round
  double length;
};

/// The first chapter of each mesh. Its last chapter counts only once the mesh has stopped running.
std::vector<Chapter> first_chapters(SQLite::Database& database, double wall) {
  std::vector<Chapter> chapters;
  SQLite::Statement next_mesh(
      database, "SELECT mesh, chapter FROM rounds WHERE mesh > ? ORDER BY mesh, number LIMIT 1");
  SQLite::Statement last(
      database,
      "SELECT number, start, length, (SELECT max(number) FROM rounds WHERE mesh = ?1) FROM rounds "
      "WHERE mesh = ?1 AND chapter = ?2 AND number < ?2 + 1000 ORDER BY number DESC LIMIT 1");
  for (std::string mesh; next_mesh.bind(1, mesh), next_mesh.executeStep();
       next_mesh.reset(), last.reset()) {
    mesh = next_mesh.getColumn(0).getString();
    SQLite::bind(last, mesh, next_mesh.getColumn(1).getInt64());
    last.executeStep();
    const Chapter chapter{mesh, last.getColumn(0).getInt64() + 1, last.getColumn(3).getInt64(),
                          last.getColumn(1).getDouble(), last.getColumn(2).getDouble()};
    if (chapter.end <= chapter.latest || wall > chapter.start + 86400 + 2 * chapter.length)
      chapters.push_back(chapter);
  }
  return chapters;
}

void erase(SQLite::Database& database, const Chapter& chapter) {
  SQLite::Transaction transaction(database);
  for (const char* const sql : {"DELETE FROM rounds WHERE mesh = ? AND number < ?",
                                "DELETE FROM blocks WHERE mesh = ? AND round < ?"}) {
    SQLite::Statement statement(database, sql);
    SQLite::bind(statement, chapter.mesh, chapter.end);
    statement.exec();
  }
  transaction.commit();
}

double bytes_in(const std::string& data_dir, std::string_view ending) {
  double bytes = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(data_dir)) {
    if (entry.is_regular_file() && entry.path().string().ends_with(ending))
      bytes += static_cast<double>(entry.file_size());
  }
  return bytes;
}

double pragma(SQLite::Database& database, const std::string& name) {
  return database.execAndGet("PRAGMA " + name).getDouble();
}

}  // namespace

double enforce_retention(SQLite::Database& database, const std::string& data_dir,
                         Retention retention, double wall) {
  // A checkpoint is there twice while it is replaced.
  const double room = kFill * (retention.bytes - 2 * bytes_in(data_dir, ".checkpoint") - kLogBytes);
  const double page = pragma(database, "page_size");
  const auto is_over = [&] {
    return page * (pragma(database, "page_count") - pragma(database, "freelist_count")) > room;
  };
  // A clock that jumps ahead must not wipe the history, so the rounds since must say it is old too.
  const auto is_old = [&](const Chapter& chapter) {
    return wall - chapter.start > retention.age &&
           static_cast<double>(chapter.latest - chapter.end) * chapter.length >= retention.age;
  };
  for (;;) {
    std::vector<Chapter> chapters = first_chapters(database, wall);
    if (!is_over()) std::erase_if(chapters, std::not_fn(is_old));
    if (chapters.empty()) break;
    const Chapter oldest = std::ranges::min(chapters, {}, &Chapter::start);
    erase(database, oldest);
    SQLite::Statement incidents(
        database, "DELETE FROM incidents WHERE resolved > 0 AND resolved < ? AND mesh = ?");
    SQLite::bind(incidents, oldest.start, oldest.mesh);
    incidents.exec();
  }
  if (page * pragma(database, "page_count") > room / kFill)
    database.exec("PRAGMA incremental_vacuum");
  return bytes_in(data_dir, "");
}

}  // namespace sonde::monitor
