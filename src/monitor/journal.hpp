#pragma once

#include <functional>
#include <string>
#include <vector>

#include "monitor/history.hpp"
#include "monitor/mesh.hpp"
#include "monitor/store.hpp"

namespace sonde::monitor {

/// Records one mesh in the store, and brings it back from there.
class Journal : public Recorder {
 public:
  using Noted = std::function<void(const Incidents::Change&)>;

  Journal(std::string mesh, Store& store, const History& history, Noted noted);

  Memory recall(const EstimatorOptions& options) override;
  void revisit(std::size_t rounds, const std::function<void(const StoredRound&)>& visit) override;
  void begin_round(const Round& round, const Endpoints& endpoints) override;
  void add(const Sample& sample) override;
  void end_round(std::vector<Cell> cells, Estimator& estimator) override;
  void note(const Incidents::Change& change) override;

  /// Stages the samples that were added since the last call.
  void stage_samples();
  /// Has the round that ends next save the estimator.
  void want_checkpoint() { checkpoint_round_ = 0; }
  /// Results that were not kept because the store was too far behind.
  std::size_t lost() const { return lost_; }
  /// Null until a round has closed.
  const std::shared_ptr<const StoredRound>& last_closed() const { return closed_; }

 private:
  std::string checkpoint_name() const;
  std::unique_ptr<Estimator> read_checkpoint(const EstimatorOptions& options,
                                             std::uint64_t& round) const;
  void stage_block(std::string block);
  std::int64_t number() const { return static_cast<std::int64_t>(round_.number); }

  std::string mesh_;
  Store& store_;
  const History& history_;
  Noted noted_;

  Round round_;
  bool is_recording_ = true;
  std::vector<Sample> samples_;
  std::shared_ptr<const StoredRound> closed_;
  std::size_t staged_ = 0;
  std::size_t lost_ = 0;
  std::uint64_t checkpoint_round_ = 0;  // when the next is due

  // The current chapter.
  std::int64_t chapter_ = 0;  // its first round; 0 to start another
  double chapter_bytes_ = 0;
  Endpoints endpoints_;
};

/// Roughly what a mesh adds to the history in a day.
double bytes_per_day(const Plan& plan, double round);

}  // namespace sonde::monitor
