#include <gmock/gmock.h>

#include "tests/sw/secure/host_world.h"

namespace edgevp::secure {
namespace {

namespace wire = abi::secure;
using testing::ElementsAre;
using Floats = std::vector<float>;

/// Builds with DarkneTZ's commands alone: 2 inputs, 2 linear outputs, one sample.
struct Protocol : testing::Test {
  void start(int layers) {
    ASSERT_EQ(client.send(Command::make_network, wire::MakeNetwork{.layers = layers, .batch = 1}),
              Status::ok);
    ASSERT_EQ(client.send(Command::make_connected, wire::MakeConnected{1, 2, 2}, "linear"),
              Status::ok);
  }

  void load_weights() {
    ASSERT_EQ(client.load_plain({0, 'w', 4}, Floats{1, 2, 3, 4}.data()), Status::ok);
    ASSERT_EQ(client.load_plain({0, 'b', 2}, Floats{0.5F, -1}.data()), Status::ok);
  }

  Floats infer(const Floats& input, Command answer = Command::forward_back) {
    Floats output(2);
    EXPECT_EQ(client.forward(input, false), Status::ok);
    EXPECT_EQ(client.fetch(answer, output), Status::ok);
    return output;
  }

  /// A FORWARD with a header and a length of the caller's choosing.
  Status forward_fragment(std::uint32_t offset, std::uint32_t total, std::uint32_t bytes) {
    world.message->header = {static_cast<std::uint32_t>(Command::forward), offset, total};
    std::memcpy(world.message->payload, &bytes, sizeof bytes);
    return world.handle();
  }

