#include <gmock/gmock.h>

#include "tests/support/program.h"

namespace edgevp::test {
namespace {

using testing::HasSubstr;

struct RunCommand : testing::Test {
  test::Run run(const Words& arguments) const {
    return simulate_edgevp(folder, Words{"run", firmware} + arguments);
  }

  TempDir folder;
  std::string firmware = build_firmware(folder, {"tests/system/commands/firmware/behave.c"});
};

}  // namespace

TEST_F(RunCommand, PassesOnArgumentsConsoleAndStatus) {
  const test::Run done = run({"--", "exit", "42", "--out"});
  EXPECT_EQ(done.status, 42) << done;
  EXPECT_EQ(done.output, "4 arguments, the last is --out\n");
  EXPECT_EQ(done.result["status"], "failed");
  EXPECT_EQ(done.result["firmware_status"], 42);
  EXPECT_GT(done.result["cpu"]["instructions"], 0);
  EXPECT_GT(done.result["sim_seconds"], 0);
  EXPECT_EQ(run({"--", "exit", "256"}).status, 1);
}

TEST_F(RunCommand, AFileReachesAUartThatSendsAfterEveryPoll) {
  folder.write("keys", "x");
  EXPECT_EQ(run({"--set", "uart.input=keys", "--max-time", "50ms", "--", "poll"}).output, ".x");
}

TEST_F(RunCommand, WarnsOfALoadOverTheProgramOrAnotherLoad) {
  folder.write("four", "1234");
  const auto errors = [&](const char* second) {
    return run({"--load", "four@0x48000000", "--load", second, "--", "exit", "0"}).errors;
  };
  EXPECT_THAT(errors("four@0x40000000"), HasSubstr("overlaps the code, data or stack of"));
  EXPECT_THAT(errors("four@0x48000003"), HasSubstr("overlaps four, at 0x48000000 to 0x48000003"));
  EXPECT_THAT(errors("four@0x48000004"), testing::Not(HasSubstr("overlaps")));
}

TEST(Libraries, WorkWithoutAnOperatingSystemOrSayWhyNot) {
  const TempDir folder;
  const std::string firmware =
      build_firmware(folder, {"tests/system/commands/firmware/library.cpp"});
  const test::Run run = simulate_edgevp(folder, {"run", firmware});
  EXPECT_EQ(run.status, 0) << run;

  for (const std::string header : {"fstream", "sstream", "thread"}) {
    folder.write("lacking.cpp", "#include <" + header + ">\n");
    EXPECT_THAT(run_edgevp(folder, {"cc", "-E", "-c", "lacking.cpp"}).errors,
                HasSubstr("firmware has no"));
  }
}

TEST_F(RunCommand, LoadsAFileOnlyIntoRam) {
  const std::string file = folder.write("a@b.txt", "loaded");
  EXPECT_EQ(run({"--load", file + "@0x48000000", "--", "print", "0x48000000"}).output, "loaded\n");

  const test::Run outside = run({"--load", file + "@0x7ffffffe"});
  EXPECT_EQ(outside.status, 2);
  EXPECT_THAT(outside.errors, HasSubstr("lies outside RAM"));
  EXPECT_EQ(outside.result["status"], "refused");
}

TEST_F(RunCommand, EachWayOfFailingHasItsStatusAndCause) {
  const auto expect_failure = [&](const Words& arguments, const char* status, const Words& causes) {
    const test::Run failed = run(arguments);
    EXPECT_EQ(failed.status, 3) << failed;
    EXPECT_EQ(failed.result["status"], status);
    for (const std::string& cause : causes) {
      EXPECT_THAT(failed.errors, HasSubstr(cause));
    }
    return failed.result;
  };
  expect_failure({"--", "crash"}, "fault", {"in store_to_nowhere"});
  expect_failure({"--", "sleep"}, "deadlock", {"wake"});
  expect_failure({"--timeout", "200ms"}, "timeout", {"--timeout", "in main"});
  expect_failure({"--", "call", "0"}, "fault", {"in main"});
  const auto limited =
      expect_failure({"--max-time", "2500us"}, "max_time", {"--max-time", "in main"});
  EXPECT_EQ(limited["sim_seconds"], 2.5e-3);
}

TEST_F(RunCommand, ALimitMayFallInsideAnAccess) {
  // A read of the gradient block takes 150 ns, of which the block waits for 25.
  for (int nanoseconds = 100'000; nanoseconds < 100'160; nanoseconds += 20) {
    const test::Run cut =
        run({"--max-time", std::to_string(nanoseconds) + "ns", "--", "watch", "0x0C110000"});
    EXPECT_EQ(cut.status, 3) << cut;
    EXPECT_EQ(cut.result["status"], "max_time");
  }
}

TEST_F(RunCommand, KeepsTheFirmwaresTwoStreamsApart) {
  const test::Run done = run({"--quiet", "--", "both"});
  EXPECT_EQ(done.output, "a result\n");
  EXPECT_EQ(done.errors, "a complaint\n");
}

TEST_F(RunCommand, AFailedWriteIsNeitherASuccessNorARefusal) {
  const auto expect_failure = [&](const std::string& line, const char* cause) {
    const host::Captured failed =
        host::capture({.arguments = {"bash", "-o", "pipefail", "-c", line, program(), firmware},
                       .folder = folder.path()});
    EXPECT_EQ(failed.status, 3) << line;
    EXPECT_THAT(failed.errors, HasSubstr(cause));
  };
  expect_failure("$0 describe >/dev/full", "cannot write to standard output: No space");
  expect_failure("$0 run $1 --out full -- both >/dev/full", "standard output: No space");
  expect_failure("$0 run $1 --out piped -- chatter | true", "standard output: Broken pipe");
  for (const char* out : {"full", "piped"}) {
    EXPECT_EQ(host::read_json(folder / out / "result.json")["status"], "fault");
  }
  expect_failure("prlimit --fsize=100 $0 run $1 -- both 2>&1 | cat >&2", "result.json: File too");
}

TEST_F(RunCommand, AnEarlierRunIsOverwrittenOnlyByForceAndOnlyByAGoodCommand) {
  const auto exit_with = [&](const std::string& status, const Words& options) {
    return run_edgevp(
        folder, Words{"run", firmware, "--out", "kept"} + options + Words{"--", "exit", status});
  };
  const auto stored = [&] {
    return host::read_json(folder / "kept/result.json")["firmware_status"];
  };
  EXPECT_EQ(exit_with("1", {"--set", "no.such=1"}).status, 2);
  EXPECT_EQ(exit_with("5", {}).status, 5);
  folder.write("kept/notes.txt", "mine");

  EXPECT_THAT(exit_with("6", {}).errors, HasSubstr("--force"));
  EXPECT_EQ(exit_with("6", {"--force", "--set", "no.such=1"}).status, 2);
  EXPECT_EQ(stored(), 5);
  EXPECT_EQ(exit_with("6", {"--force"}).status, 6);
  EXPECT_EQ(stored(), 6);
  EXPECT_TRUE(exists(folder / "kept/notes.txt"));
}

TEST_F(RunCommand, WithoutOutEachRunGetsANewFolder) {
  run_edgevp(folder, {"run", firmware, "--", "exit", "0"});
  run_edgevp(folder, {"run", firmware, "--", "exit", "0"});
  EXPECT_TRUE(exists(folder / "edgevp-runs/run-001/result.json"));
  EXPECT_TRUE(exists(folder / "edgevp-runs/run-002/result.json"));
}

}  // namespace edgevp::test
