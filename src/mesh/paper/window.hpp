#pragma once

#include <cstddef>
#include <vector>

#include "mesh/archive.hpp"
#include "mesh/layout.hpp"

namespace sonde::mesh {

/// A value per pair for each of the last few rounds.
template <typename T>
class Window {
 public:
  /// `blank` is what a pair has in the rounds before it was met.
  Window(std::size_t length, T blank) : length_(length), blank_(blank) {}

  void push(const std::vector<T>& round) {
    rounds_.push_back(round);
    if (rounds_.size() > length_) rounds_.erase(rounds_.begin(), rounds_.end() - length_);
  }
  void clear() { rounds_.clear(); }

  /// Oldest first.
  const std::vector<std::vector<T>>& rounds() const { return rounds_; }

  void move_state(const Move& move) {
    for (std::vector<T>& round : rounds_) move.pairs(round, blank_);
  }
  void persist(Archive& archive) { archive(rounds_); }

 private:
  std::size_t length_;
  T blank_;
  std::vector<std::vector<T>> rounds_;
};

}  // namespace sonde::mesh
