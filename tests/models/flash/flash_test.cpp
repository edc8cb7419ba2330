#include "models/flash/flash.h"

#include <gtest/gtest.h>

#include "tests/support/bench.h"

namespace edgevp::flash {
namespace {

struct FlashTest : testing::Test {
  FlashTest() { driver.master.socket.bind(bank.socket); }

  test::RecordingProbe probe;
  test::Driver driver{"driver"};
  Flash bank{"flash", {}, probe};
};

}  // namespace

TEST_F(FlashTest, BothChipsDescribeThemselves) {
  test::simulate([&] {
    driver.write32(0x55 * 4, 0x0098'0098);
    EXPECT_EQ(driver.read32(0x10 * 4), 0x0051'0051);  // 'Q'
    EXPECT_EQ(driver.read32(0x27 * 4), 0x0019'0019);  // 2^25 bytes each
    EXPECT_EQ(driver.read32(0x2d * 4), 0x00ff'00ff);  // 256 sectors
    EXPECT_EQ(driver.read32(0x30 * 4), 0x0002'0002);  // of 0x200 * 256 bytes
    driver.write32(0, 0x00ff'00ff);
    EXPECT_EQ(driver.read32(0x10 * 4), 0);
  });
}

TEST_F(FlashTest, OnlyCommandsChangeIt) {
  constexpr std::uint64_t kSector = Flash::kSectorBytes;
  test::simulate([&] {
    for (const std::uint32_t word : {0x0020'0020, 0x00d0'00d0, 0x0040'0040, 0x1234'5678}) {
      driver.write32(kSector + 8, word);
    }
    EXPECT_EQ(driver.read32(kSector), 0x0080'0080);
    driver.write32(kSector, 0x00ff'00ff);
    driver.write32(kSector, 7);
    EXPECT_EQ(driver.read32(kSector - 4), 0);
    EXPECT_EQ(driver.read32(kSector), 0xffff'ffff);
    EXPECT_EQ(driver.read32(kSector + 8), 0x1234'5678);
    EXPECT_EQ(driver.read32(2 * kSector), 0);
  });
  EXPECT_EQ(probe.warnings.size(), 1);
}

}  // namespace edgevp::flash
