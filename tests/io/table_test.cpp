// Files, lines, rows and columns.

#include "io/table.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdlib>

#include "base/random.hpp"
#include "io/columns.hpp"
#include "io/output.hpp"
#include "io/pieces.hpp"
#include "io/text.hpp"
#include "net/loop.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace sonde::io {
namespace {

using test::refusal;
using testing::ElementsAre;
using testing::HasSubstr;
using Rows = std::vector<std::vector<std::string>>;

std::string file(std::string_view content) { return test::write_file("t", content); }

/// The cells of the columns "host" and "load".
Rows named_rows(std::string_view content) {
  TableReader table(file(content), {{{"host"}, "--host-column"}, {{"load"}, ""}});
  Rows rows;
  while (table.next()) {
    rows.push_back(
        {std::string(table[*table.position(0)]), std::string(table[*table.position(1)])});
  }
  return rows;
}

/// The header, and then every row.
Rows all_rows(std::string_view content) {
  TableReader table(file(content));
  Rows rows = {{table.header().begin(), table.header().end()}};
  while (table.next()) {
    rows.emplace_back();
    for (std::size_t k = 0; k < table.header().size(); ++k) rows.back().emplace_back(table[k]);
  }
  return rows;
}

template <typename Column>
std::vector<double> last_column(std::string_view content, const Spelling& spelling = {}) {
  TableReader table(file(content));
  Column column(table, table.header().size() - 1, spelling);
  std::vector<double> values;
  while (table.next()) values.push_back(column.read());
  column.finish(values);
  return values;
}

std::string packed(const char* program, const std::string& text) {
  return test::run_program({program, "-c"}, text).out;
}

TEST(Table, ReadsTheSameHoweverItWasSaved) {
  const std::string clean = "host,load\na,1\nb,2\n";
  for (const std::string& content : std::vector<std::string>{
           clean, "host;load\r\na;1\r\nb;2", "host\tload\ra\t1\rb\t2\r",
           "\xef\xbb\xbf\"host\",\"load\"\n\"a\",\"1\"\n\"b\",\"2\"\n",
           "sep=;\nLoad report, March\n\n LOAD (%) ; Host ;\n;;\n 1 ; a ;\n\n2;b;;;\n",
           "\xef\xbb\xbfhost,load\na,1\n\xef\xbb\xbfhost,load\nb,2\n",
           "host|load\na|1\nhost|load\nb|2\n",
           "{\"host\":\"a\",\"load\":1}\n\n{\"load\": 2.0, \"tags\": [1], \"host\": \"b\"}\r\n",
           packed("gzip", "host,load\na,1\n") + packed("gzip", "b,2\n"), packed("zstd", clean)}) {
    EXPECT_EQ(named_rows(content), (Rows{{"a", "1"}, {"b", "2"}})) << printable(content);
  }
}

TEST(Pieces, AreThoseThatAPlainSearchFinds) {
  Random random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<std::string> pieces(1 + random.below(8));
    for (std::string& piece : pieces) {
      // The separator's neighbours, and its twin with the top bit set.
      for (auto left = random.below(12); left > 0; --left)
        piece += "+-\xac\x7f\xff"[random.below(6)];
    }
    std::vector<std::string> found;
    for_each_piece(fmt::format("{}", fmt::join(pieces, ",")), ',',
                   [&](std::string_view piece) { found.emplace_back(piece); });
    ASSERT_EQ(found, pieces);
  }
}

TEST(Table, FindsAHeaderOfUnknownWords) {
  EXPECT_EQ(all_rows("Report\n\nt;x\n1;2,5\n2;3,5\n"),
            (Rows{{"t", "x"}, {"1", "2,5"}, {"2", "3,5"}}));
  EXPECT_EQ(all_rows("When,Load,\nt,x,y\n1,2,3\n"), (Rows{{"t", "x", "y"}, {"1", "2", "3"}}));
  EXPECT_EQ(all_rows("Host,,Place\nn,x,y\na,b,c\n"), (Rows{{"n", "x", "y"}, {"a", "b", "c"}}));
  EXPECT_EQ(all_rows(",x,y\na,b,c\n"), (Rows{{"", "x", "y"}, {"a", "b", "c"}}));
  EXPECT_EQ(all_rows("load\n1,5\n2,5\n"), (Rows{{"load"}, {"1,5"}, {"2,5"}}));
  EXPECT_EQ(all_rows("1,2\n3,4\n"), (Rows{{"1", "2"}, {"1", "2"}, {"3", "4"}}));
  EXPECT_EQ(all_rows("{job=a},x\n1,2\n"), (Rows{{"{job=a}", "x"}, {"1", "2"}}));
}

