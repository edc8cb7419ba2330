// The installed copy, used as docs/extending.md says.

#include "tests/system/package/installed.h"

namespace edgevp::test {
namespace {

using testing::HasSubstr;

TEST_F(Installed, TrainsInAnEmptyFolder) {
  EXPECT_THAT(must_run({edgevp_, "train", example("mlp.cfg"), "--data", "fashion-mnist", "--steps",
                        "2", "--test-samples", "32", "--platform", "rpi3"}),
              HasSubstr("accuracy"));
}

TEST_F(Installed, RunsFirmwareThatUsesADriver) {
  must_run({edgevp_, "cc", example("own-firmware/main.cpp"), "-o", "firmware.elf"});
  EXPECT_THAT(must_run({edgevp_, "run", "firmware.elf"}), testing::StartsWith("0 wrong"));
}

TEST_F(Installed, TakesATlmDeviceOfTheUsersOwn) {
  build_example("own-device");
  // Sixteen times the numbers from 0 to 255.
  EXPECT_EQ(must_run({"own/edgevp-byte-sum", "run", "firmware.elf", "--out", "out", "--set",
                      "byte_sum.clock=100MHz", "--platform", "rpi3"}),
            "the sum is 522240\n");
  const Json device = host::read_json(folder_ / "out/result.json")["devices"]["byte_sum"];
  EXPECT_EQ(device["bytes_read"], 4096);
  EXPECT_GT(device["busy_seconds"], 4096 / 100e6);
}

TEST_F(Installed, TakesAVerilogBlockOfTheUsersOwn) {
  if (!has_verilator()) {
    GTEST_SKIP() << "Verilator is not installed";
  }
  build_example("own-stream-block");
  EXPECT_EQ(must_run({"own/edgevp-running-sum", "run", "firmware.elf"}),
            "received 4000 bytes; the last sum is 500500\n");
}

}  // namespace
}  // namespace edgevp::test
