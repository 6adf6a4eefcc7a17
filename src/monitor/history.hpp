#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "monitor/incident.hpp"
#include "monitor/round.hpp"

namespace SQLite {
class Database;
}

namespace sonde::monitor {

/// A round as it was stored.
struct StoredRound {
  Round round;
  Endpoints endpoints;
  bool endpoints_are_new = true;
  std::vector<Sample> samples;  ///< in order of time
  bool closed = false;          ///< if not, it has no verdicts: it is running, or was cut short
  std::vector<Cell> cells;      ///< by source and then by target
};

/// Reads a data directory, beside a server that is writing it or with none.
class History {
 public:
  struct Letter {
    std::int64_t id;
    std::string receiver;
    std::string body;
  };
  struct Receipt {
    std::int64_t sender;
    std::uint64_t number;
    std::int64_t generation;
  };

  explicit History(const std::string& data_dir);
  ~History();

  std::vector<std::string> meshes() const;
  /// In order of number.
  std::vector<Round> rounds(const std::string& mesh, double from, double until) const;
  /// 0 if there is none.
  std::uint64_t last_round(const std::string& mesh) const;
  std::uint64_t first_round(const std::string& mesh) const;
  /// The last round to start by that wall time; 0 if none did.
  std::uint64_t round_at(const std::string& mesh, double time) const;

  /// Visits the rounds numbered `first` to `last` that are still there. It reads one at a time, so
  /// that a long visit holds up neither the writer nor retention.
  void read_rounds(const std::string& mesh, std::uint64_t first, std::uint64_t last,
                   bool with_cells, const std::function<void(const StoredRound&)>& visit) const;

  std::vector<Incident> open_incidents() const;
  /// The latest first.
  std::vector<Incident> resolved_incidents(std::int64_t most) const;
  std::vector<Letter> outbox() const;
  std::vector<Receipt> receipts() const;

 private:
  std::unique_ptr<SQLite::Database> database_;
};

}  // namespace sonde::monitor
