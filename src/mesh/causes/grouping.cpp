#include "mesh/causes/grouping.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

namespace sonde::mesh::causes {
namespace {

using Points = Eigen::Matrix<float, kRank, Eigen::Dynamic>;

Eigen::Map<const Points> view(std::span<const Factor> factors) {
  return {factors.front().data(), kRank, std::ssize(factors)};
}

/// Places endpoints so that a squared distance is the mean squared difference of their fitted rows.
Points place(std::span<const Factor> factors, std::span<const Factor> across) {
  Eigen::Matrix<float, kRank, kRank> gram =
      view(across).lazyProduct(view(across).transpose()) / static_cast<float>(across.size());
  gram.diagonal().array() += 1e-5F * gram.trace() + 1e-12F;
  gram = gram.llt().matrixU();
  return gram.lazyProduct(view(factors));
}

}  // namespace

std::size_t Grouping::Side::group_count() const {
  const auto count = static_cast<std::size_t>(1.25 * std::sqrt(members.size()));
  return std::clamp<std::size_t>(std::min(count, members.size() / 3), 1, kMaxGroups);
}

Partition Grouping::Side::partition() const {
  Partition partition;
  // A lone group would only repeat the other side's endpoints, so it has no name and no faults.
  for (std::size_t group = 0; group < group_count(); ++group) {
    partition.names.push_back(group_count() > 1 ? std::to_string(group) : "");
  }
  for (const Member& member : members) partition.group.push_back(member.group);
  return partition;
}

void Grouping::move(const Move& move) {
  move.sources(sources_.members);
  move.targets(targets_.members);
  for (Side* side : {&sources_, &targets_}) {
    const std::size_t count = side->group_count();
    for (Member& member : side->members) member.group %= count;
  }
}

void Grouping::begin_scoring(const Layer& blocks) {
  const std::size_t columns = targets_.group_count();
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    const float pass = 0.97F * blocks.pass()[block] + 0.015F;  // so that no one result decides
    for (const int failed : {0, 1}) {
      const float gain = std::log(failed == 1 ? 1 - pass : pass);
      sources_.gains[failed][block % columns][block / columns] = gain;
      targets_.gains[failed][block / columns][block % columns] = gain;
    }
  }
  for (Side* side : {&sources_, &targets_}) {
    for (Member& member : side->members) {
      for (float& score : member.scores) score = std::min(0.97F * score, -1e-9F);
    }
  }
}

void Grouping::score(const Result& result, float weight) {
  Member& source = sources_.members[result.pair.source];
  Member& target = targets_.members[result.pair.target];
  using Vector = Eigen::Map<Eigen::Array<float, kMaxGroups, 1>>;
  const int failed = result.failed ? 1 : 0;
  Vector(source.scores.data()) += weight * Vector(sources_.gains[failed][target.group].data());
  Vector(target.scores.data()) += weight * Vector(targets_.gains[failed][source.group].data());
}

bool Grouping::Side::regroup(std::span<const Factor> factors, std::span<const Factor> across,
                             float misfit, Random& random) {
  const auto groups = static_cast<Eigen::Index>(group_count());
  const Points points = place(factors, across);
  Points centres = Points::Zero(kRank, groups);
  std::vector<float> sizes(groups);
  for (Eigen::Index at = 0; at < points.cols(); ++at) {
    centres.col(members[at].group) += points.col(at);
    ++sizes[members[at].group];
  }
  for (Eigen::Index group = 0; group < groups; ++group) centres.col(group) /= sizes[group] + 1e-9F;

  // A group that has dwindled starts again around an endpoint that is far from any centre.
  Eigen::ArrayXf gaps(points.cols());
  for (Eigen::Index at = 0; at < points.cols(); ++at) {
    gaps[at] =
        (points.col(at) - centres.col(members[at].group)).squaredNorm() * random.uniform(0.3, 1);
  }
  for (Eigen::Index group = 0; group < groups; ++group) {
    if (sizes[group] >= 2) continue;
    Eigen::Index farthest = 0;
    gaps.maxCoeff(&farthest);
    centres.col(group) = points.col(farthest);
    gaps = gaps.min(
        (points.colwise() - centres.col(group)).colwise().squaredNorm().transpose().array());
  }

  const float nats_per_distance = 10 / misfit;
  constexpr float kLoyalty = 0.3F;  // nats
  bool has_changed = false;
  for (Eigen::Index at = 0; at < points.cols(); ++at) {
    Member& member = members[at];
    const auto merit = [&](Eigen::Index group) {
      return member.scores[group] -
             nats_per_distance * (points.col(at) - centres.col(group)).squaredNorm();
    };
    float best = merit(member.group) + kLoyalty;
    for (Eigen::Index group = 0; group < groups; ++group) {
      if (merit(group) <= best) continue;
      best = merit(group);
      member.group = group;
      has_changed = true;
    }
  }
  return has_changed;
}

bool Grouping::regroup(const Factors& factors, float misfit, Random& random) {
  const bool sources_moved = sources_.regroup(factors.sources(), factors.targets(), misfit, random);
  const bool targets_moved = targets_.regroup(factors.targets(), factors.sources(), misfit, random);
  return sources_moved || targets_moved;
}

}  // namespace sonde::mesh::causes
