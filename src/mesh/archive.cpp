#include "mesh/archive.hpp"

#include <zlib.h>

#include <istream>
#include <ostream>

#include "base/errors.hpp"

namespace sonde::mesh {

void Archive::field(std::string& text) {
  text.resize(size(text.size()));
  bytes(text.data(), text.size());
}

void Archive::field(Endpoint& endpoint) {
  std::vector<std::string> words;
  for (const auto& [key, value] : endpoint.labels) words.insert(words.end(), {key, value});
  (*this)(endpoint.name, words);
  for (std::size_t key = 0; key < words.size(); key += 2) {
    endpoint.labels[words[key]] = words[key + 1];
  }
}

void Archive::field(PairSet& pairs) {
  struct Stretch {
    Pair first;
    std::uint32_t count;
  };
  std::vector<Stretch> stretches;
  for (std::uint32_t source = 0; source < pairs.source_limit(); ++source) {
    for (const auto& run : pairs.row(source)) stretches.push_back({{source, run.first}, run.count});
  }
  field(stretches);
  if (!is_restoring()) return;
  pairs = {};
  for (const Stretch& stretch : stretches) pairs.add(stretch.first, stretch.count);
}

std::size_t Archive::size(std::uint64_t count) {
  field(count);
  return count;
}

void Archive::bytes(void* data, std::size_t count) {
  if (count == 0) return;
  const auto length = static_cast<std::streamsize>(count);
  if (is_restoring()) in_->read(static_cast<char*>(data), length);
  // Never 0, so that a file of zeros is no checkpoint.
  checksum_ = crc32_z(checksum_, static_cast<const Bytef*>(data), count) | (1ULL << 32U);
  if (is_restoring()) {
    std::uint64_t stored = 0;
    in_->read(reinterpret_cast<char*>(&stored), sizeof stored);
    if (!*in_ || stored != checksum_) refuse("the checkpoint is damaged or cut short");
  } else {
    out_->write(static_cast<const char*>(data), length);
    out_->write(reinterpret_cast<const char*>(&checksum_), sizeof checksum_);
  }
}

}  // namespace sonde::mesh