TEST(Table, ReadsBackAnyNameThatItWrote) {
  const std::vector<std::string> pieces = {",", ";", "\"", "\n", "|",  "=",
                                           "'", "-", "é",  "名", "a b"};
  Random random(1);
  std::string content = "host,load\n";
  std::vector<std::string> names(500);
  for (std::string& name : names) {
    for (auto left = 1 + random.below(5); left > 0; --left)
      name += pieces[random.below(pieces.size())];
    content += fmt::format("{},1\n", csv_cell(name));
  }
  const Rows rows = named_rows(content);
  ASSERT_EQ(rows.size(), names.size());
  for (std::size_t k = 0; k < rows.size(); ++k) ASSERT_EQ(name_in_cell(rows[k][0]), names[k]);
}

TEST(Table, RefusalsGiveTheFileTheLineAndWhatWasExpected) {
  const std::string archive = packed("gzip", "host,load\na,1\n");
  std::string flipped = archive;
  flipped[flipped.size() - 6] ^= 1;
  for (
      const auto& [content, message] : std::vector<std::pair<std::string, std::string>>{
          {"\n\n", "t:1: the file is empty; expected a header and rows"},
          {"title\nname,load\na,1\n",
           R"(t:2: expected a header with a column "host", found "name,load"; name it with --host-column)"},
          {"host,load,load\n", R"(t:1: two columns are called "load"; rename one)"},
          {"host,load\n\"a\nb\",1\nc,1,5\n",
           "t:4: the row has 3 cells; expected 2, as in the header"},
          {"host,load\na,1\n\"b,2\nc,3\n", "t:3: a quote opens here and never closes"},
          {std::string("\xff\xfeh\0", 4), "t:1: this is not UTF-8 text"},
          {archive.substr(0, archive.size() - 4), "t:3: the archive is truncated"},
          {flipped, "the archive is damaged"},
          {packed("zstd", "host,load\n").substr(0, 12), "t:1: the archive is truncated"},
          {"{\"name\":1,\"load\":1}\n",
           R"(t:1: expected a key "host"; name it with --host-column)"},
          {"{\"host\":1,\"load\":1}\n{\"host\":\n", "t:2: this is not valid JSON Lines"},
          {"{\n  \"host\": 1\n}\n", "t:1: this is not valid JSON Lines"}}) {
    EXPECT_THAT(refusal([&] { named_rows(content); }), HasSubstr(message));
  }
}

TEST(Table, RefusesWhatIsPastItsLimits) {
  EXPECT_EQ(refusal([] { named_rows(std::string("host,load\n").append(kMaxLineBytes + 1, 'a')); }),
            "t:2: the line is over 16 MiB");
  EXPECT_EQ(refusal([] { named_rows(std::string("host,load").append(kMaxColumns, ',')); }),
            "t:1: there are over 100,000 columns");
  const auto nested = [](std::size_t depth) {
    named_rows(fmt::format(R"({{"host":1,"load":1,"x":{}1{}}})", std::string(depth - 1, '['),
                           std::string(depth - 1, ']')));
  };
  nested(kMaxJsonDepth);
  EXPECT_EQ(refusal([&] { nested(kMaxJsonDepth + 1); }), "t:1: the JSON is nested too deeply");
}

TEST(JsonLines, GiveEveryKindOfValueAsACell) {
  const std::string content = R"({"a":1706713440123456789,"b":-1.5e-7,"c":true})"
                              "\n"
                              R"({"a":null,"d":"\u00e9\"","c":false,"e":{"x":1}})";
  const Rows rows = {{"1706713440123456789", "-1.5e-07", "true", ""}, {"", "", "false", "é\""}};
  EXPECT_EQ(all_rows(content), (Rows{{"a", "b", "c", "d"}, rows[0], rows[1]}));
  EXPECT_EQ(TableReader(file(content)).sample(), rows);
}

