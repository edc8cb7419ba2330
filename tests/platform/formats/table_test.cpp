#include "platform/formats/tables/table.h"

#include <fmt/format.h>
#include <rapidcheck.h>

#include <random>

#include "platform/formats/tables/csv_writer.h"
#include "platform/formats/tables/series.h"
#include "tests/platform/formats/fixture.h"

namespace edgevp::formats {
namespace {

class Series : public Formats {
 protected:
  std::vector<double> read(std::string_view content, std::string_view column = "") {
    return read_series(dir.write("s.csv", content), column, notices);
  }
};

TEST_F(Series, AreTheSameHoweverTheyAreSaved) {
  for (const char* content : {
           "1.5\n-2\n1250.25\n",
           "1.5 -2 1250.25",
           "1.5, -2, 1250.25,\n",
           "1,5\n-2\n1250,25\n",
           "Load\n1,5\n-2,0\n1.250,25\n",
           "# made on 3 May\n\n  1.5 # first\n\n-2e0\n\"1,250.25\"\n",
           "Report 2024\n\ntime;load\n0;1,5\n1;-2\n;\n2;1 250,25\n",
           "sep=|\nday|load\nMo|1.5\nTu|-2\nWe|1250.25\nTotal|1249.75\n",
           "Report,\nload,t\n[kW],[s]\n1.5,0\n-2,1\nload,t\n1250.25,2\n",
           "note\tload\n\"two\nlines\"\t1.5\n\t-2\nx, y\t1250.25\n",
           ",0\n0,1.5\n1,-2\n2,1250.25\n",
       }) {
    EXPECT_EQ(
        refusal([&] { EXPECT_THAT(read(content), ElementsAre(1.5, -2, 1250.25)) << content; }),
        "accepted")
        << content;
  }
}

TEST_F(Series, TakeAColumnByNameOrNumber) {
  EXPECT_THAT(read("a,Big B,c\n1,2,3\n4,5,6\n", "big b"), ElementsAre(2, 5));
  EXPECT_THAT(read("# a b c\n1 2 3\n4 5 6\n", "c"), ElementsAre(3, 6));
  EXPECT_THAT(read("\"a\" \"b\"\n\"r1\" 1 2\n\"r2\" 3 4\n", "a"), ElementsAre(1, 3));
  EXPECT_THAT(read("1,2\n3,4\n", "2"), ElementsAre(2, 4));
  EXPECT_THAT(refusal([&] { read("speed,b\n1,2\n", "sped"); }), HasSubstr("did you mean 'speed'?"));
  EXPECT_THAT(refusal([&] { read("1,2\n3,4\n", "0"); }), HasSubstr("its columns are 1 to 2"));
  EXPECT_THAT(refusal([&] { read("a,a\n1,2\n", "a"); }), HasSubstr("several columns named 'a'"));
}

TEST_F(Series, ThatAreBadOrAmbiguousAreRefusedWithThePlace) {
  const std::vector<std::array<const char*, 2>> cases = {
      {"\n\n", "is empty"},
      {"value\n", "no row of numbers"},
      {"1\n\nabc\n3\n", "s.csv:3: column 1: 'abc' is not a finite number"},
      {"nan\n2\n3\n", "s.csv:1: column 1: 'nan'"},
      {"12x\n2\n3\n", "s.csv:1: column 1: '12x'"},
      {"v\n#DIV/0!\n2\n3\n", "s.csv:2: column 1 ('v'): '#DIV/0!'"},
      {"v\n\"\"\n2\n3\n", "s.csv:2: column 1 ('v'): the cell is empty"},
      {"day,v\nMo,\nTu,2\nWe,3\n", "s.csv:2: column 2 ('v'): the cell is empty"},
      {"day,v\n2024-05-01,oops\n2024-05-02,2\n", "s.csv:2: column 2 ('v'): 'oops'"},
      {"t,v\n1,2\n2,3,5\n3,4\n4,5\n", "s.csv:3: the row that starts with '2' has 3 cells"},
      {"t,v\n1,\"2\n2,3\n", "s.csv:2: a quote opens here"},
      {"1,5\n2,5\n", "if the commas are decimal marks"},
      {"a,b\n1,5\n2,5\n", "choose one with --column"},
      {"t,v\n0,\"1,234\"\n1,5\n", "s.csv:2: column 2 ('v'): '1,234' is ambiguous"},
      {"t;v\n0;1.234\n1;950\n", "s.csv:2: column 2: '1.234' may be a fraction or thousands"},
      {"t;v\n0;1,5\n1;2.5\n",
       "s.csv:3: column 2 ('v'): '2.5' has another decimal mark than line 2"},
  };
  for (const auto& each : cases) {
    EXPECT_THAT(refusal([&] { read(each[0]); }), HasSubstr(each[1])) << each[0];
  }
}

/// Writes rows of numbers in a random dialect.
std::string save_table(const std::vector<std::vector<double>>& rows, std::mt19937& random) {
  const auto one_of = [&](std::vector<std::string> choices) {
    return choices[random() % choices.size()];
  };
  const std::string delimiter = one_of({",", ", ", ";", "\t", " ", "  ", "|"});
  const std::string quote = one_of({"", "\""});
  const std::string mark = delimiter[0] == ',' && quote.empty() ? "." : one_of({".", ","});
  const std::string end =
      one_of({"", delimiter, " # checked"}) + one_of({"\n", "\r\n", "\r", "\n\n"});

  std::string text = one_of({"", "\ufeff"}) + one_of({"", "Run 12, final\n\n", "# a remark\n"});
  if (random() % 2 == 0) {
    for (size_t column = 0; column < rows[0].size(); ++column) {
      text += fmt::format("{0}{1}x{2}{1}", column == 0 ? "" : delimiter, quote, column);
    }
    text += end;
  }
  for (const std::vector<double>& row : rows) {
    for (size_t column = 0; column < row.size(); ++column) {
      const std::string number = replaced(fmt::format("{:.2f}", row[column]), ".", mark);
      text += fmt::format("{0}{1}{2}{1}", column == 0 ? "" : delimiter, quote, number);
    }
    text += end;
  }
  return text;
}

TEST_F(Formats, RandomTablesInRandomDialectsReadBack) {
  std::mt19937 random(1);
  for (int round = 0; round < 1000; ++round) {
    std::vector<std::vector<double>> rows(round % 100 == 0 ? 1500 : 2 + random() % 8,
                                          std::vector<double>(2 + random() % 5));
    for (std::vector<double>& row : rows) {
      std::ranges::generate(row,
                            [&] { return static_cast<int>(random() % 40'000 - 20'000) / 4.0; });
    }
    const std::string text = save_table(rows, random);
    SCOPED_TRACE(text);
    Table table(dir.write("t.csv", text), notices);
    for (const std::vector<double>& row : rows) {
      ASSERT_TRUE(table.next_row());
      for (size_t column = 0; column < row.size(); ++column) {
        ASSERT_EQ(table.number(column), row[column]);
      }
    }
    ASSERT_FALSE(table.next_row());
  }
}

TEST(CsvCells, StayText) {
  EXPECT_EQ(csv_cell("plain text"), "plain text");
  EXPECT_EQ(csv_cell("-1.5e-3"), "-1.5e-3");
  EXPECT_EQ(csv_cell("=1+1"), "'=1+1");
  EXPECT_EQ(csv_cell("-a,\"b\"\n"), "\"'-a,\"\"b\"\"\n\"");
}

TEST_F(Formats, CsvCellsReadBack) {
  EXPECT_TRUE(rc::check([&] {
    const std::string text =
        "a" + *rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab ,;\"'#\t"))) +
        "z";
    const std::vector<std::string> row = {"1", text, "2"};
    RowReader reader(dir.write("t.csv", "sep=,\n" + csv_row(row)));
    Row read;
    RC_ASSERT(reader.read_row(read) && read.cells == row);
  }));
}

}  // namespace
}  // namespace edgevp::formats
