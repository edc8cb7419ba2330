#include <rapidcheck.h>

#include <cmath>

#include "platform/formats/number.h"
#include "platform/formats/text_file.h"
#include "tests/platform/formats/fixture.h"

namespace edgevp::formats {
namespace {

using namespace std::string_literals;

class TextFiles : public Formats {
 protected:
  static std::vector<std::string> lines_of(const std::filesystem::path& path) {
    std::vector<std::string> lines;
    TextFile file(path, kGibibyte);
    for (Line line; file.read_line(line);) {
      lines.push_back(line.text);
      EXPECT_EQ(line.number, lines.size());
    }
    return lines;
  }
};

TEST_F(TextFiles, GiveTheSameLinesInAnyEncoding) {
  for (const std::string& content : {"a\n\n\u20ac\n"s, "a\r\n\r\n\u20ac"s, "a\r\r\u20ac\r"s,
                                     "\ufeffa\n\n\u20ac\n\x1a"s, "a\n\n\x80\n"s,
                                     "\xff\xfe"
                                     "a\0\n\0\n\0\xac\x20"s,
                                     "\0a\0\n\0\n\x20\xac"s}) {
    EXPECT_THAT(lines_of(dir.write("a.txt", content)), ElementsAre("a", "", "\u20ac"));
    EXPECT_THAT(lines_of(write_gzip("a.gz", content)), ElementsAre("a", "", "\u20ac"));
  }
}

TEST_F(TextFiles, MayMixEncodingsAndShowThemLate) {
  const std::vector<std::string> lines =
      lines_of(dir.write("a.txt", std::string(100'000, '\n') + "caf\xe9\ncaf\u00e9\n\xb5\x81;1\n"));
  EXPECT_THAT(std::span(lines).last(3), ElementsAre("caf\u00e9", "caf\u00e9", "\u00b5\u0081;1"));
}

TEST_F(TextFiles, AreNotTakenForACodePageThatTheyResemble) {
  // ICU's detector finds Windows-1250 likeliest for the first.
  EXPECT_THAT(lines_of(dir.write("a", "0.093,10.546,\u22120.914,cat")),
              ElementsAre("0.093,10.546,\u22120.914,cat"));
  EXPECT_THAT(lines_of(dir.write("a", "0.093,10.546,\xa3\x80,cat")),
              ElementsAre("0.093,10.546,\u00a3\u20ac,cat"));
}

TEST_F(TextFiles, InWideEncodingsAreToldApartAndMustBeWhole) {
  EXPECT_THAT(lines_of(dir.write("a", "1\0\n\0002\0\n\0"s)), ElementsAre("1", "2"));
  EXPECT_THAT(lines_of(dir.write("a", "\xff\xfe\0\0a\0\0\0"s)), ElementsAre("a"));
  std::string faces = "\xff\xfe";
  for (int face = 0; face < 20'000; ++face) {
    faces += "\x3d\xd8\x00\xde"s;  // One of these pairs lies across two buffers.
  }
  EXPECT_EQ(replaced(lines_of(dir.write("a", faces)).at(0), "\U0001f600", "x"),
            std::string(20'000, 'x'));
  EXPECT_THAT(refusal([&] { lines_of(dir.write("a", faces + "a")); }),
              HasSubstr("not a text file"));
}

TEST_F(TextFiles, KeepALineBreakWholeAcrossBuffers) {
  std::string content;
  for (int line = 0; line < 100'000; ++line) {
    content += "x\r\n";
  }
  EXPECT_EQ(lines_of(dir.write("a.txt", content)), std::vector<std::string>(100'000, "x"));
}

TEST_F(TextFiles, ThatAreBinaryOrEndlessAreRefused) {
  EXPECT_THAT(refusal([&] { lines_of(dir.write("a", "ab\0c"s)); }), HasSubstr("not a text file"));
  EXPECT_THAT(refusal([&] { lines_of(dir.write("a", "PK\3\4")); }), HasSubstr("workbook"));
  EXPECT_THAT(refusal([&] { lines_of("/dev/zero"); }), HasSubstr("not a text file"));
}

TEST_F(TextFiles, InABrokenOrExplodingGzipAreRefused) {
  const std::string member = host::read_file(write_gzip("a.gz", std::string(kMebibyte, '1')));
  std::string bomb;
  for (int copy = 0; copy < 2000; ++copy) {
    bomb += member;
  }
  std::string flipped = member;
  flipped[flipped.size() - 6] ^= 1;
  const auto refusal_of = [&](std::string_view content) {
    return refusal([&] { read_whole_file(dir.write("b.gz", content), 16 * kGibibyte); });
  };
  EXPECT_THAT(refusal_of(bomb), HasSubstr("expands to more than 200 times"));
  EXPECT_THAT(refusal_of(member.substr(0, member.size() - 3)), HasSubstr("truncated"));
  EXPECT_THAT(refusal_of(flipped), HasSubstr("damaged"));
}

TEST(Numbers, AreReadAsPeopleWriteThem) {
  EXPECT_EQ(parse_number("+.5e1"), 5);
  EXPECT_EQ(parse_number("\u22121,234.5"), -1234.5);
  EXPECT_EQ(parse_number("1'234'567"), 1234567);
  EXPECT_EQ(parse_number("1.234,5", DecimalMark::comma), 1234.5);
  EXPECT_EQ(parse_number("1\u202f234,5E-1", DecimalMark::comma), 123.45);
  for (const char* text : {"", "-", ".", "+-1", "--1", "1 2", "1,23,456", "1.2.3", "1e", "0x10",
                           "nan", "inf", "1e999", "5%"}) {
    EXPECT_FALSE(is_number(text)) << text;
  }
  EXPECT_TRUE(depends_on_mark("1,234") && depends_on_mark("-12.000"));
  EXPECT_FALSE(depends_on_mark("0,234") || depends_on_mark("1234,567") || depends_on_mark("12"));
}

TEST(Numbers, SurvivePrintingWithEitherMark) {
  EXPECT_TRUE(rc::check([](int64_t mantissa, int8_t exponent) {
    const double value = std::ldexp(static_cast<double>(mantissa), exponent);
    const std::string text = fmt::format("{}", value);
    RC_ASSERT(parse_number(text) == value);
    RC_ASSERT(parse_number(replaced(text, ".", ","), DecimalMark::comma) == value);
  }));
}

TEST(Messages, QuoteUsersTextSafely) {
  EXPECT_EQ(in_quotes("a\x1b[2Jb"), "'a [2Jb'");
  EXPECT_EQ(in_quotes(std::string(119, 'x') + "\u20ac"), "'" + std::string(119, 'x') + "...'");
}

}  // namespace
}  // namespace edgevp::formats
