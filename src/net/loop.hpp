#pragma once

// An event loop, and the few things that wait on it. They hide Asio, which is slow to compile.
// All but Loop::post and Loop::stop belong to the loop's thread, and must not outlive the loop.

#include <functional>
#include <memory>
#include <utility>

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming): the name is Boost's
}

namespace sonde::net {

/// Seconds on a clock that never steps.
double steady_now();
/// Seconds since the Unix epoch.
double wall_now();

/// Readies the process for many sockets: raises its descriptor limit as far as it may, and makes
/// a broken pipe or an overgrown file an error rather than a fatal signal.
void prepare_process();

class Loop {
 public:
  Loop();
  ~Loop();

  /// Handles events until `stop`. It may be run again.
  void run();
  void stop();
  void post(std::function<void()> work);
  /// Calls `handle` on the loop each time the signal arrives.
  void on_signal(int signal, std::function<void()> handle);

  boost::asio::io_context& context();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// One call in the future. Setting it again or destroying it, even from that call, cancels it.
class Timer {
 public:
  explicit Timer(Loop& loop);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer();

  void after(double seconds, std::function<void()> call);
  void cancel();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Reports that a descriptor is ready, for as long as it is. Destroy it before closing that.
class Watch {
 public:
  enum class Ready { kToRead, kToWrite };

  Watch(Loop& loop, int descriptor, std::function<void(Ready)> handle);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  void want(bool read, bool write);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// Work in progress. Destroying it abandons the work and frees all that it holds.
class Operation {
 public:
  virtual ~Operation() = default;
};
using Pending = std::unique_ptr<Operation>;

/// An operation that ends with one outcome. The callback comes from the loop, never from inside
/// the operation, so it may destroy the operation.
template <typename Outcome>
class OperationOf : public Operation {
 public:
  using Done = std::function<void(Outcome)>;

 protected:
  OperationOf(Loop& loop, Done done) : timer_(loop), done_(std::move(done)) {}

  void set_deadline(double seconds, std::function<void()> expire) {
    if (done_) timer_.after(seconds, std::move(expire));
  }

  /// Only the first outcome counts.
  void finish(Outcome outcome) {
    if (!done_) return;
    timer_.after(0, [done = std::exchange(done_, nullptr), outcome = std::move(outcome)]() mutable {
      done(std::move(outcome));
    });
  }

 private:
  Timer timer_;
  Done done_;
};

}  // namespace sonde::net
