#include "monitor/receipts.hpp"

#include <algorithm>

#include "monitor/credentials.hpp"

namespace sonde::monitor {
namespace {

/// The senders of this generation and of the one before are remembered.
constexpr std::size_t kGenerationSize = 100'000;

}  // namespace

Receipts::Receipts(Store& store, const History& history) : store_(store) {
  for (const History::Receipt& receipt : history.receipts()) {
    entries_[receipt.sender] = {receipt.number, receipt.number, 0, receipt.generation};
    generation_ = std::max(generation_, receipt.generation);
  }
  generation_size_ = std::ranges::count(entries_, generation_,
                                        [](const auto& entry) { return entry.second.generation; });
}

Receipts::Sender Receipts::sender(std::string_view name) {
  return static_cast<Sender>(std::stoull(sha256(name).substr(0, 16), nullptr, 16));
}

std::uint64_t Receipts::received(Sender sender) const {
  const auto found = entries_.find(sender);
  return found == entries_.end() ? 0 : found->second.received;
}

std::uint64_t Receipts::stored(Sender sender) {
  const auto found = entries_.find(sender);
  if (found == entries_.end()) return 0;
  Entry& entry = found->second;
  if (entry.stored == entry.received) return entry.stored;
  const std::uint64_t committed = store_.health().committed;
  if (committed >= entry.marked_ticket) {
    entry.stored = std::max(entry.stored, std::exchange(entry.marked, entry.received));
    entry.marked_ticket = entry.ticket;
  }
  if (committed >= entry.ticket) entry.stored = entry.received;
  return entry.stored;
}

void Receipts::advance(Sender sender, std::uint64_t number) {
  stored(sender);
  Entry& entry = entries_[sender];
  entry.received = number;
  entry.ticket = store_.next_ticket();
  if (std::exchange(entry.generation, generation_) != generation_) ++generation_size_;
  if (store_.is_swamped()) return;
  store_.stage("INSERT OR REPLACE INTO receipts VALUES (?, ?, ?)",
               {sender, static_cast<std::int64_t>(number), generation_});
  if (generation_size_ < kGenerationSize) return;
  std::erase_if(entries_, [&](const auto& old) { return old.second.generation < generation_; });
  store_.stage("DELETE FROM receipts WHERE generation < ?", {generation_++});
  generation_size_ = 0;
}

}  // namespace sonde::monitor
