#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "monitor/evidence.hpp"
#include "monitor/track.hpp"

namespace sonde::monitor {

/// By side, a flag for each endpoint.
using Marks = std::array<std::vector<bool>, 2>;

/// The least change of latency that matters, on a track: a quarter, plus a millisecond.
constexpr double kLeastLatencyStep = 0.223;

/// Tracks of each endpoint's latency that do not depend on which pairs were probed. A result counts
/// by the logarithm of its ratio to what is usual for its own pair, so a far source weighs like a
/// near one. A target's point is the median of those in a round. A source's is how much more its
/// results moved than the other sources' did.
class Latencies {
 public:
  void change_endpoints(const Endpoints& before, const Endpoints& after);

  /// Takes a round's samples. Nothing is learnt about what is usual for a `changed` endpoint.
  void add(std::span<const Sample> samples, double time, const Marks& changed);
  /// Takes the endpoint's pairs to be as they should, from now on.
  void accept(Side side, std::uint32_t endpoint);

  std::span<Track> tracks(Side side) { return tracks_[side]; }
  std::span<const Track> tracks(Side side) const { return tracks_[side]; }

  /// Turns the values of one track into seconds, for the endpoint's typical pair.
  std::function<double(double)> in_seconds(Side side, std::uint32_t endpoint) const;

 private:
  /// A pair's latency when its target's track is at 0.
  struct Usual {
    std::int16_t ticks = 0;
    std::uint16_t results = 0;
  };
  struct Reading {
    Pair pair;
    float value;  // less the pair's usual one
  };

  std::size_t place(Pair pair) const {
    return pair.source * tracks_[kTargets].size() + pair.target;
  }
  std::vector<Pair> pairs_of(Side side, std::uint32_t endpoint) const;
  void add_to_sources(std::span<const Reading> readings, double time);
  void learn(const Reading& reading, float median, bool is_changed);

  std::vector<Usual> usual_;  // by source and then by target
  std::array<std::vector<Track>, 2> tracks_;
};

}  // namespace sonde::monitor
