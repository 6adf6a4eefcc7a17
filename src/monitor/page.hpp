#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "monitor/map_views.hpp"
#include "monitor/views.hpp"

namespace sonde::monitor {

/// The live page, and what only it asks of the server. No answer grows with the mesh.
class Page {
 public:
  Page(net::Loop& loop, Parts parts);

  static net::Response document(bool needs_token);
  /// The status, with recent incidents, and with its lists cut short.
  net::Response overview(Moment now) const;
  /// The source or the target that the request names, and its latest probes.
  static net::Response endpoint(const Mesh& mesh, const net::Request& request, Moment now);
  /// A window on a round. It is cut on another thread, since an old round of a large mesh takes
  /// seconds to read and the rounds must not wait.
  void map(const Mesh& mesh, const net::Request& request, const net::Reply& reply);

 private:
  struct Job {
    net::Request request;
    std::string mesh;
    std::shared_ptr<const StoredRound> latest;
    net::Reply reply;
  };

  void work(const std::stop_token& stop);
  net::Response answer(const Job& job);

  net::Loop& loop_;
  Parts parts_;
  MapViews views_;  // the worker's alone
  std::mutex mutex_;
  std::condition_variable_any has_job_;
  std::deque<Job> jobs_;
  std::jthread worker_;  // started by the first job; last, so that it ends first
};

}  // namespace sonde::monitor
