#pragma once

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <optional>
#include <string_view>

namespace sonde::net {

/// Why a request or a probe did not succeed. History stores the numbers: add only at the end.
enum class Reason : std::uint8_t {
  kNone,
  kLocal,  ///< the fault is on this side, so nothing was learnt about the other
  kRefused,
  kTimeout,
  kDns,
  kTls,
  kStatus,
  kUnreachable,
  kProtocol,
  kContent,
  kSlow,
  kWarning,
  kCritical,
  kFailed,  ///< the prober did not say
};

struct ReasonName {
  std::string_view word;
  std::string_view phrase;
};

constexpr std::array<ReasonName, 14> kReasons = {{{"", ""},
                                                  {"local", "local error"},
                                                  {"refused", "connection refused"},
                                                  {"timeout", "timed out"},
                                                  {"dns", "name not resolved"},
                                                  {"tls", "TLS failed"},
                                                  {"status", "unexpected HTTP status"},
                                                  {"unreachable", "unreachable"},
                                                  {"protocol", "broken reply"},
                                                  {"content", "unexpected content"},
                                                  {"slow", "too slow"},
                                                  {"warning", "the command warned"},
                                                  {"critical", "the command failed"},
                                                  {"failed", "failed"}}};

constexpr const ReasonName& name_of(Reason reason) {
  return kReasons.at(static_cast<std::size_t>(reason));
}

inline std::optional<Reason> reason_named(std::string_view word) {
  const auto* const found = std::ranges::find(kReasons, word, &ReasonName::word);
  if (found == kReasons.end()) return std::nullopt;
  return static_cast<Reason>(found - kReasons.begin());
}

/// What an `errno` from connecting or sending says about the other end.
constexpr Reason reason_of_errno(int error) {
  switch (error) {
    case ECONNREFUSED:
    case ECONNRESET:
      return Reason::kRefused;
    case ETIMEDOUT:
      return Reason::kTimeout;
    case EHOSTUNREACH:
    case EHOSTDOWN:
    case ENETUNREACH:
    case ENETDOWN:
    case EACCES:  // a firewall or a prohibiting route
    case EPERM:
      return Reason::kUnreachable;
    default:
      return Reason::kLocal;
  }
}

}  // namespace sonde::net
