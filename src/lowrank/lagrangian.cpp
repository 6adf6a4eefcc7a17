#include "lowrank/lagrangian.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <tuple>

namespace sonde::lowrank {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

/// Forces do not grow with the values, so ρ, a force per unit of error, shrinks as they grow.
float penalty_for(const Pattern& pattern) {
  double squares = 0;
  for (const Entry& entry : pattern.entries) squares += entry.value * entry.value;
  return static_cast<float>(1.5 / std::sqrt(squares / pattern.entries.size()));
}

}  // namespace

Lagrangian::Lagrangian(const Problem& problem, const Pattern& pattern,
                       const std::vector<Entry>& duals)
    : pattern_(pattern),
      loss_(problem.loss),
      norm_(problem.norm),
      scale_(norm_ == Norm::kMax ? static_cast<float>(pattern.linked_nodes) / 2 : 1),
      penalty_(penalty_for(pattern)),
      most_penalty_(3 * penalty_),
      mass_penalty_(duals.empty() ? 0.03F : 0.3F),
      springs_(pattern.entries.size()),
      predictions_(pattern.entries.size()),
      forces_(padded(pattern.entries.size())),
      selves_(padded(pattern.nodes())),
      lengths_(pattern.nodes()),
      masses_(pattern.nodes(), 1) {
  for (std::uint32_t node = 0; node < pattern.nodes(); ++node) {
    selves_[node] = {node, node};
    if (pattern.links_of(node).empty()) masses_[node] = 0;
  }
  settled_masses_ = masses_;

  const auto cell = [](const Entry& entry) { return std::tie(entry.row, entry.column); };
  auto dual = duals.begin();
  for (std::size_t e = 0; e < pattern.entries.size(); ++e) {
    const Entry& entry = pattern.entries[e];
    const float weight = scale_ * entry.weight;
    if (loss_ == Loss::kSquared) {
      springs_.least[e] = -kInfinity;
      springs_.most[e] = kInfinity;
    } else {
      (entry.value > 0 ? springs_.least[e] : springs_.most[e]) = -entry.value * weight;
    }
    while (dual != duals.end() && cell(*dual) < cell(entry)) ++dual;
    if (dual != duals.end() && cell(*dual) == cell(entry)) forces_[e] = scale_ * dual->value;
  }
}

void Lagrangian::descend(Matrix& w, std::size_t steps) {
  if (gradient_.columns() != w.columns()) {
    gradient_ = last_gradient_ = direction_ = curvature_ = Matrix(w.rows(), w.columns());
  }
  aim_springs();
  dot_rows(pattern_.ends, w, predictions_.value);
  dot_rows(selves_, w, lengths_.value);
  slope_at(0);
  estimate_curvature(w);

  double last_size = 0;
  for (std::size_t count = 0; count < steps; ++count) {
    std::swap(gradient_, last_gradient_);
    sum_links(pattern_, masses_, forces_, w, gradient_);
    // Polak and Ribière's rule, which restarts by itself when progress stalls.
    const double size = scaled_dot(gradient_, gradient_, curvature_);
    const double overlap = scaled_dot(gradient_, last_gradient_, curvature_);
    const double keep = last_size > 0 ? std::max(0.0, (size - overlap) / last_size) : 0;
    last_size = size;
    turn(direction_, static_cast<float>(keep), gradient_, curvature_);

    trace_line(pattern_.ends, w, direction_, predictions_);
    trace_line(selves_, w, direction_, lengths_);
    const float step = line_search();
    add_scaled(w, step, direction_);
    predictions_.advance(step);
    lengths_.advance(step);
  }
  settled_masses_ = masses_;
  // Soft springs let the factors find their place; stiffer ones then settle the forces sooner.
  penalty_ = std::min(1.1F * penalty_, most_penalty_);
  // Masses move slowly at first, so the search sets out from the trace norm's solution. The max
  // norm has many optima, and would otherwise leave the starting noise in the shorter rows.
  mass_penalty_ = std::min(1.5F * mass_penalty_, 8.0F);
}

