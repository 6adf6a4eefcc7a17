#include "monitor/blocks.hpp"

#include <zstd.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <tuple>
#include <utility>

namespace sonde::monitor {
namespace {

constexpr double kLatencyUnit = 1e-6;
constexpr double kLatencySteps = 50;  // for each factor of e

[[noreturn]] void damaged() { throw std::runtime_error("a block of the history is damaged"); }

std::string compress(std::string_view bytes) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string block(ZSTD_compressBound(bytes.size()), '\0');
  block.resize(
      ZSTD_compress2(context.get(), block.data(), block.size(), bytes.data(), bytes.size()));
  block.shrink_to_fit();
  return block;
}

std::string expand(std::string_view block) {
  const unsigned long long size = ZSTD_getFrameContentSize(block.data(), block.size());
  // Zstandard packs at most 128 KiB into 4 bytes.
  if (size > std::min<std::uint64_t>(1ULL << 32U, block.size() << 15U)) damaged();
  std::string bytes(size, '\0');
  if (ZSTD_decompress(bytes.data(), size, block.data(), block.size()) != size) damaged();
  return bytes;
}

/// Seven bits to a byte, lowest first.
void put(std::string& bytes, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7U) bytes += static_cast<char>(number | 0x80U);
  bytes += static_cast<char>(number);
}

void put_text(std::string& bytes, const std::string& text) {
  put(bytes, text.size());
  bytes += text;
}

class Cursor {
 public:
  explicit Cursor(std::string_view block) : bytes_(expand(block)) {}

  std::uint64_t number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && at_ < bytes_.size(); shift += 7) {
      const auto byte = static_cast<unsigned char>(bytes_[at_++]);
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    damaged();
  }

  /// Of items that each take a byte or more.
  std::size_t count() {
    const std::uint64_t value = number();
    if (value > bytes_.size() - at_) damaged();
    return value;
  }

  std::string text() {
    const std::size_t size = count();
    at_ += size;
    return bytes_.substr(at_ - size, size);
  }

 private:
  std::string bytes_;
  std::size_t at_ = 0;
};

}  // namespace

std::string pack_samples(std::vector<Sample> samples) {
  std::ranges::sort(samples, {},
                    [](const Sample& sample) { return std::tie(sample.pair, sample.at); });
  std::string bytes;
  put(bytes, samples.size());
  Pair last;
  for (const Sample& sample : samples)
    put(bytes, sample.pair.source - std::exchange(last.source, sample.pair.source));
  last = {};
  for (const Sample& sample : samples) {
    put(bytes, sample.pair.target - (sample.pair.source == last.source ? last.target : 0));
    last = sample.pair;
  }
  for (const Sample& sample : samples) {
    put(bytes,
        4 * static_cast<unsigned>(sample.reason) + (sample.late ? 2 : 0) + (sample.at < 0 ? 1 : 0));
  }
  for (const Sample& sample : samples) put(bytes, std::llround(1e3 * std::abs(sample.at)));
  for (const Sample& sample : samples) {
    put(bytes, sample.latency < 0
                   ? 0
                   : 1 + std::llround(kLatencySteps * std::log1p(sample.latency / kLatencyUnit)));
  }
  return compress(bytes);
}

std::vector<Sample> unpack_samples(std::string_view block) {
  Cursor cursor(block);
  std::vector<Sample> samples(cursor.count());
  Pair last;
  for (Sample& sample : samples) sample.pair.source = last.source += cursor.number();
  last = {};
  for (Sample& sample : samples) {
    sample.pair.target = cursor.number() + (sample.pair.source == last.source ? last.target : 0);
    last = sample.pair;
  }
  for (Sample& sample : samples) {
    const std::uint64_t code = cursor.number();
    if (code / 4 >= net::kReasons.size()) damaged();
    sample.reason = static_cast<Reason>(code / 4);
    sample.late = (code & 2U) != 0;
    sample.at = (code & 1U) != 0 ? -1e-3F : 1e-3F;
  }
  for (Sample& sample : samples) sample.at *= static_cast<float>(cursor.number());
  for (Sample& sample : samples) {
    const auto code = static_cast<double>(cursor.number());
    if (code > 0)
      sample.latency = static_cast<float>(kLatencyUnit * std::expm1((code - 1) / kLatencySteps));
  }
  return samples;
}

std::string pack_cells(std::span<const Cell> cells, std::span<const Cell> before) {
  std::string changes(reinterpret_cast<const char*>(cells.data()), cells.size());
  for (std::size_t at = 0; at < before.size(); ++at) changes[at] ^= static_cast<char>(before[at]);
  return compress(changes);
}

void apply_cells(std::string_view block, std::vector<Cell>& cells) {
  const std::string changes = expand(block);
  cells.resize(changes.size());
  for (std::size_t at = 0; at < cells.size(); ++at) {
    cells[at] = static_cast<Cell>(static_cast<char>(cells[at]) ^ changes[at]);
  }
}

std::string pack_endpoints(const Endpoints& endpoints) {
  std::string bytes;
  for (const std::vector<Endpoint>* const side : {&endpoints.sources, &endpoints.targets}) {
    put(bytes, side->size());
    for (const Endpoint& endpoint : *side) {
      put_text(bytes, endpoint.name);
      put(bytes, endpoint.labels.size());
      for (const auto& [key, value] : endpoint.labels) {
        put_text(bytes, key);
        put_text(bytes, value);
      }
    }
  }
  return compress(bytes);
}

Endpoints unpack_endpoints(std::string_view block) {
  Cursor cursor(block);
  Endpoints endpoints;
  for (std::vector<Endpoint>* const side : {&endpoints.sources, &endpoints.targets}) {
    side->resize(cursor.count());
    for (Endpoint& endpoint : *side) {
      endpoint.name = cursor.text();
      for (std::size_t left = cursor.count(); left > 0; --left) {
        const std::string key = cursor.text();
        endpoint.labels[key] = cursor.text();
      }
    }
  }
  return endpoints;
}

}  // namespace sonde::monitor
