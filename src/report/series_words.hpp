#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "sonde/jobs.hpp"
#include "sonde/segmentation.hpp"

namespace sonde::report {

/// What the command line and the results call each value of an enumeration.
template <typename Value>
using Words = std::vector<std::pair<std::string, Value>>;

inline Words<Transform> words_for(Transform /*any*/) {
  return {{"none", Transform::kNone},
          {"log", Transform::kLog},
          {"difference", Transform::kDifference},
          {"smoothed-difference", Transform::kSmoothedDifference}};
}

inline Words<Criterion> words_for(Criterion /*any*/) {
  return {{"robust", Criterion::kRobust}, {"mdl", Criterion::kMdl}, {"nml", Criterion::kNml}};
}

inline Words<Model> words_for(Model /*any*/) {
  return {{"ar", Model::kAr}, {"arma", Model::kArma}, {"garch", Model::kGarch}};
}

inline Words<Search> words_for(Search /*any*/) {
  return {{"auto", Search::kAuto},
          {"exact", Search::kExact},
          {"fast", Search::kFast},
          {"genetic", Search::kGenetic}};
}

inline Words<Measure> words_for(Measure /*any*/) {
  return {{"workload", Measure::kWorkload},
          {"running", Measure::kRunning},
          {"queued", Measure::kQueued},
          {"submitted", Measure::kSubmitted}};
}

inline Words<Aspect> words_for(Aspect /*any*/) {
  return {{"level", Aspect::kLevel},
          {"trend", Aspect::kTrend},
          {"variability", Aspect::kVariability},
          {"correlation", Aspect::kCorrelation}};
}

inline Words<Segmentation::Status> words_for(Segmentation::Status /*any*/) {
  return {{"segmented", Segmentation::Status::kSegmented},
          {"too short", Segmentation::Status::kTooShort},
          {"no values", Segmentation::Status::kNoValues}};
}

template <typename Value>
std::string word_for(Value value) {
  const Words<Value> words = words_for(value);
  return std::ranges::find(words, value, &std::pair<std::string, Value>::second)->first;
}

}  // namespace sonde::report
