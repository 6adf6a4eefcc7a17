#include "base/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <array>
#include <future>
#include <optional>

namespace sonde {

void limit_threads(std::size_t count) {
  static std::optional<tbb::global_control> limit;
  limit.reset();
  if (count > 0) limit.emplace(tbb::global_control::max_allowed_parallelism, count);
}

void parallel_each(std::size_t count, const std::function<void(std::size_t)>& work) {
  if (count <= 1) {  // starting the threads takes longer than a small job
    if (count == 1) work(0);
    return;
  }
#ifdef __SANITIZE_THREAD__
  // ThreadSanitizer cannot see how a stock oneTBB hands work over, and would report each task.
  constexpr std::size_t kThreads = 4;
  const auto take_turns = [&](std::size_t first) {
    for (std::size_t index = first; index < count; index += kThreads) work(index);
  };
  std::array<std::future<void>, kThreads> threads;
  for (std::size_t at = 0; at < kThreads; ++at) {
    threads.at(at) = std::async(std::launch::async, take_turns, at);
  }
  for (std::future<void>& thread : threads) thread.get();
#else
  // Isolated, or a thread that waits here could take up an unrelated outer task and finish late.
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, work); });
#endif
}

void parallel_pieces(std::size_t count, std::size_t piece,
                     const std::function<void(std::size_t, std::size_t)>& work) {
  parallel_each(piece_count(count, piece), [&](std::size_t index) {
    work(index * piece, std::min(count, (index + 1) * piece));
  });
}

}  // namespace sonde
