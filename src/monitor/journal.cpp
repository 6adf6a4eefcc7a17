#include "monitor/journal.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

#include "monitor/blocks.hpp"
#include "monitor/credentials.hpp"
#include "net/log.hpp"
#include "sonde/error.hpp"

namespace sonde::monitor {
namespace {

constexpr std::int64_t kChapterRounds = 100;
/// Retention deletes by the chapter, so none may be much of what is kept.
constexpr double kChapterShare = 0.02;
constexpr std::uint64_t kRoundsBetweenCheckpoints = 30;
/// The most that are replayed at a start. The estimator remembers little that is older.
constexpr std::uint64_t kMostReplayedRounds = 60;
constexpr std::int64_t kMostRecalledIncidents = 500;

void replay(const StoredRound& stored, Estimator& estimator) {
  if (stored.endpoints_are_new) estimator.set_endpoints(stored.endpoints);
  std::vector<Result> results;
  for (const Sample& sample : stored.samples) {
    if (!sample.late) results.push_back(sample.result());
  }
  estimator.begin_round(PairSet::between(stored.endpoints), 0);
  estimator.tell(results);
  estimator.end_round();
}

}  // namespace

Journal::Journal(std::string mesh, Store& store, const History& history, Noted noted)
    : mesh_(std::move(mesh)), store_(store), history_(history), noted_(std::move(noted)) {}

std::string Journal::checkpoint_name() const { return sha256(mesh_).substr(0, 16) + ".checkpoint"; }

std::unique_ptr<Estimator> Journal::read_checkpoint(const EstimatorOptions& options,
                                                    std::uint64_t& round) const {
  std::ifstream file(std::filesystem::path(store_.data_dir()) / checkpoint_name(),
                     std::ios::binary);
  try {
    if (file) {
      if (!(file >> round) || file.get() != '\n' || round > history_.last_round(mesh_)) {
        throw InputError("it is not of this history");
      }
      return restore_estimator(file, options);
    }
  } catch (const InputError& error) {
    net::log("{}: rebuilding the checkpoint from history: {}", mesh_, error.what());
  }
  round = 0;
  return make_estimator(options);
}

Recorder::Memory Journal::recall(const EstimatorOptions& options) {
  std::uint64_t saved = 0;
  Memory memory{read_checkpoint(options, saved), history_.last_round(mesh_),
                history_.open_incidents(), history_.resolved_incidents(kMostRecalledIncidents)};
  for (std::vector<Incident>* incidents : {&memory.open_incidents, &memory.resolved_incidents})
    std::erase_if(*incidents, [&](const Incident& incident) { return incident.mesh != mesh_; });
  const std::uint64_t last = memory.last_round;
  revisit(std::min(last - saved, kMostReplayedRounds),
          [&](const StoredRound& stored) { replay(stored, *memory.estimator); });
  checkpoint_round_ = (saved == last ? last + kRoundsBetweenCheckpoints : last + 2);
  return memory;
}

void Journal::revisit(std::size_t rounds, const std::function<void(const StoredRound&)>& visit) {
  const std::uint64_t last = history_.last_round(mesh_);
  try {
    history_.read_rounds(mesh_, last - std::min(last, rounds) + 1, last, false, visit);
  } catch (const std::runtime_error& error) {
    net::log("{}: cannot catch up from history: {}", mesh_, error.what());
  }
}

void Journal::begin_round(const Round& round, const Endpoints& endpoints) {
  round_ = round;
  if (std::exchange(is_recording_, !store_.is_swamped()) && !is_recording_) {
    net::log("{}: results are being lost, until history can be written again", mesh_);
  }
  if (!is_recording_) {
    chapter_ = 0;
    return;
  }
  const Retention retention = store_.retention();
  const std::int64_t rounds = number() - chapter_;
  const bool is_full =
      rounds >= kChapterRounds || chapter_bytes_ > kChapterShare * retention.bytes ||
      static_cast<double>(rounds) * round.length > 5 * kChapterShare * retention.age;
  if (chapter_ > 0 && !is_full && endpoints == endpoints_) {
    store_.stage("INSERT OR REPLACE INTO rounds VALUES (?, ?, ?, ?, ?, NULL, NULL)",
                 {mesh_, number(), chapter_, round.start, round.length});
    return;
  }
  chapter_ = number();
  chapter_bytes_ = 0;
  endpoints_ = endpoints;
  store_.stage("INSERT OR REPLACE INTO rounds VALUES (?, ?, ?, ?, ?, ?, NULL)",
               {mesh_, number(), chapter_, round.start, round.length,
                Store::Blob{pack_endpoints(endpoints)}});
}

void Journal::add(const Sample& sample) {
  if (is_recording_) {
    samples_.push_back(sample);
  } else {
    ++lost_;
  }
}

void Journal::stage_block(std::string block) {
  store_.stage("INSERT INTO blocks VALUES (?, ?, ?)",
               {mesh_, number(), Store::Blob{std::move(block)}});
}

void Journal::stage_samples() {
  if (staged_ == samples_.size()) return;
  stage_block(
      pack_samples({samples_.begin() + static_cast<std::ptrdiff_t>(staged_), samples_.end()}));
  staged_ = samples_.size();
}

void Journal::end_round(std::vector<Cell> cells, Estimator& estimator) {
  if (!is_recording_) return;
  std::string results = pack_samples(samples_);
  const bool has_base = closed_ && std::cmp_greater_equal(closed_->round.number, chapter_);
  std::string verdicts = pack_cells(cells, has_base ? closed_->cells : std::span<const Cell>());
  staged_ = 0;
  closed_ = std::make_shared<StoredRound>(
      StoredRound{round_, endpoints_, true, std::exchange(samples_, {}), true, std::move(cells)});
  chapter_bytes_ += static_cast<double>(results.size() + verdicts.size());
  store_.stage("DELETE FROM blocks WHERE mesh = ? AND round = ?", {mesh_, number()});
  stage_block(std::move(results));
  store_.stage("UPDATE rounds SET verdicts = ? WHERE mesh = ? AND number = ?",
               {Store::Blob{std::move(verdicts)}, mesh_, number()});
  store_.trim(round_.start + round_.length);

  if (round_.number < checkpoint_round_) return;
  checkpoint_round_ = round_.number + kRoundsBetweenCheckpoints;
  std::ostringstream state;
  state << round_.number << '\n';
  estimator.save(state);
  store_.save_file(checkpoint_name(), std::move(state).str());
}

void Journal::note(const Incidents::Change& change) { noted_(change); }

double bytes_per_day(const Plan& plan, double round) {
  constexpr double kPerResult = 6;
  constexpr double kPerRound = 300;
  return 86400 / round * (kPerRound + kPerResult * static_cast<double>(plan.allowance));
}

}  // namespace sonde::monitor
