// Parts of graphs: through the training runtime and its back end, and command by command.

#include <gmock/gmock.h>

#include <cstddef>
#include <set>

#include "sw/plan/names.h"
#include "tests/sw/nn/host_job.h"
#include "tests/sw/secure/graphs.h"

namespace edgevp::secure {
namespace {

namespace wire = abi::secure;
using plan::LayerKind;
using testing::HasSubstr;
using wire::Crossing;
using wire::TensorName;

/// A job that trains and tests, with a part in a secure world of just the predicted size.
struct SecureJob {
  SecureJob(const plan::Network& network, const plan::LayerSet& secure, std::uint64_t steps)
      : host(network, 7), part(secure) {
    wire::for_each_tensor(
        network, part, [&](std::uint32_t index) { job.placement[index] = plan::Device::secure; });
    job.steps = steps;
    job.sealed = nn::region_of(sealed);
    host.test_on_training_set(abi::job::Predictions::classes);
  }

  void train() {
    const std::uint64_t need = wire::part_need(job.network, part, true).total();
    HostWorld world(need);
    ASSERT_EQ(host.run(), nn::Status::ok) << job.outcome.message.data();
    EXPECT_EQ(world.statistics.peak_bytes, part.any() ? need : 0);
    last_loss =
        world.figures.contains("loss") ? world.figures["loss"] : host.figures["loss"].back();
    crossings = world.statistics.crossings;
  }

  std::vector<float> unsealed_parameters() const {
    std::vector<float> all = host.parameters;
    plan::for_each_array_of(job.network, part, false, [&](const plan::ArrayName& name) {
      const std::byte* chunk = abi::sealed::find_chunks(sealed, name).data();
      abi::sealed::ChunkHeader header;
      std::memcpy(&header, chunk, sizeof header);
      const abi::sealed::ChunkContext context{.array = name, .flags = header.flags};
      auto* text = reinterpret_cast<std::uint8_t*>(&all[plan::array_offset(job.network, name)]);
      std::memcpy(text, chunk + sizeof header, context.text_bytes());
      EXPECT_TRUE(crypto::DeviceKey().decrypt(
          header.nonce, header.tag,
          {reinterpret_cast<const std::uint8_t*>(&context), sizeof context},
          {text, context.text_bytes()}));
    });
    return all;
  }

  nn::HostJob host;
  abi::job::Job& job = host.job;
  plan::LayerSet part;
  std::vector<std::byte> sealed = std::vector<std::byte>(1 << 16);
  double last_loss = 0;
  decltype(wire::Statistics::crossings) crossings;
};

/// Layers 0 to 2 are connected. Layer 3 adds 0 and 2, and a head of two layers follows.
plan::Network residual_block() {
  plan::Network network{.batch = 2, .input = {3, 1, 1}, .layer_count = 6};
  const plan::Layer connected{.kind = LayerKind::connected, .filters = 3};
  const plan::Extents extents{1, 1, 1, 1, 1, 3};
  const plan::Route dense = plan::dense_route(extents);
  network.layers = {
      connected,
      connected,
      connected,
      {.kind = LayerKind::shortcut, .sources = {2, {2, 0}}, .walk = {extents, dense, dense, dense}},
      connected,
      {.kind = LayerKind::softmax}};
  EXPECT_FALSE(plan::resolve(network));
  return network;
}

struct GraphProtocol : testing::Test {
  Status put(TensorName::Kind kind, std::uint32_t layer, std::size_t floats = 6) {
    return world.client.put_tensor({kind, layer}, noise(floats, layer));
  }
  Status get(TensorName::Kind kind, std::uint32_t layer) {
    std::vector<float> values(6);
    return world.client.get_tensor({kind, layer}, values, [](float*, const float*, std::size_t) {});
  }
  Status forward(std::uint32_t first) {
    return world.client.send(Command::run_forward, wire::RunLayers{first, 1});
  }
  Status backward(std::uint32_t first) {
    return world.client.send(Command::run_backward, wire::RunLayers{first, 1});
  }
  std::vector<std::byte> save(std::uint32_t layer) {
    std::vector<std::byte> chunks(abi::sealed::bytes_for(9));
    EXPECT_EQ(world.client.save_sealed({layer, 'w', 9}, chunks.data()), Status::ok);
    return chunks;
  }

