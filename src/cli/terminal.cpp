#include "cli/terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <utility>

#include "base/stopwatch.hpp"
#include "io/output.hpp"
#include "io/text.hpp"

namespace sonde::cli {

void print_result(std::string_view text) {
  io::Output output;
  output.write(text);
  output.commit();
}

void tell_user(std::string_view message) {
  fmt::print(stderr, "sonde: {}\n", io::printable(message));
}

Progress::Progress(std::string activity) : activity_(std::move(activity)) {
  if (::isatty(STDERR_FILENO) != 0) painter_ = std::thread([this] { show_until_done(); });
}

Progress::~Progress() {
  {
    const std::lock_guard lock(mutex_);
    done_ = true;
  }
  wake_.notify_one();
  if (painter_.joinable()) painter_.join();
}

void Progress::update(double share) {
  const std::lock_guard lock(mutex_);
  share_ = share;
}

void Progress::show_until_done() {
  constexpr std::string_view kClearLine = "\r\x1b[K";
  const Stopwatch stopwatch;
  std::unique_lock lock(mutex_);
  const auto is_done = [this] { return done_; };
  if (wake_.wait_for(lock, std::chrono::seconds(1), is_done)) return;
  do {
    fmt::print(stderr, "{}{}{} ({:.0f} s)", kClearLine, io::printable(activity_),
               share_ < 0 ? "" : fmt::format(" {:.0f}%", 100 * share_), stopwatch.seconds());
  } while (!wake_.wait_for(lock, std::chrono::milliseconds(200), is_done));
  fmt::print(stderr, "{}", kClearLine);
}

}  // namespace sonde::cli
