#pragma once

// What an agent and the server say to each other. There is one call, which the agent makes: it
// carries results up, and the reply carries work down. With nothing to do the server holds the
// reply until there is, so one connection, opened from behind NAT, serves both ways.
//
// An agent numbers its results from 1 within a session. It sends from `received` on, and forgets
// up to `stored`, so a retry counts once and a server that crashed is sent what it lost.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "probe/runner.hpp"

namespace sonde::probe {

constexpr std::string_view kExchangePath = "/api/v1/agent/exchange";
/// A secret that an agent makes up when it starts. The server knows it again by this when its token
/// has changed and cannot be reviewed.
constexpr const char* kSecretHeader = "sonde-agent-secret";
constexpr std::size_t kMaxReports = 5000;  // in one request
constexpr double kHeldIntervals = 5;  // the longest that a reply is held, in `Answer::interval`s

/// A result on its way to the server.
struct Report {
  std::string mesh;
  std::string target;
  Outcome outcome;
  double age = 0;  ///< seconds since the probe ended: clocks need not agree
};

struct Call {
  std::string source;
  std::string session;
  std::uint64_t oldest = 1;  ///< the number of the oldest result that the agent still holds
  std::uint64_t first = 1;   ///< the number of `reports[0]`
  std::vector<Report> reports{};
  double wait = 0;  ///< how long the server may hold the reply
  bool wants_work = true;
};

struct Answer {
  std::uint64_t received = 0;
  std::uint64_t stored = 0;
  double interval = 1;  ///< how often a busy agent should call
  std::vector<Task> tasks{};
};

/// Results measured elsewhere. Each has an id, which its sender makes up.
struct Posting {
  std::string source;
  std::vector<Report> reports;
  std::vector<std::string> ids;
};

// The readers throw InputError.
std::string write_call(const Call& call);
Call read_call(std::string_view json);
std::string write_answer(const Answer& answer);
Answer read_answer(std::string_view json);
Posting read_posting(std::string_view json);

/// "ok", "fail" or "none".
std::string_view status_word(Reason reason);

}  // namespace sonde::probe
