#include "monitor/token_reviews.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "monitor/credentials.hpp"
#include "net/json.hpp"
#include "net/log.hpp"

namespace sonde::monitor {
namespace {

using net::Json;

constexpr double kReviewsPerSecond = 20;
constexpr double kBurst = 100;
constexpr double kReviewTimeout = 5;  // within an agent's own
constexpr double kShortestGap = 1;    // between two reviews for one holder
constexpr double kRefusalLife = 10;
constexpr double kIdleLife = 600;
/// Tokens expire during a long outage, and afterwards the kubelets need a while to replace them.
constexpr double kLongestLeniency = 300;

std::string key_of(const Claim& claim) {
  return claim.secret.empty() ? sha256(claim.token) : "secret " + sha256(claim.secret);
}

/// A node, or why there is none.
struct Verdict {
  std::string node;
  std::string objection{};
};

/// Throws if the reply is no review at all.
Verdict read_verdict(const Cluster& cluster, const net::HttpReply& reply) {
  if (!reply.succeeded()) refuse("{}", cluster.api.problem(reply));
  const Json review = net::parse_json(reply.body);
  if (net::text_at(review, "kind", "") != "TokenReview") refuse("the reply is not a TokenReview");
  const Json& status = net::object_at(review, "status");
  if (!net::flag_at(status, "authenticated", false)) {
    return {"", "Kubernetes refuses this token: " + net::text_at(status, "error", "it is unknown")};
  }
  // An authenticator that knows nothing of audiences accepts a token that was meant for any.
  if (std::ranges::count(net::array_at(status, "audiences"), Json(cluster.audience)) == 0) {
    return {"", fmt::format("this token's audience is not {}", cluster.audience)};
  }
  const Json& user = net::object_at(status, "user");
  const std::string account =
      fmt::format("system:serviceaccount:{}:{}", cluster.own_namespace, cluster.agents_account);
  if (net::text_at(user, "username", "") != account) {
    return {"", fmt::format("this token's account is not {}", account)};
  }
  const Json& nodes =
      net::array_at(net::object_at(user, "extra"), "authentication.kubernetes.io/node-name");
  if (nodes.size() != 1 || !nodes[0].is_string()) {
    return {"", "this token names no node: it must be a pod's, on Kubernetes 1.30 or later"};
  }
  return {nodes[0].get<std::string>()};
}

}  // namespace

bool TokenReviews::Ration::take(double now) {
  left_ = counted_at_ ? std::min(kBurst, left_ + kReviewsPerSecond * (now - *counted_at_)) : kBurst;
  counted_at_ = now;
  if (left_ < 1) return false;
  --left_;
  return true;
}

void TokenReviews::use(const std::optional<Cluster>& cluster) {
  if (std::exchange(cluster_, cluster) == cluster) return;
  for (const auto& [key, holder] : std::exchange(holders_, {})) {
    for (const auto& then : holder.waiting) then();
  }
}

bool TokenReviews::concerns(const Claim& claim) const {
  const bool is_web_token = std::ranges::count(claim.token, '.') == 2;
  return is_web_token && cluster_ && !cluster_->agents_account.empty();
}

const TokenReviews::Holder* TokenReviews::find(const Claim& claim) const {
  const auto found = concerns(claim) ? holders_.find(key_of(claim)) : holders_.end();
  return found == holders_.end() ? nullptr : &found->second;
}

std::optional<std::string> TokenReviews::node_of(const Claim& claim) const {
  const Holder* const holder = find(claim);
  if (holder == nullptr || holder->node.empty()) return std::nullopt;
  return holder->node;
}

net::Response TokenReviews::refusal(const Claim& claim) const {
  const Holder* const holder = find(claim);
  if (holder != nullptr && holder->refusal) return *holder->refusal;
  return net::error_response(429, "too many tokens await review");
}

bool TokenReviews::is_due(const Holder& holder, const std::string& token, double now) const {
  const double life = holder.node.empty() ? kRefusalLife : cluster_->review_every;
  const double age = now - holder.asked_at;
  return !holder.review && age >= kShortestGap &&
         (age >= life || holder.reviewed_token != sha256(token));
}

void TokenReviews::await(const Claim& claim, std::function<void()> then) {
  if (!concerns(claim)) {
    then();
    return;
  }
  const double now = net::steady_now();
  forget_idle(now);
  const Holder* const known = find(claim);
  Ration& ration = known != nullptr && !known->node.empty() ? for_admitted_ : for_strangers_;
  const bool may_ask = (known == nullptr || is_due(*known, claim.token, now)) && ration.take(now);
  if (known == nullptr && !may_ask) {
    then();
    return;
  }
  Holder& holder = holders_[key_of(claim)];
  holder.seen_at = now;
  if (may_ask) review(holder, claim.token, now);
  if (holder.review && holder.node.empty()) {
    holder.waiting.push_back(std::move(then));
  } else {
    then();
  }
}

void TokenReviews::review(Holder& holder, const std::string& token, double now) {
  const Json question = {
      {"apiVersion", "authentication.k8s.io/v1"},
      {"kind", "TokenReview"},
      {"spec", {{"token", token}, {"audiences", Json::array({cluster_->audience})}}}};
  net::HttpRequest request = cluster_->api.request("/apis/authentication.k8s.io/v1/tokenreviews",
                                                   net::dump_json(question));
  request.timeout = kReviewTimeout;
  holder.asked_at = now;
  holder.review = http_.send(std::move(request),
                             [this, &holder, hash = sha256(token)](const net::HttpReply& reply) {
                               holder.review.reset();
                               conclude(holder, hash, reply);
                               for (const auto& then : std::exchange(holder.waiting, {})) then();
                             });
}

void TokenReviews::conclude(Holder& holder, const std::string& token_hash,
                            const net::HttpReply& reply) {
  const double now = net::steady_now();
  holder.reviewed_token.clear();
  Verdict verdict;
  try {
    verdict = read_verdict(*cluster_, reply);
  } catch (const InputError& error) {
    note_failure(holder, error.what(), now);
    return;
  }
  if (const auto since = std::exchange(failing_since_, std::nullopt)) {
    net::log("Kubernetes reviews tokens again");
    lenient_until_ = std::max(lenient_until_, now + std::min(now - *since, kLongestLeniency));
  }
  if (verdict.node.empty()) {
    ++counts_.refused;
    if (!holder.node.empty() && now < lenient_until_) return;
    if (!holder.node.empty())
      net::log("the agent of {} is out: {}", holder.node, verdict.objection);
    holder.refusal = net::error_response(401, verdict.objection);
  } else {
    ++counts_.accepted;
    // A node's first agent is free, so that a whole fleet gets in soon after a restart.
    const auto has_node = [&](const auto& entry) { return entry.second.node == verdict.node; };
    if (holder.node.empty() && std::ranges::none_of(holders_, has_node)) for_strangers_.give_back();
  }
  holder.node = verdict.node;
  holder.reviewed_token = token_hash;
}

void TokenReviews::note_failure(Holder& holder, const std::string& problem, double now) {
  ++counts_.failed;
  holder.refusal = net::error_response(503, "Kubernetes cannot review tokens just now");
  if (failing_since_) return;
  failing_since_ = now;
  net::log("cannot review tokens, so only known agents are admitted: {}", problem);
}

void TokenReviews::forget_idle(double now) {
  if (now - swept_at_ < kRefusalLife) return;
  swept_at_ = now;
  std::erase_if(holders_, [&](const auto& entry) {
    const Holder& holder = entry.second;
    return !holder.review &&
           now - holder.seen_at > (holder.node.empty() ? kRefusalLife : kIdleLife);
  });
}

}  // namespace sonde::monitor
