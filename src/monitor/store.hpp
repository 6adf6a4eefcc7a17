#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <variant>
#include <vector>

#include "monitor/config.hpp"
#include "net/loop.hpp"

namespace SQLite {
class Database;
}

namespace sonde::monitor {

/// Writes a data directory, on a thread of its own so that no round waits for the disk. Writes are
/// made in order and all or nothing. When they fail they are kept, and tried again.
class Store {
 public:
  struct Blob {
    std::string bytes;
  };
  using Value = std::variant<std::int64_t, double, std::string, Blob>;

  struct Health {
    std::uint64_t committed = 0;  ///< the last ticket that is on disk
    std::string error;            ///< why writes are failing; empty if they are not
    std::size_t waiting_bytes = 0;
    double disk_bytes = 0;
  };

  /// Throws if another server has the directory.
  Store(std::string data_dir, Retention retention);
  ~Store();

  const std::string& data_dir() const { return data_dir_; }
  void set_retention(Retention retention);
  Retention retention() const;

  /// Adds a statement to the next commit.
  void stage(const char* sql, std::vector<Value> values);
  /// The ticket that the next commit will have.
  std::uint64_t next_ticket() const { return tickets_ + 1; }
  /// Hands what was staged to the writer.
  void commit();
  /// Commits, and waits until all is on disk, a write has failed, or the time is up.
  void flush(double seconds);

  /// Replaces a disposable file.
  void save_file(const std::string& name, std::string bytes);
  /// Has the writer delete what is too old by the wall clock, and what does not fit.
  void trim(double wall);

  Health health() const;
  /// Whether so much is waiting that results should no longer be kept.
  bool is_swamped() const;

 private:
  struct Statement {
    const char* sql;
    std::vector<Value> values;
  };
  using Statements = std::vector<Statement>;

  void write_until_stopped();
  void write(const Statements& statements);
  void write_files(const std::map<std::string, std::string>& files) const;
  void report(const std::string& error);

  std::string data_dir_;
  net::Descriptor lock_;
  std::unique_ptr<SQLite::Database> database_;
  Statements staged_;
  std::uint64_t tickets_ = 0;

  mutable std::mutex mutex_;  // for all below
  std::condition_variable changed_;
  Retention retention_;
  Statements queue_;
  std::uint64_t queued_ticket_ = 0;
  std::map<std::string, std::string> files_;
  double trim_at_ = 0;
  bool stopping_ = false;
  Health health_;
  std::thread writer_;
};

/// Deletes old chapters and incidents, and returns the bytes that the directory then takes.
double enforce_retention(SQLite::Database& database, const std::string& data_dir,
                         Retention retention, double wall);

}  // namespace sonde::monitor