void Lagrangian::aim_springs() {
  const float give = 1 / penalty_;
  const float loss_give = loss_ == Loss::kSquared ? 0.5F : 0;
  for (std::size_t e = 0; e < pattern_.entries.size(); ++e) {
    const Entry& entry = pattern_.entries[e];
    springs_.stiffness[e] = entry.weight / (give * entry.weight + loss_give);
    springs_.target[e] = entry.value - give * forces_[e];
  }
}

void Lagrangian::estimate_curvature(const Matrix& w) {
  Matrix& squares = direction_;  // free until the first step
  std::ranges::transform(w.cells(), squares.cells().begin(), [](float x) { return x * x; });
  Floats stiffness = springs_.stiffness;
  if (loss_ == Loss::kHinge) {
    // A slack spring may tighten during the descent, so it still counts for something.
    for (std::size_t e = 0; e < forces_.size(); ++e) stiffness[e] *= forces_[e] == 0 ? 0.2F : 1;
  }
  const Floats own(w.rows(), norm_ == Norm::kMax ? 2 * mass_penalty_ : 0);
  sum_links(pattern_, own, stiffness, squares, curvature_);
  for (std::size_t node = 0; node < w.rows(); ++node) {
    // The forces cancel most of the mass's curvature along the columns in use.
    const float mass = 0.2F * std::max(masses_[node], 1.0F);
    for (float& cell : std::span(curvature_.row(node), w.stride())) cell += mass;
  }
}

/// Sets the masses at `step`, and returns the slope of the norm's term.
Slope Lagrangian::weigh_rows(float step) {
  const std::size_t nodes = masses_.size();
  if (norm_ == Norm::kMax) {
    for (std::size_t i = 0; i < nodes; ++i) {
      const float length =
          lengths_.value[i] + step * (lengths_.linear[i] + step * lengths_.quadratic[i]);
      masses_[i] = settled_masses_[i] + mass_penalty_ * length;
    }
    // Michelot's projection onto masses that are not negative and keep their sum.
    double level = 0;
    for (std::size_t last_count = nodes + 1;;) {
      double sum = 0;
      std::size_t count = 0;
      for (const float mass : masses_) {
        sum += mass > level ? mass : 0;
        count += mass > level;
      }
      if (count >= last_count || count == 0) break;
      level = (sum - 2 * scale_) / count;
      last_count = count;
    }
    for (float& mass : masses_) mass = static_cast<float>(std::max(0.0, mass - level));
  }
  Slope slope;
  double speeds = 0;
  double squared_speeds = 0;
  double massive = 0;
  for (std::size_t i = 0; i < nodes; ++i) {
    if (masses_[i] == 0) continue;
    const float speed = lengths_.linear[i] + 2 * step * lengths_.quadratic[i];
    slope.first += masses_[i] * speed / 2;
    slope.second += masses_[i] * lengths_.quadratic[i];
    speeds += speed;
    squared_speeds += speed * speed;
    ++massive;
  }
  if (norm_ == Norm::kMax) {
    slope.second += mass_penalty_ / 2 * (squared_speeds - speeds * speeds / massive);
  }
  return slope;
}

/// Also leaves the forces and the masses as they are at `step`.
Slope Lagrangian::slope_at(float step) {
  const Slope loss = pull(springs_, predictions_, step, forces_);
  const Slope norm = weigh_rows(step);
  return {loss.first + norm.first, loss.second + norm.second};
}

/// Newton's method inside a bracket. A trial costs one pass over the entries, whatever the rank.
float Lagrangian::line_search() {
  constexpr int kMostTrials = 20;
  Slope slope = slope_at(0);
  if (slope.first >= 0) return 0;
  const double flat = 0.05 * -slope.first;
  float step = 0;
  float low = 0;
  float high = kInfinity;
  for (int trial = 0; trial < kMostTrials && std::abs(slope.first) > flat; ++trial) {
    (slope.first < 0 ? low : high) = step;
    const float reach = std::min(high, 4 * low + 4);
    step -= static_cast<float>(slope.first / slope.second);
    const bool inside = step > low && step < reach;
    if (!inside) step = (low + reach) / 2;
    slope = slope_at(step);
  }
  return step;
}

