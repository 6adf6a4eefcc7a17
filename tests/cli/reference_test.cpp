#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "support/files.hpp"
#include "support/program.hpp"

namespace sonde::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(Reference, ManPageHasEveryCommandAndNoWarning) {
  const std::string page = write_file("sonde.1", run_sonde({"reference", "man"}).out);
  const Outcome shown = run_program({"groff", "-man", "-Tutf8", "-ww", "-P-cbou", page});
  EXPECT_EQ(shown.err, "");
  EXPECT_THAT(shown.out, AllOf(HasSubstr("sonde import prometheus --url URL --query PROMQL"),
                               HasSubstr("sonde workload LOG... [OPTIONS]"),
                               HasSubstr("(default: robust)"), Not(HasSubstr("sonde suggest"))));
}

std::string script(const std::string& name) { return source_dir() + "/deploy/completion/" + name; }

/// What bash offers for the last of the words.
std::string in_bash(const std::vector<std::string>& words) {
  std::vector<std::string> command{
      "bash", "-c",
      R"(. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _sonde "$1"; echo "${COMPREPLY[*]}")",
      script("sonde.bash"), sonde_binary()};
  command.insert(command.end(), words.begin(), words.end());
  return run_program(command).out;
}

TEST(Completion, OffersCommandsOptionsAndChoicesInBash) {
  EXPECT_EQ(in_bash({"se"}), "segment serve\n");
  EXPECT_EQ(in_bash({"simulate", ""}), "mesh series\n");
  EXPECT_EQ(in_bash({"segment", "a.csv", "--json", "--mo"}), "--model\n");
  EXPECT_EQ(in_bash({"segment", "--model", ""}), "ar arma garch\n");
  EXPECT_EQ(in_bash({"replay", "--method", "sm"}), "smf smfa\n");
  EXPECT_EQ(in_bash({"workload", "--by", ""}), "site none\n");
}

TEST(Completion, LeavesFileNamesToTheShell) {
  EXPECT_EQ(in_bash({"segment", ""}), "\n");
  EXPECT_EQ(in_bash({"segment", "--report", ""}), "\n");
}

TEST(Completion, WorksInFish) {
  const Outcome offered = run_program(
      {"fish", "--no-config", "--private", "-c",
       "set --prepend PATH $argv[2]; source $argv[1]; complete -C 'sonde segment --model ar'",
       script("sonde.fish"), std::filesystem::path(sonde_binary()).parent_path()});
  EXPECT_EQ(offered.out, "ar\narma\n");
}

}  // namespace
}  // namespace sonde::test
