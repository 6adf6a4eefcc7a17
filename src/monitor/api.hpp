#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>

#include "monitor/access.hpp"
#include "monitor/page.hpp"
#include "monitor/views.hpp"
#include "net/http_server.hpp"

namespace sonde::monitor {

/// Answers HTTP requests. Some it holds: an agent's until there is work, a posting until it is on
/// disk, and a probe until its result is in.
class Api {
 public:
  /// `has_work` is called when a request has given a source more to do.
  Api(net::Loop& loop, Parts parts, Access access, std::function<void()> has_work);

  void use(Access access) { access_ = std::move(access); }
  /// Until every mesh has started, results would have nowhere to go.
  void set_ready() { is_ready_ = true; }

  void admit(const net::Request& request, const net::HttpServer::Decide& decide) const;
  void serve(const net::Request& request, const net::Reply& reply);

  /// Gives held agents whatever work there now is.
  void offer_work();
  /// Answers the held requests that are done or have waited long enough. Call it often.
  void release();
  void note_report(const std::string& source, const probe::Report& report);

 private:
  struct Route;
  struct HeldCall {
    probe::Call call;
    net::Reply reply;
    double until;
  };
  struct HeldPosting {
    std::uint64_t ticket;
    Monitor::Intake intake;
    net::Reply reply;
  };
  struct HeldProbe {
    std::string mesh;
    std::string source;
    std::string target;
    net::Reply reply;
    double until;
  };

  static const Route* route_of(const net::Request& request);
  std::optional<net::Response> refusal_of(const net::Request& request) const;
  const Mesh& mesh_of(const net::Request& request) const;
  std::pair<Mesh*, Pair> find_pair(const std::string& mesh, const std::string& source,
                                   const std::string& target) const;
  net::Response verdicts(const net::Request& request) const;
  void exchange(const net::Request& request, const net::Reply& reply);
  void post_results(const net::Request& request, const net::Reply& reply);
  void release_postings();
  void probe_now(const net::Request& request, const net::Reply& reply);

  Parts parts_;
  Page page_;
  Access access_;
  std::function<void()> has_work_;
  net::Timer posting_timer_;
  bool is_ready_ = false;
  std::list<HeldCall> calls_;
  std::list<HeldPosting> postings_;
  std::list<HeldProbe> probes_;
};

}  // namespace sonde::monitor
