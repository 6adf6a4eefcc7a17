#include <gtest/gtest.h>

#include <array>

#include "base/random.hpp"
#include "fuzz/targets.hpp"
#include "io/text.hpp"
#include "sonde/error.hpp"

namespace sonde::test {
namespace {

void mutate(std::string& text, std::string_view donor, Random& random) {
  constexpr std::array<std::string_view, 16> kTroubles = {
      "\n", "\r", "\"", ",",    ";",   "|",   ":",     "-",
      ".",  "=",  "[",  "\xff", "nan", "inf", "1e308", "99999999999"};
  const std::size_t at = random.below(text.size() + 1);
  const std::string_view piece = random.chance(0.5)
                                     ? kTroubles.at(random.below(kTroubles.size()))
                                     : donor.substr(random.below(donor.size()), random.below(12));
  text.erase(at, random.below(4));
  text.insert(text.begin() + static_cast<std::ptrdiff_t>(at), piece.begin(), piece.end());
}

void try_mutations(const Parser& parser, const std::string& seed, Random& random) {
  ASSERT_NO_THROW(parser.parse(seed)) << io::printable(seed);
  for (int trial = 0; trial < 1000; ++trial) {
    std::string input = seed;
    for (auto left = 1 + random.below(4); left > 0; --left) mutate(input, seed, random);
    try {
      parser.parse(input);
    } catch (const InputError& refusal) {
      ASSERT_STRNE(refusal.what(), "");
    } catch (const std::exception& fault) {
      FAIL() << fault.what() << " on " << io::printable(input);
    }
  }
}

TEST(Parsers, ReadOrRefuseDamagedInput) {
  for (const FuzzTarget& target : fuzz_targets()) {
    SCOPED_TRACE(target.name);
    Random random(1);
    for (const Parser& parser : target.parsers) {
      for (const std::string& seed : parser.seeds) try_mutations(parser, seed, random);
    }
  }
}

}  // namespace
}  // namespace sonde::test
