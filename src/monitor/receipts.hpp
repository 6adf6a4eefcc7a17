#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "monitor/history.hpp"
#include "monitor/store.hpp"

namespace sonde::monitor {

/// Remembers how far each sender of results has been heard, so that a retry counts once, across
/// restarts too. A sender is an agent's session, or the id of one posted result. Receipts are
/// committed with the results that they stand for.
class Receipts {
 public:
  using Sender = std::int64_t;

  Receipts(Store& store, const History& history);

  static Sender sender(std::string_view name);

  std::uint64_t received(Sender sender) const;
  std::uint64_t stored(Sender sender);
  void advance(Sender sender, std::uint64_t number);

 private:
  struct Entry {
    std::uint64_t received = 0;
    std::uint64_t stored = 0;
    std::uint64_t ticket = 0;  // of the commit that has `received`
    std::int64_t generation = -1;
    // An earlier `received` and its ticket, so that a sender that never pauses is acknowledged too.
    std::uint64_t marked = 0;
    std::uint64_t marked_ticket = 0;
  };

  Store& store_;
  std::unordered_map<Sender, Entry> entries_;
  std::int64_t generation_ = 0;
  std::size_t generation_size_ = 0;
};

}  // namespace sonde::monitor
