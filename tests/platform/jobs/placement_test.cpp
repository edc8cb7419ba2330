#include "platform/jobs/network/placement.h"

#include <gtest/gtest.h>

#include <random>

#include "models/common/error.h"

namespace edgevp::jobs {

TEST(Placement, ReadsNumbersRangesAndLists) {
  const plan::Network network{.layer_count = 8};
  EXPECT_EQ(parse_layers("0,2,4-6", network), (std::vector<std::uint32_t>{0, 2, 4, 5, 6}));
  for (const char* text : {"", "8", "3-", "-3", "5-4", "1,", "1-2-3", "one", "99999999999"}) {
    EXPECT_THROW(parse_layers(text, network), InputError) << text;
  }
  EXPECT_THROW(parse_placement({"1-2=fp16", "2=pim"}, network), InputError);
  EXPECT_THROW(parse_placement({"1=gpu"}, network), InputError);
}

TEST(Placement, WhatIsSpelledReadsBack) {
  const plan::Network network{.layer_count = 12};
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    plan::Placement placement{};
    for (std::uint32_t layer = 0; layer < network.layer_count; ++layer) {
      placement[layer] = static_cast<plan::Device>(random() % plan::kDeviceCount);
    }
    ASSERT_EQ(parse_placement(spell_placement(placement, network), network), placement);
  }
}

}  // namespace edgevp::jobs
