#include "probe/runner.hpp"

#include <algorithm>
#include <cmath>

namespace sonde::probe {
namespace {

constexpr double kLongestTick = 0.25;

}  // namespace

Runner::Runner(net::Loop& loop, Prober prober, std::size_t concurrency)
    : prober_(std::move(prober)), concurrency_(concurrency), timer_(loop) {}

void Runner::add(const std::string& source, Task task, Finished finished) {
  const double now = net::steady_now();
  const double tick = std::clamp(kEarlyShare * task.spec->timeout, 1e-3, kLongestTick);
  const double due = std::floor((now + task.delay) / tick) * tick;
  const double expiry = now + task.expires;
  const auto added =
      waiting_.emplace(due, Waiting{source, std::move(task), expiry, std::move(finished)});
  if (added == waiting_.begin()) await_next();
}

void Runner::await_next() {
  if (waiting_.empty() || running_.size() >= concurrency_) return;
  timer_.after(waiting_.begin()->first - net::steady_now(), [this] { start_due(); });
}

void Runner::start_due() {
  const double now = net::steady_now();
  while (!waiting_.empty() && waiting_.begin()->first <= now && running_.size() < concurrency_) {
    Waiting next = std::move(waiting_.extract(waiting_.begin()).mapped());
    if (now > next.expiry) {
      next.finished({Reason::kLocal, "the source was too busy to start the probe in its round"});
    } else {
      start(std::move(next));
    }
  }
  await_next();
}

void Runner::start(Waiting waiting) {
  const auto place = running_.emplace(running_.end());
  const Job job{*waiting.task.spec, std::move(waiting.source), std::move(waiting.task.target),
                std::move(waiting.task.address)};
  *place = prober_(job, [this, place, finished = std::move(waiting.finished)](Outcome outcome) {
    const bool was_full = running_.size() >= concurrency_;
    running_.erase(place);
    if (was_full) await_next();
    finished(std::move(outcome));
  });
}

}  // namespace sonde::probe
