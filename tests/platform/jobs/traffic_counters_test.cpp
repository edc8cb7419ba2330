#include "platform/jobs/traffic_counters.h"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

namespace edgevp::jobs {

TEST(BusyTime, IsTheLengthOfTheUnion) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    BusyTime busy;
    std::bitset<600> covered;
    for (int interval = 0; interval < 30; ++interval) {
      const Picoseconds start = random() % 500;
      const Picoseconds end = start + random() % 30;
      busy.add(start, end);
      for (Picoseconds time = start; time < end; ++time) {
        covered.set(time);
      }
      ASSERT_EQ(busy.total(), covered.count());
    }
  }
}

TEST(TrafficCounters, AMasterCountsWhatItStartsAndATargetWhatItReceives) {
  TrafficCounters counters({"cpu", "engine"}, {"dram", "engine"});
  counters.transaction({.origin = {"cpu"}, .target = "engine", .bytes = 4, .is_write = true});
  counters.transaction({.origin = {"engine"}, .target = "dram", .bytes = 256});
  counters.transaction(
      {.origin = {.initiator = "cpu", .kind = AccessKind::cached}, .target = "dram", .bytes = 8});
  counters.transaction({.origin = {.initiator = "cpu", .kind = AccessKind::estimated},
                        .target = "dram",
                        .bytes = 64});

  const Json devices = counters.to_json();
  EXPECT_EQ(devices["cpu"]["bytes_written"], 4);
  EXPECT_EQ(devices["cpu"]["bytes_read"], 64);
  EXPECT_EQ(devices["engine"]["bytes_written"], 0);
  EXPECT_EQ(devices["engine"]["bytes_read"], 256);
  EXPECT_EQ(devices["engine"]["estimated"], false);
  EXPECT_EQ(devices["dram"]["bytes_read"], 320);
  EXPECT_EQ(devices["dram"]["estimated"], true);
}

TEST(TrafficCounters, EstimatedBytesAreLinesThatTakeAsLongAsTheOthers) {
  TrafficCounters counters({"cpu"}, {"dram"});
  counters.transaction({.end = 100, .origin = {"cpu"}, .target = "dram", .bytes = 64});
  counters.transaction({.start = 100,
                        .end = 50'000,
                        .origin = {.initiator = "cpu", .kind = AccessKind::estimated},
                        .target = "dram",
                        .bytes = 9 * 64});

  const Json dram = counters.to_json()["dram"];
  EXPECT_EQ(dram["transactions"], 10);
  EXPECT_DOUBLE_EQ(dram["busy_seconds"], 1000e-12);
}

}  // namespace edgevp::jobs
