#include "net/loop.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <chrono>
#include <csignal>
#include <list>

namespace sonde::net {

namespace asio = boost::asio;
using boost::system::error_code;
using Seconds = std::chrono::duration<double>;

double steady_now() { return Seconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }
double wall_now() { return Seconds(std::chrono::system_clock::now().time_since_epoch()).count(); }

void prepare_process() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

struct Loop::State {
  asio::io_context context{1};
  std::list<asio::signal_set> signals;

  static void await(asio::signal_set& set, std::function<void()> handle) {
    set.async_wait([&set, handle = std::move(handle)](error_code error, int /*signal*/) {
      if (error) return;
      await(set, handle);
      handle();
    });
  }
};

Loop::Loop() : state_(std::make_unique<State>()) {}
Loop::~Loop() = default;

void Loop::run() {
  const auto keep_running = asio::make_work_guard(state_->context);
  state_->context.restart();
  state_->context.run();
}

// Posted, so that a stop that comes before `run` is not lost to its restart.
void Loop::stop() {
  post([this] { state_->context.stop(); });
}

void Loop::post(std::function<void()> work) { asio::post(state_->context, std::move(work)); }

void Loop::on_signal(int signal, std::function<void()> handle) {
  State::await(state_->signals.emplace_back(state_->context, signal), std::move(handle));
}

asio::io_context& Loop::context() { return state_->context; }

struct Timer::State {
  explicit State(Loop& owner) : loop(owner), timer(owner.context()) {}

  Loop& loop;
  asio::steady_timer timer;
  std::function<void()> call;
  std::uint64_t setting = 0;  // Asio cannot cancel a wait that has already expired
};

Timer::Timer(Loop& loop) : state_(std::make_shared<State>(loop)) {}
Timer::~Timer() { cancel(); }

void Timer::after(double seconds, std::function<void()> call) {
  cancel();
  state_->call = std::move(call);
  auto fire = [state = state_, setting = state_->setting](error_code /*error*/ = {}) {
    if (state->setting == setting) std::exchange(state->call, nullptr)();
  };
  if (seconds <= 0) {
    asio::post(state_->loop.context(), std::move(fire));
    return;
  }
  constexpr double kLongest = 1e8;  // three years, far from overflowing the clock
  state_->timer.expires_after(
      std::chrono::ceil<std::chrono::nanoseconds>(Seconds(std::min(seconds, kLongest))));
  state_->timer.async_wait(std::move(fire));
}

void Timer::cancel() {
  ++state_->setting;
  state_->call = nullptr;
  error_code ignored;
  state_->timer.cancel(ignored);
}

struct Watch::State : std::enable_shared_from_this<State> {
  State(Loop& loop, int number, std::function<void(Ready)> on_ready)
      : descriptor(loop.context(), number), handle(std::move(on_ready)) {}

  void await(Ready ready) {
    const auto side = static_cast<std::size_t>(ready);
    if (!wanted[side] || std::exchange(waiting[side], true)) return;
    using Base = asio::posix::descriptor_base;
    descriptor.async_wait(ready == Ready::kToRead ? Base::wait_read : Base::wait_write,
                          [self = shared_from_this(), ready, side](error_code /*error*/) {
                            self->waiting[side] = false;
                            if (self->wanted[side]) self->handle(ready);
                            self->await(ready);
                          });
  }

  asio::posix::stream_descriptor descriptor;
  std::function<void(Ready)> handle;
  std::array<bool, 2> wanted{};
  std::array<bool, 2> waiting{};
};

Watch::Watch(Loop& loop, int descriptor, std::function<void(Ready)> handle)
    : state_(std::make_shared<State>(loop, descriptor, std::move(handle))) {}

Watch::~Watch() {
  state_->wanted = {};
  state_->descriptor.release();
}

void Watch::want(bool read, bool write) {
  state_->wanted = {read, write};
  state_->await(Ready::kToRead);
  state_->await(Ready::kToWrite);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

}  // namespace sonde::net
