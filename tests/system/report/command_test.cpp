#include <fmt/core.h>
#include <gmock/gmock.h>

#include "platform/host/files.h"
#include "tests/system/report/pages.h"

namespace edgevp::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

struct ReportCommand : testing::Test {
  test::Run train(const std::string& out, const Words& options = {}) const {
    return run_edgevp(folder,
                      on_collisions("train") + Words{"--steps", "20", "--out", out} + options);
  }

  test::Run report(const Words& arguments) const {
    return run_edgevp(folder, Words{"report"} + arguments);
  }

  /// The page of a result.json with these keys after its header.
  std::string page_of(const std::string& keys) const {
    folder.write("made/result.json", R"({"format": 1, "status": "ok", )" + keys + '}');
    const test::Run made = report({"made"});
    EXPECT_EQ(made.status, 0) << made;
    return host::read_file(folder / "made/report.html");
  }

  TempDir folder;
};

}  // namespace

TEST_F(ReportCommand, MakesTheSamePageAndSummaryAgainAndIgnoresUnknownKeys) {
  const test::Run trained = train("a");
  const std::string page = host::read_file(folder / "a/report.html");
  remove(folder / "a/report.html");
  Json result = host::read_json(folder / "a/result.json");
  result["from_a_later_release"] = result["layers"][0]["also"] = {1, "two"};
  host::write_json(folder / "a/result.json", result);

  EXPECT_EQ(report({"a"}).output, trained.output);
  EXPECT_EQ(host::read_file(folder / "a/report.html"), page);
}

TEST_F(ReportCommand, ARunThatFailsHasAReportAndOneThatAsksForNoneHasNone) {
  EXPECT_EQ(train("cut", {"--max-time", "10us"}).status, 3);
  EXPECT_THAT(element_of(host::read_file(folder / "cut/report.html"), "section", "failure"),
              HasSubstr("stopped by --max-time"));

  EXPECT_EQ(train("refused", {"--place", "9=fp16"}).status, 2);
  EXPECT_FALSE(exists(folder / "refused/report.html"));
  EXPECT_THAT(report({"refused"}).output, ContainsRegex("Status +refused: "));
  EXPECT_EQ(train("refused", {"--result-only"}).status, 0);
  EXPECT_FALSE(exists(folder / "refused/report.html"));
}

TEST_F(ReportCommand, ComparesRunsAndShowsOnlyTheParametersThatDiffer) {
  train("quick");
  train("slow", {"--set", "cpu.clock=600MHz", "--place", "0=gradient"});
  const auto step = [this](const char* run) {
    return host::read_json(folder / run / "result.json")["step_seconds"].get<double>();
  };
  const std::string ratio = fmt::format("({:.2f}x)", step("slow") / step("quick"));

  const test::Run compared = report({"quick", "slow/"});
  ASSERT_EQ(compared.status, 0) << compared;
  const std::string page = host::read_file(folder / "comparison.html");
  for (const std::string& shown : {compared.output, words_of(page)}) {
    EXPECT_THAT(shown, ContainsRegex("setting +quick +slow"));
    EXPECT_THAT(shown, ContainsRegex("cpu.clock +1.2GHz +600MHz"));
    EXPECT_THAT(shown, ContainsRegex("layer 0 on +cpu +gradient"));
    EXPECT_THAT(shown, HasSubstr(ratio));
    EXPECT_THAT(shown, Not(HasSubstr("dram.latency")));
  }
  EXPECT_EQ(occurrences(element_of(page, "svg", "loss-curve"), "<polyline"), 2);
  EXPECT_THAT(report({"quick", "quick"}).output, HasSubstr("are the same"));
}

