#include "monitor/access.hpp"

#include <absl/strings/match.h>

#include "io/text.hpp"
#include "probe/protocol.hpp"

namespace sonde::monitor {
namespace {

/// A page can reach loopback from its own origin, or by having its own name resolve there.
bool is_from_foreign_page(const net::Request& request) {
  const std::string host = request.header("host");
  const std::string origin = request.header("origin");
  const std::string site = request.header("sec-fetch-site");
  const auto place = net::parse_host_port(host);
  return !place || !net::is_loopback(place->host) || site == "cross-site" || site == "same-site" ||
         (!origin.empty() && origin != "http://" + host && origin != "https://" + host);
}

Claim claim_of(const net::Request& request) {
  const std::string header = request.header("authorization");
  if (!absl::StartsWithIgnoreCase(header, "bearer ")) return {};
  return {std::string(io::trim(std::string_view(header).substr(header.find(' ')))),
          request.header(probe::kSecretHeader)};
}

}  // namespace

Access::Access(const std::string& tokens_file, TokenReviews& reviews) : reviews_(&reviews) {
  if (!tokens_file.empty()) tokens_.emplace(tokens_file);
}

void Access::await(const net::Request& request, std::function<void()> then) const {
  reviews_->await(claim_of(request), std::move(then));
}

std::optional<Identity> Access::identify(const net::Request& request) const {
  if (!tokens_) return Identity{Role::kAdmin};
  const Claim claim = claim_of(request);
  if (const auto node = reviews_->node_of(claim)) return Identity{Role::kAgent, *node};
  return tokens_->find(claim.token);
}

std::optional<net::Response> Access::refusal(const net::Request& request, Role role) const {
  if (!tokens_ && is_from_foreign_page(request)) {
    return net::error_response(403, "without tokens, only a loopback host and origin are served");
  }
  const std::optional<Identity> identity = identify(request);
  if (!identity && role == Role::kAgent && reviews_->concerns(claim_of(request)))
    return reviews_->refusal(claim_of(request));
  if (!identity) return net::error_response(401, "a valid token is needed");
  if (identity->role != role && identity->role != Role::kAdmin) {
    return net::error_response(403, "this token does not allow that");
  }
  // A form cannot send this type, and a script on another origin must first ask, and is refused.
  if (request.method == "POST" &&
      !absl::StartsWithIgnoreCase(request.header("content-type"), "application/json")) {
    return net::error_response(415, "send Content-Type: application/json");
  }
  return std::nullopt;
}

std::optional<net::Response> Access::refusal(const net::Request& request,
                                             const std::string& source) const {
  const std::optional<Identity> identity = identify(request);
  if (identity && identity->speaks_for(source)) return std::nullopt;
  return net::error_response(403, "this token does not speak for " + io::quoted(source));
}

}  // namespace sonde::monitor
