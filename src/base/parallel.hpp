#pragma once

#include <cstddef>
#include <functional>

namespace sonde {

/// Caps the threads that all later work uses. 0 means one per core.
void limit_threads(std::size_t count);

/// Calls `work(begin, end)` on consecutive pieces of 0 .. count, `piece` long but for the last, on
/// several threads. The pieces do not depend on the number of threads, so results that are kept
/// per piece (`begin / piece`) and combined in order are repeatable.
void parallel_pieces(std::size_t count, std::size_t piece,
                     const std::function<void(std::size_t begin, std::size_t end)>& work);

/// Calls `work(index)` for each of 0 .. count, on several threads. For tasks that are each large.
void parallel_each(std::size_t count, const std::function<void(std::size_t index)>& work);

/// How many pieces parallel_pieces makes.
constexpr std::size_t piece_count(std::size_t count, std::size_t piece) {
  return (count + piece - 1) / piece;
}

}  // namespace sonde