TEST_F(ReportCommand, RefusesWhatItCannotReadAndOverwritesOnlyReports) {
  const auto expect_refusal = [this](const Words& arguments, const char* cause) {
    const test::Run refused = report(arguments);
    EXPECT_EQ(refused.status, 2) << refused;
    EXPECT_THAT(refused.errors, HasSubstr(cause));
  };
  for (const auto& [contents, cause] :
       {std::pair{R"({"format": 1, "status": "o)", "bad/result.json is not valid JSON"},
        {"[1, 2]", "not a result of edgevp"},
        {R"({"format": 2})", "has format 2, and this edgevp reads up to 1"},
        {R"({"format": 1, "status": "ok", "loss": ["low"]})",
         "damaged: expected a number at 'loss'"}}) {
    folder.write("bad/result.json", contents);
    expect_refusal({"bad"}, cause);
  }
  EXPECT_FALSE(exists(folder / "bad/report.html"));
  expect_refusal({"nowhere"}, "there is no folder nowhere");
  expect_refusal({"."}, "holds no result.json");

  page_of(R"("steps": 0)");
  expect_refusal(Words(9, "made"), "at most 8 runs");
  expect_refusal({"made", "--out", "made/result.json"}, "is the result of a run");
  folder.write("comparison.html", "mine");
  expect_refusal({"made", "made"}, "--force");
  EXPECT_EQ(host::read_file(folder / "comparison.html"), "mine");
  EXPECT_EQ(report({"made", "made", "--force"}).status, 0);
}

TEST_F(ReportCommand, MarksEstimatesAndListsAProfile) {
  const std::string page = page_of(R"(
      "cpu": {"timing": {"estimated": true, "cpi": 1.5}},
      "devices": {"cpu": {"bytes_read": 2048, "transactions": 7, "estimated": true},
                  "dma": {"bytes_read": 1024, "transactions": 5, "estimated": false}},
      "profile": [{"function": "copy<half>", "cycles": 12345, "share": 0.25}])");
  const auto section = [&](const char* id) { return words_of(element_of(page, "section", id)); };
  EXPECT_THAT(section("traffic"), HasSubstr("cpu - ~2.00 KiB ~0 B ~7 dma - 1.00 KiB 0 B 5"));
  EXPECT_THAT(section("core"), HasSubstr("whole run ~1.50"));
  EXPECT_THAT(section("profile"), HasSubstr("copy&lt;half&gt; 12,345 25.0%"));
}

TEST_F(ReportCommand, ALongLossCurveStaysSmallAndKeepsItsSpike) {
  std::string loss = "1";
  for (int step = 1; step < 1'000'000; ++step) {
    loss += step == 654'321 ? ",57" : ",1";
  }
  const std::string page = page_of(R"("loss": [)" + loss + ']');
  EXPECT_LT(page.size(), 60'000);
  EXPECT_THAT(element_of(page, "svg", "loss-curve"), HasSubstr(">60</text>"));
}

TEST_F(ReportCommand, ALargeSweepStaysSmall) {
  constexpr int kPoints = 20'000;
  std::string points;
  std::string values;
  for (int index = 0; index < kPoints; ++index) {
    const char* comma = index == 0 ? "" : ",";
    points += fmt::format(
        R"({0}{{"placement": "cpu", "parameters": {{"fp16.rows": "{1}"}}, "status": "ok", )"
        R"("step_seconds": {2}, "sample_seconds": {2}, "secure_bytes": {3}, "pareto": {4}}})",
        comma, index, 1 + index, index * 7919 % 10'007, index % 2 == 0);
    values += fmt::format(R"({}{{"value": "{}"}})", comma, index);
  }
  const std::string page = page_of(fmt::format(
      R"("points": [{}], "effects": [{{"key": "fp16.rows", "values": [{}]}}])", points, values));
  EXPECT_LT(page.size(), 600'000);
  EXPECT_THAT(element_of(page, "section", "ranking"), HasSubstr("19,900 more are in points.csv"));
  EXPECT_THAT(element_of(page, "svg", "pareto"), HasSubstr("fp16.rows=0: 1.00 s"));
}

}  // namespace edgevp::test
