#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "monitor/journal.hpp"
#include "monitor/receipts.hpp"

namespace sonde::monitor {

/// All the meshes and their history. Like a mesh, it has no clock and no socket.
class Monitor {
 public:
  /// What became of posted results.
  struct Intake {
    std::size_t accepted = 0;
    std::size_t late = 0;
    std::size_t repeated = 0;
  };

  /// Hears of each incident that is confirmed or resolved, and not quiet, before that is committed.
  std::function<void(const Incident&)> on_news;
  /// Hears of each result that speaks for the present, or is no observation.
  std::function<void(const std::string& source, const probe::Report&)> on_report;

  Monitor(const std::string& data_dir, Retention retention);

  /// Adds a mesh, or changes the one of that name.
  void set_mesh(MeshConfig config, Moment now);
  /// Removes every other mesh, even one that only the history knows, and closes its incidents.
  void keep_only(const std::vector<MeshConfig>& meshes, Moment now);

  /// Does what is due, and returns the steady time at which more will be.
  double advance(Moment now);
  /// Hands what has happened to the store. Call it several times a second.
  void commit();
  /// Ends the rounds, and saves all that a restart needs.
  void stop(Moment now);

  bool has_agent(const std::string& source) const;
  /// Takes an agent's results, each once.
  void take(const probe::Call& call, Moment now);
  /// The answer to an agent's call, with whatever work there is for it.
  probe::Answer answer(const probe::Call& call, Moment now);
  /// Takes posted results, each once. If one is of no pair, it refuses them all.
  Intake take(const probe::Posting& posting, Moment now);
  /// Takes one result, with no guard against a repeat.
  Mesh::Receipt deliver(const std::string& source, const probe::Report& report, Moment now);

  /// In order of name.
  std::vector<Mesh*> meshes() const;
  Mesh* find(const std::string& mesh) const;
  /// The last round of a mesh to have closed since the start, or null.
  std::shared_ptr<const StoredRound> last_closed(const std::string& mesh) const {
    return meshes_.at(mesh).journal->last_closed();
  }
  /// The open ones, then the last to be resolved.
  std::vector<Incident> incidents() const;
  double shortest_round() const;
  std::size_t lost_results() const;
  std::size_t clock_steps() const { return clock_steps_; }
  Store& store() { return store_; }
  const History& history() const { return history_; }

 private:
  struct Running {
    std::unique_ptr<Journal> journal;
    std::unique_ptr<Mesh> mesh;
  };

  void record(const Incidents::Change& change);
  void watch_clock(Moment now);

  Store store_;
  History history_;
  Receipts receipts_;
  std::map<std::string, Running> meshes_;
  std::deque<Incident> resolved_;
  bool has_news_ = false;
  double clock_offset_ = 0;
  std::size_t clock_steps_ = 0;
};

}  // namespace sonde::monitor