TEST(JsonLines, DoNotLoseAKeyThatComesLate) {
  std::string content;
  for (int row = 0; row < 200; ++row) content += "{\"host\":\"a\"}\n";
  content += "{\"host\":\"b\",\"load\":2}\n";
  EXPECT_THAT(named_rows(content).back(), ElementsAre("b", "2"));
  EXPECT_THAT(refusal([&] { all_rows(content); }), HasSubstr(R"(t:201: the key "load" is not in)"));
}

TEST(NumberColumns, AreSettledByAnyCellThatReadsOneWay) {
  EXPECT_THAT(last_column<NumberColumn>("a;x\n1;1.234\n2;2,5\n"), ElementsAre(1234, 2.5));
  EXPECT_THAT(last_column<NumberColumn>("a;x\n1;1.234\n2;2.5\n"), ElementsAre(1.234, 2.5));
  EXPECT_THAT(last_column<NumberColumn>("a,x\n1,\"1,234\"\n2,NA\n"),
              ElementsAre(1234, testing::IsNan()));
  EXPECT_THAT(refusal([] { last_column<NumberColumn>("a;x\n1;7\n1;1,234\n"); }),
              HasSubstr(R"(t:3: "1,234" could have a decimal point or a decimal comma)"));
  EXPECT_THAT(last_column<NumberColumn>("a;x\n1;1,234\n", {.decimal = Spelling::Decimal::kComma}),
              ElementsAre(1.234));
  EXPECT_THAT(refusal([] { last_column<NumberColumn>("a;x\n1;1,5\n2;2.5\n"); }),
              HasSubstr("expected a number spelt like the others"));
}

TEST(TimeColumns, AskWhereDayAndMonthCouldBeEither) {
  constexpr double kDay = 86400;
  EXPECT_THAT(last_column<TimeColumn>("t\n01/02/1970\n01/13/1970\n"), ElementsAre(kDay, 12 * kDay));
  EXPECT_THAT(last_column<TimeColumn>("t\n01/02/1970\n13/01/1970\n"),
              ElementsAre(31 * kDay, 12 * kDay));
  EXPECT_THAT(refusal([] { last_column<TimeColumn>("t\n01/01/1970\n01/02/1970\n"); }),
              testing::AllOf(HasSubstr("t:3:"), HasSubstr("--date-order day-first")));
  EXPECT_THAT(refusal([] { last_column<TimeColumn>("t\n1\n", {.timezone = "Mars/Olympus"}); }),
              HasSubstr("unknown time zone"));
}

TEST(TimeColumns, AskWhereNumbersCouldBeASpreadsheetsDates) {
  const std::string days = "t\n45292\n45292.25\n";
  EXPECT_THAT(refusal([&] { last_column<TimeColumn>(days); }), HasSubstr("t:2: the times could"));
  EXPECT_THAT(last_column<TimeColumn>(days, {.time_numbers = Spelling::TimeNumbers::kSpreadsheet}),
              ElementsAre(1704067200, 1704067200 + 6 * 3600));
  EXPECT_THAT(last_column<TimeColumn>(days, {.time_numbers = Spelling::TimeNumbers::kSeconds}),
              ElementsAre(45292, 45292.25));
  EXPECT_THAT(last_column<TimeColumn>("t\n45292\n60\n"), ElementsAre(45292, 60));
}

TEST(Output, SpellsOutControlCharactersOnATerminal) {
  const net::Descriptor screen(::posix_openpt(O_RDWR | O_NOCTTY));
  ASSERT_EQ(::unlockpt(screen.get()), 0);
  Output output(::ptsname(screen.get()));
  output.write("a\x1b[2J\nb.");
  output.commit();
  std::string shown;
  for (char c = 0; c != '.' && ::read(screen.get(), &c, 1) == 1;) shown += c;
  EXPECT_EQ(shown, "a\\x1b[2J\r\nb.");
}

TEST(Output, AppearsWholeOrNotAtAll) {
  const std::string path = test::write_file("out", "old");
  const std::string text(200'000, 'x');
  Output(path).write(text);
  EXPECT_EQ(test::read_file(path), "old");
  Output output(path);
  output.write(text);
  output.commit();
  EXPECT_EQ(test::read_file(path), text);
  EXPECT_NE(refusal([&] { refuse_overwriting(path, test::scratch_path("./out")); }), "");
}

}  // namespace
}  // namespace sonde::io