  HostWorld world;
  tee_client::Client& client = world.client;
};

}  // namespace

TEST(Messages, HaveTheSizesOfDarkneTZ) {
  constexpr std::size_t kSmall = sizeof(wire::SmallBuffer);
  EXPECT_EQ(sizeof(wire::Message), 524'321);
  EXPECT_EQ(sizeof(wire::MakeNetwork), 128);
  EXPECT_EQ(sizeof(wire::WorkspaceNetwork) + kSmall, 4104);
  EXPECT_EQ(sizeof(wire::MakeConv) + kSmall, 4160);
  EXPECT_EQ(sizeof(wire::MakeMax), 28);
  EXPECT_EQ(sizeof(wire::MakeDrop) + 2 * kSmall, 8224);
  EXPECT_EQ(sizeof(wire::MakeConnected) + kSmall, 4120);
  EXPECT_EQ(sizeof(wire::MakeSoftmax), 36);
  EXPECT_EQ(sizeof(wire::MakeCost) + kSmall, 4124);
  EXPECT_EQ(sizeof(wire::LargeBuffer) + sizeof(wire::Mode), 524'296);
  EXPECT_EQ(sizeof(wire::Update), 36);
  EXPECT_EQ(sizeof(wire::SaveWei), 9);
}

TEST_F(Protocol, AStepInTheMiddleGivesWhatArithmeticGives) {
  start(1);
  load_weights();
  Floats output(2);
  Floats input(2);
  Floats delta(2);
  ASSERT_EQ(client.forward(Floats{1, -2}, true), Status::ok);
  ASSERT_EQ(client.fetch(Command::backward_back_add, output), Status::ok);
  EXPECT_THAT(output, ElementsAre(-2.5, -6));
  ASSERT_EQ(client.send_delta(Floats{1, 2}, output), Status::ok);
  ASSERT_EQ(client.backward(Floats{1, -2}), Status::ok);
  ASSERT_EQ(client.fetch_input_delta(delta, input), Status::ok);
  EXPECT_THAT(delta, ElementsAre(7, 10));
  EXPECT_THAT(input, ElementsAre(1, -2));

  // The weights become {1.5, 1, 4, 2} and the biases {1, 0}.
  ASSERT_EQ(client.send(Command::update, wire::Update{.samples = 1, .learning_rate = 0.5F}),
            Status::ok);
  EXPECT_THAT(infer({1, 1}), ElementsAre(3.5, 6));
}

TEST_F(Protocol, TransposedWeightsComeInputByInput) {
  start(1);
  ASSERT_EQ(client.load_plain({0, 'w', 4}, Floats{1, 3, 2, 4}.data(), true), Status::ok);
  EXPECT_THAT(infer({1, 10}), ElementsAre(21, 43));
}

TEST_F(Protocol, ARunThatEndsInSoftmaxTrainsAndGivesOnlyTheTopClass) {
  start(2);
  ASSERT_EQ(
      client.send(Command::make_softmax,
                  wire::MakeSoftmax{.batch = 1, .inputs = 2, .groups = 1, .temperature = 2.5F}),
      Status::ok);
  load_weights();
  EXPECT_THAT(infer({1, -2}, Command::output_return), ElementsAre(1, 0));
  Floats output(2);
  EXPECT_EQ(client.fetch(Command::output_return, output), Status::ok) << "asked a second time";

  EXPECT_EQ(client.forward(Floats{1, -2}, true), Status::bad_order) << "there is no truth";
  ASSERT_EQ(client.send_truth(Floats{0, 1}), Status::ok);
  ASSERT_EQ(client.forward(Floats{1, -2}, true), Status::ok);
  EXPECT_EQ(client.fetch(Command::forward_back, output), Status::not_permitted);
  EXPECT_EQ(client.fetch(Command::backward_back_add, output), Status::not_permitted);
  EXPECT_EQ(client.send_delta(output), Status::not_permitted);
  EXPECT_EQ(client.send(Command::take_cost, wire::TakeCost{}), Status::not_permitted);
  EXPECT_EQ(client.backward(), Status::ok);

  // ln(1 + e^(3.5 / 2.5)) = 1.620417
  ASSERT_EQ(client.send(Command::calc_loss, wire::CalcLoss{1, 1}), Status::ok);
  EXPECT_EQ(world.console, "secure: loss 1.62042, average 1.62042\n");
}

TEST_F(Protocol, FragmentsMustFollowEachOther) {
  start(1);
  EXPECT_EQ(forward_fragment(4, 8, 4), Status::bad_fragment) << "no beginning";
  EXPECT_EQ(forward_fragment(0, 8, 4), Status::ok);
  Floats output(2);
  EXPECT_EQ(client.fetch(Command::forward_back, output), Status::bad_order) << "half a tensor";
  EXPECT_EQ(forward_fragment(4, 8, 4), Status::bad_fragment) << "another command came between";
  EXPECT_EQ(forward_fragment(0, 8, 4), Status::ok);
  EXPECT_EQ(forward_fragment(4, 8, 8), Status::bad_length) << "past the end";
  EXPECT_EQ(forward_fragment(0, 8, 4), Status::ok);
  EXPECT_EQ(forward_fragment(4, 8, 4), Status::ok);
  EXPECT_EQ(forward_fragment(4, 8, 4), Status::bad_fragment) << "a repeat";
  EXPECT_EQ(forward_fragment(0, 12, 12), Status::bad_length) << "not the layer's size";
  EXPECT_EQ(forward_fragment(0, 0, 8), Status::ok) << "a total of 0 means not split";
  EXPECT_EQ(world.message->header.id, wire::kResponse | 9);
}

TEST_F(Protocol, ARefusedCommandChangesNothing) {
  EXPECT_EQ(client.forward(Floats{1, 1}, false), Status::bad_order);
  start(2);
  const auto make = [&](const wire::MakeConnected& fields, std::string_view name = "linear") {
    return client.send(Command::make_connected, fields, name);
  };
  EXPECT_EQ(client.send(static_cast<Command>(22), 0), Status::unknown_command);
  EXPECT_EQ(client.forward(Floats{1, 1}, false), Status::bad_order);
  EXPECT_EQ(client.send(Command::configure, wire::Configure{.version = 1}), Status::bad_order);
  EXPECT_EQ(make({2, 2, 2}), Status::bad_shape);
  EXPECT_EQ(make({1, 3, 2}), Status::bad_shape);
  EXPECT_EQ(make({1, 2, -1}), Status::bad_argument);
  EXPECT_EQ(make({1, 2, 2}, "swash"), Status::bad_argument);
  EXPECT_EQ(make({1, 2, 1'000'000}), Status::out_of_memory);
  EXPECT_EQ(client.answer<wire::Shortage>().capacity, 1 << 20);
  EXPECT_EQ(client.send(Command::make_max, wire::MakeMax{1, 1, 1, 2, 1, 0, 0}),
            Status::bad_argument);
  EXPECT_EQ(
      client.send(Command::make_conv, wire::MakeConv{1, 1, 1, 2, 2, 1, 1, 1, 0, 0, 1}, "relu"),
      Status::unsupported);

  ASSERT_EQ(client.send(Command::make_avg, wire::MakeAvg{1, 1, 1, 2}), Status::ok);
  load_weights();
  const Floats junk(5, 9);
  EXPECT_EQ(make({1, 2, 2}), Status::bad_order);
  EXPECT_EQ(client.load_plain({0, 'w', 5}, junk.data()), Status::bad_length);
  EXPECT_EQ(client.load_plain({0, 's', 2}, junk.data()), Status::bad_argument);
  EXPECT_EQ(client.load_plain({1, 'b', 2}, junk.data()), Status::bad_argument);
  EXPECT_EQ(client.load_plain({2, 'b', 2}, junk.data()), Status::bad_argument);
  EXPECT_EQ(client.backward(), Status::bad_order);
  EXPECT_THAT(infer({1, -2}), ElementsAre(-2.5, -6));
}

TEST_F(Protocol, ASecondNetworkStartsFromNothing) {
  start(1);
  load_weights();
  start(1);
  EXPECT_THAT(infer({0, 0}), ElementsAre(0, 0));
  ASSERT_EQ(client.reset(), Status::ok);
  EXPECT_EQ(client.forward(Floats{1, 1}, false), Status::bad_order);
}

TEST(SecureMemory, EveryRunFitsExactlyWhatIsPredicted) {
  const plan::Network network = every_kind_of_layer();
  for (const bool training : {false, true}) {
    for (std::uint32_t first = 0; first < network.layer_count; ++first) {
      for (std::uint32_t end = first + 1; end <= network.layer_count; ++end) {
        SCOPED_TRACE(testing::Message() << first << '-' << end - 1 << " training " << training);
        const plan::LayerSet part = ((1U << (end - first)) - 1) << first;
        const std::uint64_t predicted =
            wire::part_need(network, part, training, wire::Wire::darknetz).total();
        EXPECT_EQ(HostWorld(predicted - 64).make_run(network, {first, end}, training),
                  Status::out_of_memory);

        HostWorld world(predicted);
        ASSERT_EQ(world.make_run(network, {first, end}, training), Status::ok);
        Floats output(network.layers[end - 1].output.size() * network.batch);
        // Those of these that do not apply to the run are refused.
        world.client.send_truth(noise(network.outputs() * network.batch, 1));
        ASSERT_EQ(world.client.forward(noise(network.layers[first].input.size() * network.batch, 2),
                                       training),
                  Status::ok);
        world.client.fetch(Command::output_return, output);
        world.client.send_delta(output);
        world.client.backward();
        EXPECT_EQ(world.statistics.peak_bytes, predicted);
      }
    }
  }
}

}  // namespace edgevp::secure
