#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "monitor/history.hpp"
#include "net/http_server.hpp"

namespace sonde::monitor {

/// Cuts rounds into the windows that the page's map shows. A window is a few hundred blocks a side
/// at most, so its size does not depend on the mesh's. One thread uses this at a time.
class MapViews {
 public:
  explicit MapViews(std::string data_dir);
  ~MapViews();

  /// `latest` is the last round to have closed, if one has since the server started.
  net::Response window(const net::Request& request, const std::string& mesh,
                       const std::shared_ptr<const StoredRound>& latest);

 private:
  struct Picture;

  const History& history();
  /// Null if the history does not have that round whole.
  Picture* picture_of(const std::string& mesh, std::uint64_t round, const StoredRound* latest);

  std::string data_dir_;
  std::optional<History> history_;
  std::deque<std::unique_ptr<Picture>> pictures_;  // the newest first
};

}  // namespace sonde::monitor
