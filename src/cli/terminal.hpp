#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

namespace sonde::cli {

/// Writes a result to standard output.
void print_result(std::string_view text);

/// Writes "sonde: message" to standard error.
void tell_user(std::string_view message);

/// While it lives, shows on a terminal what is going on, once that has taken over a second.
class Progress {
 public:
  explicit Progress(std::string activity);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Reports the share done, from any thread. Without it, only the time taken is shown.
  void update(double share);

 private:
  void show_until_done();

  std::string activity_;
  std::mutex mutex_;
  std::condition_variable wake_;
  double share_ = -1;
  bool done_ = false;
  std::thread painter_;
};

}  // namespace sonde::cli