Lagrangian::Primal Lagrangian::primal() const {
  const std::span lengths(lengths_.value.data(), masses_.size());
  const double norm = norm_ == Norm::kMax ? std::ranges::max(lengths)
                                          : std::reduce(lengths.begin(), lengths.end(), 0.0) / 2;
  const std::vector<Entry>& entries = pattern_.entries;
  double loss = 0;
  if (loss_ == Loss::kSquared) {
    for (std::size_t e = 0; e < entries.size(); ++e) {
      const double error = predictions_.value[e] - entries[e].value;
      loss += entries[e].weight * error * error;
    }
    return {norm + loss, 1};
  }

  // Margins just short of 1 are costly, and stretching Y lifts them. Stretch while the loss falls
  // faster than the norm grows.
  std::vector<std::pair<float, float>> short_margins;  // with their weights
  for (std::size_t e = 0; e < entries.size(); ++e) {
    const float margin = predictions_.value[e] * entries[e].value;
    if (margin < 1) short_margins.emplace_back(margin, entries[e].weight);
  }
  std::ranges::make_heap(short_margins, std::greater());
  double stretch = 1;
  double gain = 0;
  for (auto end = short_margins.end(); end != short_margins.begin(); --end) {
    const auto [margin, weight] = short_margins.front();
    gain += weight * margin;
    if (gain > norm) {
      stretch = 1 / std::max<double>(margin, 0.5);  // more would magnify rounding errors
      break;
    }
    std::ranges::pop_heap(short_margins.begin(), end, std::greater());
  }
  for (const auto& [margin, weight] : short_margins) {
    loss += weight * std::max(0.0, 1 - stretch * margin);
  }
  return {stretch * norm + loss, stretch};
}

// The forces Z are feasible for the dual once they are scaled to a dual norm of at most 1.
double Lagrangian::lower_bound(const Matrix& w, double needed) const {
  const std::vector<Entry>& entries = pattern_.entries;
  double linear = 0;
  double quadratic = 0;
  for (std::size_t e = 0; e < entries.size(); ++e) {
    const double force = forces_[e] / scale_;
    linear -= force * entries[e].value;
    if (loss_ == Loss::kSquared) quadratic += force * force / (4 * entries[e].weight);
  }
  if (linear - quadratic <= needed) return 0;

  Floats weighted = forces_;
  if (norm_ == Norm::kMax) {
    // Any positive masses give a bound. Each row's is raised by what it lacks to be at rest.
    Matrix unrest(w.rows(), w.columns());
    sum_links(pattern_, masses_, forces_, w, unrest);
    Floats lack(selves_.size());
    dot_rows(selves_, unrest, lack);
    const float longest = std::ranges::max(lengths_.value) + 1e-20F;
    Floats masses = masses_;
    for (std::size_t i = 0; i < masses.size(); ++i)
      masses[i] += std::sqrt(lack[i] / longest) + 1e-9F;
    const auto excess =
        static_cast<float>(std::reduce(masses.begin(), masses.end(), 0.0) / (2 * scale_));
    for (std::size_t e = 0; e < entries.size(); ++e) {
      const auto [row, column] = pattern_.ends[e];
      weighted[e] *= excess / std::sqrt(masses[row] * masses[column]);
    }
  }
  const double dual_norm = spectral_norm(pattern_, weighted, (linear - quadratic) / needed);
  const double shrink = 1 / std::max(1.0, dual_norm);
  return shrink * (linear - shrink * quadratic);
}

std::vector<Entry> Lagrangian::duals() const {
  std::vector<Entry> duals = pattern_.entries;
  for (std::size_t e = 0; e < duals.size(); ++e) duals[e].value = forces_[e] / scale_;
  return duals;
}

}  // namespace sonde::lowrank
