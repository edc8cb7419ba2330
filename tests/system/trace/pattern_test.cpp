// What is recorded of firmware whose accesses are known, and what happens when recording stops.

#include <fmt/core.h>

#include <thread>

#include "tests/system/trace/traced.h"

namespace edgevp::test {
namespace {

Words transactions_where(const test::Run& run, const std::string& condition) {
  return query(run.out,
               "SELECT initiator, iif(is_write, 'writes', 'reads'), bytes, target, "
               "iif(address IS NULL, NULL, printf('%x', address)), "
               "CASE typeof(data) WHEN 'integer' THEN printf('%x', data) "
               "WHEN 'blob' THEN hex(data) END, response FROM transactions WHERE " +
                   condition + " ORDER BY start_ps, id",
               7);
}

/// The file is sound, agrees with result.json, and holds the start of the flood without a gap.
void expect_readable_start(const std::filesystem::path& out, std::uint64_t flood) {
  EXPECT_THAT(query(out, "PRAGMA integrity_check"), ElementsAre("ok"));
  EXPECT_EQ(query(out, "SELECT transactions FROM recording"),
            query(out, "SELECT count(*) FROM transactions"));
  const std::string of_flood = " FROM transactions WHERE register = 'VALUE_LO' AND data > 0";
  const std::uint64_t count = query_number(out, "SELECT count(*)" + of_flood);
  EXPECT_GT(count, 100U);
  EXPECT_THAT(query(out, "SELECT max(data), min(data)" + of_flood, 2),
              ElementsAre(fmt::format("{} {}", flood, flood + 1 - count)));
}

}  // namespace

TEST_F(TracedPattern, DevicesHasExactlyTheRegistersBurstsPacketsAndRefusals) {
  const std::string start = "5A00000000000000" + std::string(16, '0');
  Words expected{
      "cpu writes 4 monitor c00000c 120002 okay", "cpu writes 4 monitor c00000c 130005 okay",
      "cpu writes 4 dma c100000 1001 okay",       "cpu writes 4 dma c100018 48000000 okay",
      "cpu writes 4 dma c100028 580 okay",        "cpu reads 4 dma c100004 1100a okay",
      "cpu writes 4 dma c100004 1000 okay",       "cpu writes 4 monitor c00000c 140005 okay",
      "cpu writes 4 dma c100018 e000000 okay",    "cpu writes 4 dma c100028 4 okay",
      "dma reads 4 secure_ram e000000 - denied",  "cpu reads 4 dma c100004 14049 okay"};
  // 16 beats of 4 bytes make a burst. The packet starts when the first of four has arrived.
  Words moved;
  for (int burst = 0; burst < 22; ++burst) {
    moved.push_back(fmt::format("dma reads 64 dram {:x} {} okay", 0x4800'0000 + 64 * burst,
                                burst == 0 ? start : std::string(32, '0')));
  }
  moved.insert(moved.begin() + 4, "dma writes 1408 gradient - " + start + " okay");
  expected.insert(expected.begin() + 5, moved.begin(), moved.end());

  for (const char* timing : {"off", "fast", "detailed"}) {
    const test::Run run = record({"--trace", "devices", "--timing", timing});
    EXPECT_EQ(transactions_where(run, "step = 7"), expected) << timing;
    EXPECT_THAT(query(run.out,
                      "SELECT layer, phase, count(*) FROM transactions WHERE step = 7 "
                      "GROUP BY 1, 2 ORDER BY min(start_ps)",
                      3),
                ElementsAre("1 forward 1", "4 backward 29", "4 update 5"));
    EXPECT_THAT(
        query(run.out, "SELECT source, value, phase FROM events WHERE kind = 'interrupt'", 3),
        ElementsAre("dma.mm2s 1 backward", "dma.mm2s 0 backward"));
    EXPECT_EQ(run.result["trace"]["complete"], true);
    EXPECT_EQ(run.result["trace"]["transactions"],
              query_number(run.out, "SELECT count(*) FROM transactions"));
  }
}

TEST_F(TracedPattern, MemoryAddsLinesAndAllAddsEveryLoadAndStore) {
  const std::string in_buffer = "layer = 1 AND address BETWEEN 0x48000000 AND 0x4800003f";
  const test::Run memory = record({"--trace", "memory"});
  EXPECT_THAT(memory.errors, HasSubstr("--timing is detailed"));
  EXPECT_THAT(
      transactions_where(memory, in_buffer),
      ElementsAre("cpu reads 64 dram 48000000 - okay", "cpu writes 64 dram 48000000 - okay"));
  EXPECT_THAT(query(memory.out, "SELECT kind FROM transactions WHERE " + in_buffer),
              ElementsAre("line_fill", "write_back"));

  const test::Run all = record({"--trace", "all"});
  EXPECT_THAT(
      transactions_where(all, "step = 7 AND kind = 'load_store'"),
      ElementsAre("cpu reads 8 cache 48000008 0 okay", "cpu writes 1 cache 48000000 5a okay",
                  "cpu writes 2 cache 48000002 fffe okay",
                  "cpu writes 16 cache 48000010 5A00000000000000FEFF000000000000 okay",
                  "cpu reads 4 cache 48000000 fffe005a okay",
                  "cpu reads 8 cache 48000000 fffe005a okay", "cpu writes 8 cache 48000000 5a okay",
                  "cpu writes 64 cache 48001000 " + std::string(32, '0') + " okay"));
  EXPECT_EQ(transactions_where(all, "kind != 'load_store'"), transactions_where(memory, "1"));

  const std::string at_reset = "kind = 'load_store' AND address IN (0xe010000, 0x48010000)";
  EXPECT_THAT(transactions_where(all, at_reset),
              ElementsAre("cpu writes 4 uncached e010000 - okay",
                          "cpu writes 4 uncached 48010000 77 okay"));
  EXPECT_THAT(
      transactions_where(record({"--trace", "all", "--trace-secure-data", "keep"}), at_reset),
      ElementsAre("cpu writes 4 uncached e010000 77 okay", testing::_));
}

TEST_F(TracedPattern, AWindowHoldsAllThatIsInItAndNoMore) {
  const test::Run whole = record({"--trace", "all"});
  const std::uint64_t burst = query_number(
      whole.out, "SELECT start_ps FROM transactions WHERE kind = 'burst' AND address = 0x48000200");
  const std::string moment = fmt::format("{}ps", burst);
  const std::vector<std::pair<Words, std::string>> windows{
      {{"step", "7"}, "step = 7"},
      {{"layers", "2-4,9"}, "layer = 4"},
      {{"from", moment}, fmt::format("start_ps >= {}", burst)},
      {{"to", moment}, fmt::format("start_ps < {}", burst)},
      {{"initiator", "dma"}, "initiator = 'dma'"},
      {{"target", "gradient,dma"}, "target IN ('gradient', 'dma')"},
      {{"address", "0x48000003+14"}, "address < 0x48000011 AND address + bytes > 0x48000003"}};
  for (const auto& [option, condition] : windows) {
    const Words expected = transactions_where(whole, condition);
    EXPECT_FALSE(expected.empty()) << condition;
    const test::Run part = record({"--trace-" + option[0], option[1], "--trace", "all"});
    EXPECT_EQ(transactions_where(part, "1"), expected) << condition;
    EXPECT_EQ(trace(whole.out, {"--" + option[0], option[1], "--csv", "-"}).output,
              trace(part.out, {"--csv", "-"}).output);
  }
}

TEST_F(TracedPattern, StopsAtItsSizeLimitAndSaysWhere) {
  const test::Run run = record({"--trace-limit", "200KiB", "--", "20000"});
  EXPECT_THAT(run.errors, HasSubstr("(finish): it reached its size limit"));
  EXPECT_LE(file_size(run.out / "trace.db"), 200U << 10);
  const Json& stopped = run.result["trace"]["stopped"];
  EXPECT_EQ(stopped["reason"], "size_limit");
  EXPECT_EQ(stopped["stage"], "finish");
  EXPECT_DOUBLE_EQ(stopped["sim_seconds"].get<double>() * 1e12,
                   query_number(run.out, "SELECT max(start_ps) FROM transactions"));
  EXPECT_EQ(run.result["sim_seconds"], record({"--", "20000"}).result["sim_seconds"]);
  expect_readable_start(run.out, 20'000);
  EXPECT_THAT(trace(run.out).output, HasSubstr("size limit"));
  EXPECT_THAT(trace(run.out, {"--csv", "a.csv"}).errors, HasSubstr("size limit"));
}

TEST_F(TracedPattern, SurvivesAWriteThatFails) {
  const host::Captured run =
      host::capture({{"prlimit", "--fsize=2500000", program(), "run", firmware, "--trace",
                      "devices", "--out", folder / "out", "--", "200000"}});
  EXPECT_EQ(run.status, 3) << run.errors;
  EXPECT_THAT(run.errors, HasSubstr("the trace stops at"));
  EXPECT_EQ(host::read_json(folder / "out/result.json")["trace"]["stopped"]["reason"],
            "write_error");
  expect_readable_start(folder / "out", 200'000);
  EXPECT_THAT(trace(folder / "out").output, HasSubstr("could not be written"));
}

TEST_F(TracedPattern, SurvivesAnInterruptionAndAKill) {
  for (const int signal : {SIGINT, SIGKILL}) {
    const std::filesystem::path out = folder / std::to_string(signal);
    host::Process run({.arguments = {program(), "run", firmware, "--trace", "devices", "--out", out,
                                     "--", "2000000000"},
                       .errors = folder / "errors"});
    while (!run.poll() && (!exists(out / "trace.db") || file_size(out / "trace.db") < 4U << 20)) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    EXPECT_THAT(trace(out).errors, HasSubstr("still being written"));
    run.signal(signal);
    EXPECT_EQ(run.wait().status, 128 + signal);
    EXPECT_THAT(trace(out).output, HasSubstr(signal == SIGINT ? "interrupted" : "was killed"));
    expect_readable_start(out, 2'000'000'000);
  }
}

TEST_F(TracedPattern, RefusesBadOptionsAndFiles) {
  const auto expect_refusal = [](const test::Run& run, const char* cause) {
    EXPECT_EQ(run.status, 2) << run;
    EXPECT_THAT(run.errors, HasSubstr(cause));
  };
  const auto recording = [&](const Words& options) {
    return simulate_edgevp(folder, Words{"run", firmware} + options);
  };
  expect_refusal(recording({"--trace", "most"}), "devices, memory, all");
  expect_refusal(recording({"--trace-limit", "1KiB"}), "from 128 KiB");
  expect_refusal(recording({"--trace-target", "ram"}), "no target 'ram'; the devices are");

  const test::Run run = record({"--trace", "devices"});
  expect_refusal(trace(run.out, {"--step", "5-2"}), "ends before it starts");
  expect_refusal(trace(run.out, {"--layer", "x"}), "--layer");
  expect_refusal(trace(run.out, {"--phase", "back"}), "forward, backward");
  expect_refusal(trace(run.out, {"--from", "2ms", "--to", "1ms"}), "ends before it starts");
  expect_refusal(trace(run.out, {"--initiator", "x' OR 1 --"}), "no initiator");
  expect_refusal(trace(run.out, {"--csv", run.out / "trace.db"}), "the trace itself");
  expect_refusal(trace(run.out, {"--vcd", "missing/a.vcd"}), "cannot write missing/a.vcd");
  expect_refusal(trace("missing"), "no folder missing");
  expect_refusal(trace(record({}).out), "record one with --trace");
  expect_refusal(trace(folder.write("text.db", "This is no database at all.")), "not a database");
  expect_refusal(trace(folder.write("empty.db", "")), "not a trace");

  query(run.out, "DELETE FROM routes");
  expect_refusal(trace(run.out), "damaged");
  query(run.out, "PRAGMA user_version = 2");
  expect_refusal(trace(run.out), "format 2");
  std::filesystem::resize_file(run.out / "trace.db", 10'000);
  expect_refusal(trace(run.out), "malformed");
}

}  // namespace edgevp::test
