#include <absl/strings/str_replace.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>

#include "base/errors.hpp"
#include "io/text.hpp"
#include "probe/kinds.hpp"

namespace sonde::probe {
namespace {

/// The command line for a job. Each word stays one word, and only the configuration makes options.
std::vector<std::string> command_line(const Commands& commands, const Job& job) {
  const auto found = commands.find(job.spec.command);
  if (found == commands.end()) {
    refuse("the command {} is not in this source's configuration", io::quoted(job.spec.command));
  }
  std::vector<std::string> words = found->second;
  for (std::size_t at = 1; at < words.size(); ++at) {
    const bool was_option = words[at].starts_with('-');
    absl::StrReplaceAll(
        {{"{address}", job.address}, {"{target}", job.target}, {"{source}", job.source}},
        &words[at]);
    if (words[at].starts_with('-') && !was_option) {
      refuse("{} would be read as an option", io::quoted(words[at]));
    }
  }
  return words;
}

/// Starts a program in a process group of its own, with `output` as its only open file.
pid_t spawn(std::vector<std::string> words, int output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t at = 0; at < words.size(); ++at) arguments[at] = words[at].data();
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, words[0].c_str(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + words[0]);
  return child;
}

/// Runs a command and judges it by its exit status, as Nagios does.
class ExecProbe : public net::OperationOf<Outcome> {
 public:
  ExecProbe(Context& context, const Job& job, Done done)
      : OperationOf(context.loop, std::move(done)),
        context_(context),
        warning_is_ok_(job.spec.warning_is_ok) {}
  ExecProbe(const ExecProbe&) = delete;
  ExecProbe& operator=(const ExecProbe&) = delete;

  // The child is collected only after this, so the group's number cannot have been reused.
  ~ExecProbe() override {
    if (child_ == 0) return;
    ::kill(-child_, SIGKILL);
    context_.reaper.reap(child_);
  }

  void start(const Job& job) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail();
    output_ = net::Descriptor(ends[0]);
    const net::Descriptor childs_end(ends[1]);
    ::fcntl(output_.get(), F_SETFL, O_NONBLOCK);
    child_ = spawn(command_line(context_.commands, job), childs_end.get());
    exit_ = net::Descriptor(static_cast<int>(::syscall(SYS_pidfd_open, child_, 0)));
    if (!exit_) fail();

    output_watch_.emplace(context_.loop, output_.get(), [this](auto /*read*/) { read_output(); });
    output_watch_->want(true, false);
    exit_watch_.emplace(context_.loop, exit_.get(), [this](auto /*read*/) { conclude(); });
    exit_watch_->want(true, false);
    set_deadline(job.spec.timeout, [this] { finish({Reason::kTimeout, "timed out"}); });
  }

 private:
  static constexpr std::size_t kKeptBytes = 4096;

  [[noreturn]] static void fail() {
    throw std::system_error(errno, std::generic_category(), "cannot run the command");
  }

  void read_output() {
    std::array<char, 16384> chunk{};
    const ssize_t size = ::read(output_.get(), chunk.data(), chunk.size());
    if (size == 0) output_watch_.reset();
    if (size > 0)
      text_.append(chunk.data(), std::min<std::size_t>(size, kKeptBytes - text_.size()));
  }

  void conclude() {
    siginfo_t end{};
    ::waitid(P_PID, child_, &end, WEXITED | WNOHANG | WNOWAIT);
    if (end.si_pid == 0) return;
    exit_watch_.reset();
    read_output();
    if (end.si_code == CLD_EXITED) {
      finish(judge_plugin(end.si_status, text_, warning_is_ok_));
    } else {
      finish({Reason::kLocal, fmt::format("the command died of signal {}", end.si_status)});
    }
  }

  Context& context_;
  bool warning_is_ok_;
  pid_t child_ = 0;
  std::string text_;
  net::Descriptor output_;
  net::Descriptor exit_;
  std::optional<net::Watch> output_watch_;
  std::optional<net::Watch> exit_watch_;
};

}  // namespace

Outcome judge_plugin(int status, std::string_view output, bool warning_is_ok) {
  if (status == 0 || (status == 1 && warning_is_ok)) return {};
  // Performance data follows a bar.
  const std::string said(io::trim(output.substr(0, output.find_first_of("|\n"))));
  if (status <= 2) return {status == 1 ? Reason::kWarning : Reason::kCritical, said};
  return {Reason::kLocal, fmt::format("exit status {}: {}", status, said)};
}

void Reaper::reap(pid_t child) {
  children_.push_back(child);
  sweep();
}

void Reaper::sweep() {
  std::erase_if(children_, [](pid_t child) { return ::waitpid(child, nullptr, WNOHANG) != 0; });
  if (!children_.empty()) timer_.after(0.05, [this] { sweep(); });
}

net::Pending start_exec(Context& context, const Job& job, Done done) {
  auto probe = std::make_unique<ExecProbe>(context, job, std::move(done));
  probe->start(job);
  return probe;
}

}  // namespace sonde::probe
