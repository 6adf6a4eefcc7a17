#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "monitor/config.hpp"
#include "net/http_client.hpp"

namespace sonde::monitor {

/// What a request shows of its sender.
struct Claim {
  std::string token;
  std::string secret;  ///< see probe::kSecretHeader; other clients send none
};

/// Asks Kubernetes which node a service-account token speaks for.
///
/// A stranger waits for the answer. From then on it is known by its secret, and stays admitted
/// until Kubernetes says no: its later tokens are reviewed in the background. So neither an outage
/// of the API server nor a flood of bad tokens silences an agent that was let in.
class TokenReviews {
 public:
  struct Counts {
    std::size_t accepted = 0;
    std::size_t refused = 0;
    std::size_t failed = 0;
  };

  explicit TokenReviews(net::Loop& loop) : http_(loop) {}

  /// A change of cluster, account or audience makes strangers of all.
  void use(const std::optional<Cluster>& cluster);

  /// Whether the token is of the kind that is reviewed. No other is sent to the API server.
  bool concerns(const Claim& claim) const;
  /// Starts a review if one is due, and calls `then`, now or later, when the claim can be judged.
  void await(const Claim& claim, std::function<void()> then);
  std::optional<std::string> node_of(const Claim& claim) const;
  /// Why a claim has no node.
  net::Response refusal(const Claim& claim) const;

  const Counts& counts() const { return counts_; }

 private:
  struct Holder {
    std::string node;            // "" unless it is admitted
    std::string reviewed_token;  // its hash; "" if the last review settled nothing
    std::optional<net::Response> refusal;
    double asked_at = 0;
    double seen_at = 0;
    net::Pending review;
    std::vector<std::function<void()>> waiting;
  };

  /// Limits the rate of reviews, and allows a burst.
  class Ration {
   public:
    bool take(double now);
    void give_back() { ++left_; }

   private:
    double left_ = 0;
    std::optional<double> counted_at_;
  };

  const Holder* find(const Claim& claim) const;
  bool is_due(const Holder& holder, const std::string& token, double now) const;
  void review(Holder& holder, const std::string& token, double now);
  void conclude(Holder& holder, const std::string& token_hash, const net::HttpReply& reply);
  void note_failure(Holder& holder, const std::string& problem, double now);
  void forget_idle(double now);

  net::HttpClient http_;
  std::optional<Cluster> cluster_;
  std::unordered_map<std::string, Holder> holders_;
  Ration for_strangers_;
  Ration for_admitted_;
  Counts counts_;
  std::optional<double> failing_since_;
  double lenient_until_ = 0;
  double swept_at_ = 0;
};

}  // namespace sonde::monitor
