#include <gmock/gmock.h>

#include <numeric>

#include "sw/devices/gradient/rule.h"
#include "sw/plan/names.h"
#include "sw/plan/parameters.h"
#include "sw/plan/placement.h"
#include "sw/plan/sample_order.h"
#include "tests/sw/nn/networks.h"

namespace edgevp::plan {
namespace {

using namespace test;
using testing::HasSubstr;

TEST(Plan, CountsLeNetAsDarknetDoes) {
  const Network network = lenet();
  EXPECT_EQ(parameter_count(network), 51902);
  EXPECT_EQ(multiply_accumulates(network), 406800);
  EXPECT_EQ(network.layers[3].output, (Shape{16, 5, 5}));
  EXPECT_EQ(parameter_offset(network, 2), 156);
}

TEST(Plan, OrdersParametersAsWeightsFilesDo) {
  const Network network =
      network_of({2, 3, 3}, 2, {normalized(conv(4, 3)), normalized(connected(5))});
  const ParameterLayout first = parameter_layout(network.layers[0]);
  const ParameterLayout second = parameter_layout(network.layers[1]);
  EXPECT_EQ(first.scales.offset, 4);
  EXPECT_EQ(first.weights.offset, 16);
  EXPECT_EQ(second.weights.offset, 5);
  EXPECT_EQ(second.rolling_variance.offset, 35);
}

TEST(Plan, RefusesImpossibleLayersWithTheCause) {
  const std::pair<Layer, const char*> cases[] = {
      {conv(4, 9), "larger than the padded input"},
      {conv(4, 3, 0), "at least 1"},
      {conv(4, 3, 1, 0, Activation::relu, 2), "groups must divide"},
      {conv(1U << 30, 3), "2^30 weights"},
      {connected(0), "at least one output"},
      {connected(2, static_cast<Activation>(99)), "unknown activation"},
      {maxpool(2, 2, 4), "whole window outside"},
      {dropout(1), "probability"},
      {{.kind = LayerKind::softmax, .temperature = 0}, "temperature"},
      {{.kind = static_cast<LayerKind>(99)}, "unknown kind"},
  };
  for (const auto& [layer, cause] : cases) {
    Network network = unresolved({3, 8, 8}, 2, {dropout(0), layer});
    const Refusal refusal = resolve(network);
    EXPECT_THAT(refusal.reason, HasSubstr(cause));
    EXPECT_EQ(refusal.layer, 1);
  }
}

TEST(Plan, AcceptedShapesNeverOverflow) {
  std::mt19937 random(1);
  const auto any = [&] { return static_cast<uint32_t>(random() >> (random() % 6 == 0 ? 0 : 28)); };
  int accepted = 0;
  for (int trial = 0; trial < 50000; ++trial) {
    Layer layer{static_cast<LayerKind>(random() % 7), Activation::relu, any(), any(), any(), any()};
    const uint32_t batch = any();
    if (resolve(layer, {any(), any(), any()}, batch) == nullptr) {
      const Shape out = layer.output;
      ASSERT_GE(out.size(), 1);
      ASSERT_LE(1.0 * out.channels * out.height * out.width * batch, kMaxElements);
      ASSERT_LE(weight_count(layer), kMaxElements);
      ++accepted;
    }
  }
  EXPECT_GT(accepted, 5000);
}

TEST(Plan, SaysWhyANetworkCannotTrain) {
  const auto reason = [](uint32_t batch, const std::vector<Layer>& layers) {
    return check_trainable(network_of({4, 1, 1}, batch, layers)).reason;
  };
  EXPECT_THAT(reason(2, {connected(2)}), HasSubstr("softmax or cost"));
  EXPECT_THAT(reason(1, {normalized(connected(2)), softmax()}), HasSubstr("more than one sample"));
  EXPECT_THAT(reason(2, {softmax(), connected(2), softmax()}), HasSubstr("as many values"));
  Network network = lenet();
  network.schedule.policy = Policy::poly;
  EXPECT_THAT(check_trainable(network).reason, HasSubstr("max_batches"));
}

TEST(Placement, GradientBlockNeedsACostThatItsClampSuits) {
  const auto reason = [](const std::vector<Layer>& layers) {
    return check_gradient_layer(network_of({4, 1, 1}, 2, layers), 0);
  };
  EXPECT_STREQ(reason({connected(2), cost(CostKind::smooth)}), nullptr);
  EXPECT_STREQ(reason({connected(2), softmax(), cost(CostKind::sse)}), nullptr);
  EXPECT_THAT(reason({connected(2), cost(CostKind::sse)}), HasSubstr("clamps"));
  EXPECT_THAT(reason({connected(2, Activation::relu), softmax()}), HasSubstr("linear"));
  EXPECT_THAT(reason({normalized(connected(2)), softmax()}), HasSubstr("normalisation"));
}

TEST(Names, MatchTheirEnumerators) {
  EXPECT_EQ(from_name<Activation>("stair"), Activation::stair);
  EXPECT_EQ(from_name<CostKind>("L1"), CostKind::l1);
  EXPECT_EQ(from_name<Policy>("random"), Policy::random);
  EXPECT_STREQ(name_of(Device::pim), "pim");
  EXPECT_EQ(from_name<Device>("gpu"), std::nullopt);
}

TEST(SampleOrder, EachEpochIsAPermutationOfItsOwn) {
  for (const uint32_t count : {1U, 2U, 3U, 17U, 64U, 65U, 1000U}) {
    const SampleOrder order{.seed = 3, .count = count};
    std::vector<uint32_t> epochs[2];
    for (uint32_t position = 0; position < 2 * count; ++position) {
      epochs[position / count].push_back(order.sample_at(position));
    }
    std::vector<uint32_t> all(count);
    std::iota(all.begin(), all.end(), 0);
    EXPECT_TRUE(std::ranges::is_permutation(epochs[0], all));
    EXPECT_TRUE(std::ranges::is_permutation(epochs[1], all));
    EXPECT_TRUE(count < 17 || (epochs[0] != epochs[1] && epochs[0] != all));
  }
  EXPECT_EQ((SampleOrder{.count = 10, .shuffle = false}.sample_at(23)), 3);
}

TEST(SampleOrder, SpreadsABatchOverTheDataSet) {
  const SampleOrder order{.seed = 1, .count = 60000};
  std::array<int, 10> tenths{};
  for (uint32_t position = 0; position < 1000; ++position) {
    ++tenths[order.sample_at(position) / 6000];
  }
  EXPECT_THAT(tenths, testing::Each(testing::AllOf(testing::Gt(65), testing::Lt(135))));
}

}  // namespace
}  // namespace edgevp::plan