  static constexpr auto kOutput = TensorName::output;
  static constexpr auto kDelta = TensorName::delta;
  /// The block's first layer, and all from the shortcut on.
  static constexpr plan::LayerSet kAroundTheBlock = 0b111001;
  plan::Network network = residual_block();
  HostWorld world;
};

}  // namespace

TEST(SecureGraphs, AnyConnectedPartTrainsAndResumesAsTheCoreDoes) {
  std::mt19937 random(3);
  std::set<LayerKind> kinds;
  std::set<std::uint32_t> ways;
  for (int round = 0; round < 60; ++round) {
    const plan::Network network = random_graph(random);
    SecureJob core(network, {}, 3);
    ASSERT_NO_FATAL_FAILURE(core.train());
    for (int each = 0; each < 2; ++each) {
      const plan::LayerSet part = random_part(network, random);
      SCOPED_TRACE(testing::Message() << "round " << round << ", part " << part.to_ulong());
      SecureJob secure(network, part, 1 + 2 * each);
      ASSERT_NO_FATAL_FAILURE(secure.train());
      if (each == 0) {
        secure.job.start = abi::job::Start::resume;
        secure.job.steps = 3;
        ASSERT_NO_FATAL_FAILURE(secure.train());
      }
      EXPECT_EQ(secure.last_loss, core.last_loss);
      EXPECT_TRUE(same_bits({secure.unsealed_parameters(), secure.host.predictions},
                            {core.host.parameters, core.host.predictions}));
      wire::for_each_tensor(network, part,
                            [&](std::uint32_t index) { kinds.insert(network.layers[index].kind); });
      for (const Crossing& crossing : secure.crossings) {
        ways.insert(crossing.ways);
      }
    }
  }
  EXPECT_EQ(kinds.size(), plan::kNames<LayerKind>.size());
  EXPECT_EQ(ways.size(), 7) << "none; in or out with no delta, a delta, or one that goes both ways";
}

TEST_F(GraphProtocol, APartMustBeConnectedAndKeepItsTies) {
  EXPECT_FALSE(wire::check_part(network, kAroundTheBlock));
  EXPECT_THAT(wire::check_part(network, 0b000101).reason, HasSubstr("connected"));
  EXPECT_EQ(wire::check_part(network, 0b000101).layer, 2);
  EXPECT_EQ(make_graph(world, network, 0b000101), Status::bad_shape);
  EXPECT_EQ(make_graph(world, network, 0), Status::bad_shape);

  network.layers[2].ties[1] = {0, plan::Learnt::weights, true};
  for (const plan::LayerSet part : {0b000011, 0b000110}) {
    EXPECT_THAT(wire::check_part(network, part).reason, HasSubstr("shares weights"));
    EXPECT_EQ(make_graph(world, network, part), Status::bad_shape);
  }
  EXPECT_EQ(make_graph(world, network, 0b000111), Status::ok);
}

TEST_F(GraphProtocol, OnlyTheTensorsAtTheEdgeCrossAndOnlyInTheirTurn) {
  ASSERT_EQ(make_graph(world, network, kAroundTheBlock), Status::ok);
  const auto& crossings = world.statistics.crossings;
  EXPECT_EQ(crossings[plan::kNetworkInput].ways, Crossing::kEnters);
  EXPECT_EQ(crossings[0].ways, Crossing::kLeaves | Crossing::kDeltaEnters);
  EXPECT_EQ(crossings[2].ways, Crossing::kEnters | Crossing::kDeltaLeaves);
  EXPECT_EQ(std::ranges::count(crossings, 6, &Crossing::floats), 3);
  const auto expect_the_rest_to_stay = [&] {
    for (std::uint32_t layer = 0; layer <= plan::kNetworkInput; layer += layer < 7 ? 1 : 505) {
      EXPECT_TRUE(layer == 0 || get(kOutput, layer) == Status::not_permitted) << layer;
      EXPECT_TRUE(layer == 2 || get(kDelta, layer) == Status::not_permitted) << layer;
      EXPECT_TRUE(layer == 0 || put(kDelta, layer) == Status::not_permitted) << layer;
    }
    EXPECT_EQ(get(TensorName::truth, 0), Status::not_permitted);
    EXPECT_EQ(put(kOutput, 4), Status::not_permitted);
    std::vector<float> values(6);
    EXPECT_NE(world.client.fetch(Command::forward_back, values), Status::ok);
    EXPECT_NE(world.client.fetch_input_delta(values), Status::ok);
    EXPECT_EQ(world.client.send(Command::take_cost, wire::TakeCost{}), Status::not_permitted);
  };

  EXPECT_EQ(get(kOutput, 0), Status::bad_order);
  EXPECT_EQ(put(kOutput, 2), Status::bad_order) << "it is for the second run";
  EXPECT_EQ(put(kOutput, plan::kNetworkInput, 5), Status::bad_length);
  EXPECT_EQ(put(kOutput, plan::kNetworkInput + 1), Status::bad_argument);
  ASSERT_EQ(put(TensorName::truth, 0), Status::ok);
  EXPECT_EQ(forward(0), Status::bad_order) << "it has no input";
  ASSERT_EQ(put(kOutput, plan::kNetworkInput), Status::ok);
  EXPECT_EQ(forward(3), Status::bad_order);
  ASSERT_EQ(forward(0), Status::ok);
  EXPECT_EQ(get(kOutput, 0), Status::ok);
  EXPECT_EQ(forward(3), Status::bad_order);
  EXPECT_EQ(backward(0), Status::bad_order);
  ASSERT_EQ(put(kOutput, 2), Status::ok);
  ASSERT_EQ(forward(3), Status::ok);
  expect_the_rest_to_stay();

  EXPECT_EQ(put(kOutput, 2), Status::bad_order) << "the backward pass sees the same input";
  EXPECT_EQ(get(kDelta, 2), Status::bad_order);
  EXPECT_EQ(backward(0), Status::bad_order);
  ASSERT_EQ(backward(3), Status::ok);
  EXPECT_EQ(get(kDelta, 2), Status::ok);
  EXPECT_EQ(backward(0), Status::bad_order) << "it has no delta";
  ASSERT_EQ(put(kDelta, 0), Status::ok);
  ASSERT_EQ(backward(0), Status::ok);
  EXPECT_EQ(backward(0), Status::bad_order);
  expect_the_rest_to_stay();
}

TEST_F(GraphProtocol, ConcealedWeightsLoadNowhereThatLetsTheirOutputOut) {
  ASSERT_EQ(make_graph(world, network, kAroundTheBlock), Status::ok);
  const std::vector<std::byte> first = save(0);
  const std::vector<std::byte> head = save(4);
  const auto load_head_into = [&](const plan::Network& other, const plan::LayerSet& part) {
    EXPECT_EQ(make_graph(world, other, part), Status::ok);
    EXPECT_EQ(world.client.load_sealed({0, 'w', 9}, first.data()), Status::ok);
    return world.client.load_sealed({4, 'w', 9}, head.data());
  };
  EXPECT_EQ(load_head_into(network, 0b111111), Status::ok);
  EXPECT_EQ(load_head_into(network, 0b011111), Status::not_permitted);

  // These parts end their networks too, but a normal layer reads the head, or a layer after it.
  network.layer_count = 8;
  network.layers[5] = {.kind = LayerKind::activation};
  network.layers[7] = {.kind = LayerKind::softmax, .sources = {1, {5}}};
  for (const std::uint16_t read : {4, 5}) {
    network.layers[6] = {.kind = LayerKind::activation, .sources = {1, {read}}};
    EXPECT_EQ(load_head_into(network, 0b10111001), Status::not_permitted);
  }

  // Through a tie, the first layer would learn from the head's weights.
  network = residual_block();
  network.layers[4].ties[1] = {0, plan::Learnt::weights, true};
  EXPECT_EQ(load_head_into(network, kAroundTheBlock), Status::not_permitted);
}

TEST_F(GraphProtocol, ALayerIsCheckedBeforeItCounts) {
  wire::MakeGraph fields = graph_fields(network);
  ++fields.version;
  EXPECT_EQ(world.client.send(Command::make_graph, fields), Status::unsupported);
  ASSERT_EQ(world.client.send(Command::make_graph, graph_fields(network)), Status::ok);
  EXPECT_EQ(world.client.send(Command::make_avg, wire::MakeAvg{2, 1, 1, 3}), Status::bad_order);
  for (std::uint32_t index = 0; index < network.layer_count; ++index) {
    plan::Layer layer = network.layers[index];
    layer.sources = {1, {static_cast<std::uint16_t>(index)}};
    EXPECT_EQ(world.client.add_layer(layer, true), Status::bad_argument);
    layer = {.kind = LayerKind::connected, .filters = 1'000'000};
    EXPECT_NE(world.client.add_layer(layer, true), Status::ok);
    layer = network.layers[index];
    reinterpret_cast<std::uint8_t*>(&layer)[offsetof(plan::Layer, no_loss)] = 2;
    EXPECT_EQ(world.client.add_layer(layer, true), Status::bad_argument);
    ASSERT_EQ(world.client.add_layer(network.layers[index], kAroundTheBlock[index]), Status::ok);
  }
  EXPECT_EQ(world.client.add_layer(network.layers[0], true), Status::bad_order);
  const Outputs outputs = step_with_noise(world, network, kAroundTheBlock);
  ASSERT_EQ(make_graph(world, network, kAroundTheBlock), Status::ok);
  EXPECT_TRUE(same_bits(outputs, step_with_noise(world, network, kAroundTheBlock)));

  const std::uint64_t need = wire::part_need(network, kAroundTheBlock, true).total();
  HostWorld small(need - 64);
  EXPECT_EQ(make_graph(small, network, kAroundTheBlock), Status::out_of_memory);
  EXPECT_EQ(+small.client.answer<wire::Shortage>().needed, need);
}

}  // namespace edgevp::secure
