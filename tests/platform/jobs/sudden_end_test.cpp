#include "platform/jobs/sudden_end.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "platform/host/interruption.h"
#include "platform/host/json.h"
#include "tests/support/files.h"

namespace edgevp::jobs {
namespace {

struct SuddenEnds : testing::Test {
  void expect(void (*end)(), int exit_code, const char* status, const char* message) {
    const auto run = [&] {
      const SuddenEnd guard(file, {"edgevp", "run"});
      end();
    };
    EXPECT_EXIT(run(), testing::ExitedWithCode(exit_code), message);
    const Json result = host::read_json(file);
    EXPECT_EQ(result["status"], status);
    EXPECT_NE(result["message"].get<std::string>().find(message), std::string::npos);
    std::filesystem::remove(file);
  }

  test::TempDir folder;
  std::filesystem::path file = folder / "result.json";
};

}  // namespace

TEST_F(SuddenEnds, LeaveAStatusAndAResult) {
  expect([] { std::exit(0); }, 3, "fault", "called exit");
  expect([] { std::abort(); }, 3, "fault", "Aborted");
  expect([] { std::raise(SIGSEGV); }, 3, "fault", "Segmentation fault");
  expect([] { std::raise(SIGXCPU); }, 3, "timeout", "CPU time limit");
  const auto hang = [] {
    SuddenEnd::give_up_after(0.5);
    pause();
  };
  expect(hang, 3, "timeout", "lets no time pass");
}

TEST_F(SuddenEnds, IncludeASecondInterruption) {
  const auto insist = [] {
    host::catch_interruptions();
    while (std::raise(SIGINT) == 0) {
      usleep(100'000);
    }
  };
  expect(insist, 130, "interrupted", "twice");
}

TEST_F(SuddenEnds, AreNoLongerWatchedAfterTheRun) {
  const auto run = [&] {
    { const SuddenEnd guard(file, {}); }
    std::exit(0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
  EXPECT_FALSE(exists(file));
}

}  // namespace edgevp::jobs
