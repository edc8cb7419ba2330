// Firmware on several cores.

#include <gmock/gmock.h>

#include "tests/system/trace/traced.h"

namespace edgevp::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;

struct FourCores : testing::Test {
  test::Run run(const std::string& situation, const Words& options = {}) const {
    return simulate_edgevp(
        folder, Words{"run", firmware, "--set", "cpu.cores=4"} + options + Words{"--", situation});
  }

  TempDir folder;
  std::string firmware = build_firmware(folder, {"tests/system/cores/firmware/situations.c"});
};

}  // namespace

TEST(Cores, LocksAtomicsBarriersAndPatchesAsOnQemu) {
  const TempDir folder;
  const std::string firmware = build_firmware(folder, {"tests/system/cores/firmware/sharing.cpp"});
  for (const auto& [seed, timing] : {std::pair{"1", "off"}, {"2", "fast"}, {"3", "detailed"}}) {
    const host::Captured peer =
        run_qemu(firmware, {"-smp", "4", "-accel", "tcg,thread=single", "-append", seed});
    ASSERT_THAT(peer.output, AllOf(HasSubstr("4 cores"), HasSubstr("reservations"))) << peer.errors;
    for (const std::string quantum : {"40ns", "2us", "1ms"}) {
      const test::Run run = simulate_edgevp(
          folder, {"run", firmware, "--timing", timing, "--set", "cpu.cores=4", "--set",
                   "cpu.quantum=" + quantum, "--max-time", "1s", "--", seed});
      EXPECT_EQ(run.output, peer.output) << timing << " " << quantum << "\n" << run.errors;
    }
  }
}

TEST(Cores, ARunRepeatsExactlyWhoeverWatches) {
  const TempDir folder;
  const Words command{"run", build_firmware(folder, {"tests/system/cores/firmware/sharing.cpp"}),
                      "--set", "cpu.cores=4"};
  const Json plain = simulate_edgevp(folder, command).result;
  Json watched = simulate_edgevp(folder, command + Words{"--profile", "--trace", "devices"}).result;
  for (Json& core : watched["cpu"]["cores"]) {
    core.erase("profile");
  }
  EXPECT_EQ(plain["status"], "ok");
  for (const char* key : {"sim_seconds", "cpu", "devices"}) {
    EXPECT_EQ(watched[key], plain[key]) << key;
  }
}

// A Raspberry Pi 3 gains 3.98 on Whetstone, and 1.00 on STREAM copy.
TEST_F(FourCores, ArithmeticScalesAndCopyingDoesNot) {
  for (const char* timing : {"fast", "detailed"}) {
    const Words options{"--platform", "rpi3", "--timing", timing};
    const Json four = run("scale", options).result["figures"];
    const Json one = run("scale", options + Words{"--set", "cpu.cores=1"}).result["figures"];
    EXPECT_NEAR(four["compute"].get<double>() / one["compute"].get<double>(), 3.9, 0.11);
    EXPECT_NEAR(four["copy"].get<double>() / one["copy"].get<double>(), 1, 0.1);
  }
}

// QEMU compares values, and so misses this.
TEST_F(FourCores, AStoreToTheLineBreaksAReservationEvenIfItIsUndone) {
  EXPECT_EQ(run("restore", {"--timing", "off"}).output, "lost\n");
  EXPECT_EQ(run("restore", {"--timing", "detailed"}).output, "lost\n");
}

TEST_F(FourCores, TheCheckerSeesEachCacheAndCleaningReachesThemAll) {
  const test::Run dirty = run("dirty", {"--timing", "detailed"});
  EXPECT_EQ(dirty.result["coherence"]["device_read_dirty"], 1) << dirty;
  EXPECT_EQ(run("clean", {"--timing", "detailed"}).result["coherence"]["violations"], 0);
}

TEST_F(FourCores, TheTraceAndTheProfileTellThemApart) {
  const test::Run traced = run("compute", {"--trace", "devices", "--profile"});
  EXPECT_THAT(
      query(traced.out, "select initiator from transactions where target = 'uart' order by 1"),
      ElementsAre("cpu", "cpu1", "cpu2", "cpu3"));
  EXPECT_EQ(traced.result["profile"][0]["function"], "compute");
  EXPECT_EQ(traced.result["profile"][0]["calls"], 4);
  for (const Json& core : traced.result["cpu"]["cores"]) {
    EXPECT_EQ(core["profile"][0]["instructions"].get<int>() * 4,
              traced.result["profile"][0]["instructions"]);
  }
}

TEST_F(FourCores, ADeadlockSaysWhereEachWaits) {
  const test::Run stuck = run("sleep");
  EXPECT_EQ(stuck.result["status"], "deadlock");
  EXPECT_THAT(stuck.errors,
              AllOf(HasSubstr("core 0 in WFE, core 1 in WFE, core 2 in WFI, core 3 in WFE"),
                    ContainsRegex("cpu waits here:.* in main.*situations.c.*cpu1 waits"),
                    ContainsRegex("cpu2 waits here:\n[^\n]* in sleep_for_good")));
}

TEST_F(FourCores, ACrashNamesItsCoreAndAMissingCoreItsParameter) {
  EXPECT_THAT(run("crash").errors, ContainsRegex("cpu2 crashed here:\n[^\n]* in store_to_nowhere"));
  const test::Run lacking = run("crash", {"--set", "cpu.cores=2"});
  EXPECT_EQ(lacking.status, 3);
  EXPECT_THAT(lacking.errors, HasSubstr("cannot start or join core 2: cpu.cores is 2"));
  EXPECT_EQ(run("crash", {"--set", "cpu.cores=5"}).status, 2);
}

TEST_F(FourCores, TheyRunBesideTheSecureWorld) {
  const test::Run beside = run("compute", {"--set", "secure.boot=true"});
  EXPECT_EQ(beside.status, 0) << beside;
  EXPECT_GT(beside.result["cpu"]["cores"][3]["instructions"], 200'000);
}

}  // namespace edgevp::test
