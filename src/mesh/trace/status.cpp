#include "mesh/trace/status.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <initializer_list>

#include "io/numbers.hpp"

namespace sonde::mesh {
namespace {

using One = TraceFormat::One;

io::Aliases success_names() { return {"probe_success", "success", "ok", "up", "reachable"}; }
io::Aliases failure_names() { return {"failed", "failure", "fail", "down"}; }

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

}  // namespace

io::Aliases status_aliases() {
  io::Aliases aliases = {"status", "result", "state", "outcome"};
  for (const auto& names : {success_names(), failure_names()}) {
    aliases.insert(aliases.end(), names.begin(), names.end());
  }
  return aliases;
}

StatusColumn::StatusColumn(const io::TableReader& table, std::size_t column, One one_means)
    : table_(table), column_(column), one_means_(one_means) {
  if (one_means_ != One::kByColumnName) return;
  const io::Cells name = table.header().subspan(column, 1);
  if (io::find_column(name, success_names())) one_means_ = One::kOk;
  if (io::find_column(name, failure_names())) one_means_ = One::kFail;
}

std::optional<bool> StatusColumn::interpret(std::string_view cell) const {
  std::string word(cell);
  absl::AsciiStrToLower(&word);
  if (is_one_of(word, {"ok", "up", "pass", "passed", "success"})) return false;
  if (is_one_of(word, {"fail", "failed", "failure", "down", "timeout"})) return true;
  if (is_one_of(word, {"true", "yes"})) return one_means_ == One::kFail;
  if (is_one_of(word, {"false", "no"})) return one_means_ != One::kFail;
  if (io::is_missing(cell)) return std::nullopt;

  const bool is_one = is_one_of(word, {"1", "+1", "1.0", "1,0", "1.00", "1,00"});
  if (!is_one && !is_one_of(word, {"0", "0.0", "0,0", "0.00", "0,00", "-1", "-1.0", "-1,0"})) {
    table_.refuse_cell(column_, "ok or fail");
  }
  if (one_means_ == One::kByColumnName) {
    table_.refuse_cell(column_,
                       "ok or fail, since 1 is a success to some tools and a failure to others; "
                       "say which with --one-means ok or --one-means fail");
  }
  return is_one == (one_means_ == One::kFail);
}

}  // namespace sonde::mesh
