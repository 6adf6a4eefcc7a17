#include "monitor/store.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <chrono>
#include <cstring>
#include <filesystem>

#include "base/errors.hpp"
#include "io/output.hpp"
#include "monitor/database.hpp"
#include "net/log.hpp"

namespace sonde::monitor {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxWaitingBytes = 64U << 20U;
constexpr std::chrono::milliseconds kRetryPause{500};

std::size_t size_of(const std::vector<Store::Value>& values) {
  std::size_t bytes = 0;
  for (const Store::Value& value : values) {
    bytes += sizeof value;
    if (const auto* const blob = std::get_if<Store::Blob>(&value)) bytes += blob->bytes.size();
  }
  return bytes;
}

net::Descriptor lock_directory(const std::string& data_dir) {
  std::error_code error;
  if (fs::create_directories(data_dir, error))
    fs::permissions(data_dir, fs::perms::others_all, fs::perm_options::remove);
  net::Descriptor lock(
      ::open((fs::path(data_dir) / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!lock)
    refuse("cannot write in {}: {}", data_dir, error ? error.message() : std::strerror(errno));
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    throw std::runtime_error(fmt::format("another server is using {}", data_dir));
  }
  // A server that was killed may have been writing a checkpoint.
  for (const fs::directory_entry& entry : fs::directory_iterator(data_dir)) {
    if (entry.path().extension() == ".part" &&
        entry.path().stem().stem().extension() == ".checkpoint")
      fs::remove(entry);
  }
  return lock;
}

}  // namespace

Store::Store(std::string data_dir, Retention retention)
    : data_dir_(std::move(data_dir)),
      lock_(lock_directory(data_dir_)),
      database_(std::make_unique<SQLite::Database>(open_database(data_dir_, true))),
      retention_(retention),
      writer_([this] { write_until_stopped(); }) {}

Store::~Store() {
  commit();
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  writer_.join();
}

void Store::set_retention(Retention retention) {
  const std::scoped_lock lock(mutex_);
  retention_ = retention;
}

Retention Store::retention() const {
  const std::scoped_lock lock(mutex_);
  return retention_;
}

void Store::stage(const char* sql, std::vector<Value> values) {
  staged_.push_back({sql, std::move(values)});
}

void Store::commit() {
  if (staged_.empty()) return;
  const std::scoped_lock lock(mutex_);
  for (Statement& statement : std::exchange(staged_, {})) {
    health_.waiting_bytes += size_of(statement.values);
    queue_.push_back(std::move(statement));
  }
  queued_ticket_ = ++tickets_;
  changed_.notify_all();
}

void Store::flush(double seconds) {
  commit();
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::duration<double>(seconds),
                    [&] { return health_.committed == tickets_ || !health_.error.empty(); });
}

void Store::save_file(const std::string& name, std::string bytes) {
  const std::scoped_lock lock(mutex_);
  files_[name] = std::move(bytes);
  changed_.notify_all();
}

void Store::trim(double wall) {
  const std::scoped_lock lock(mutex_);
  trim_at_ = wall;
  changed_.notify_all();
}

Store::Health Store::health() const {
  const std::scoped_lock lock(mutex_);
  return health_;
}

bool Store::is_swamped() const { return health().waiting_bytes > kMaxWaitingBytes; }

void Store::write(const Statements& statements) {
  if (statements.empty()) return;
  SQLite::Transaction transaction(*database_);
  std::map<const char*, SQLite::Statement> prepared;
  for (const auto& [sql, values] : statements) {
    SQLite::Statement& statement = prepared.try_emplace(sql, *database_, sql).first->second;
    int index = 0;
    for (const Value& value : values) {
      std::visit(
          [&]<typename Type>(const Type& item) {
            if constexpr (std::is_same_v<Type, Blob>) {
              statement.bindNoCopy(++index, item.bytes.data(), static_cast<int>(item.bytes.size()));
            } else {
              statement.bind(++index, item);
            }
          },
          value);
    }
    statement.exec();
    statement.reset();
  }
  transaction.commit();
}

void Store::write_files(const std::map<std::string, std::string>& files) const {
  constexpr std::size_t kPiece = 1U << 20U;  // Output copies what it is given
  for (const auto& [name, bytes] : files) {
    try {
      io::Output file(fs::path(data_dir_) / name);
      for (std::size_t at = 0; at < bytes.size(); at += kPiece)
        file.write(std::string_view(bytes).substr(at, kPiece));
      file.commit();
    } catch (const std::exception& error) {
      net::log("{}", error.what());
    }
  }
}

void Store::report(const std::string& error) {
  if (std::exchange(health_.error, error) != error) {
    net::log("{}", error.empty() ? "history is being written again"
                                 : "cannot write history, and will keep trying: " + error);
  }
  changed_.notify_all();
}

void Store::write_until_stopped() {
  Statements statements;
  std::unique_lock lock(mutex_);
  for (bool is_last = false; !is_last;) {
    if (health_.error.empty()) {
      changed_.wait(
          lock, [&] { return stopping_ || !queue_.empty() || !files_.empty() || trim_at_ > 0; });
    } else {
      changed_.wait_for(lock, kRetryPause, [&] { return stopping_; });
    }
    is_last = stopping_;
    std::ranges::move(std::exchange(queue_, {}), std::back_inserter(statements));
    const Health goal{queued_ticket_, "", health_.waiting_bytes};
    const Retention retention = retention_;
    const double wall = std::exchange(trim_at_, 0);
    auto files = std::exchange(files_, {});
    try {
      lock.unlock();
      write(statements);
      statements.clear();
      lock.lock();
      health_.committed = goal.committed;
      health_.waiting_bytes -= goal.waiting_bytes;
      report("");
      lock.unlock();
      write_files(std::exchange(files, {}));
      const double bytes = wall > 0 ? enforce_retention(*database_, data_dir_, retention, wall) : 0;
      lock.lock();
      if (wall > 0) health_.disk_bytes = bytes;
    } catch (const std::exception& error) {
      if (!lock) lock.lock();
      report(error.what());
    }
  }
}

}  // namespace sonde::monitor
