// Replays a good session over and over, with changed and misplaced messages mixed in.

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "tests/sw/secure/graphs.h"

namespace edgevp::secure {
namespace {

using abi::secure::Message;

/// The parts of a message that the session uses: its start, and the fields after a large buffer.
struct Recording {
  abi::secure::Header header;
  std::array<std::uint8_t, 2 * sizeof(abi::secure::SmallBuffer) + 64> start;
  std::array<std::uint8_t, sizeof(abi::secure::TransWei)> tail;

  explicit Recording(const Message& message) : header(message.header) {
    std::memcpy(start.data(), message.payload, start.size());
    std::memcpy(tail.data(), std::end(message.payload) - tail.size(), tail.size());
  }

  void play(Message& message) const {
    message.header = header;
    std::memcpy(message.payload, start.data(), start.size());
    std::memcpy(std::end(message.payload) - tail.size(), tail.data(), tail.size());
  }
};

void expect_ok(Status status) {
  EXPECT_STREQ(describe(status), describe(Status::ok));
}

/// Set-up, a training step and an inference. Returns all that comes back.
Outputs good_session(HostWorld& world, plan::LayerRange layers) {
  const plan::Network network = every_kind_of_layer();
  const bool ends = layers.end == network.layer_count;
  tee_client::Client& client = world.client;
  const tee_client::Client::Array weights{4 - layers.first, 'w', 72 * 16};
  const std::vector<float> input = noise(network.layers[layers.first].input.size() * 4, 1);
  std::vector<float> output(network.outputs() * 4);
  std::vector<float> delta(input.size());
  std::vector<float> echo(input.size());
  std::vector<float> sealed(abi::sealed::bytes_for(weights.floats) / sizeof(float));
  auto* const chunks = reinterpret_cast<std::byte*>(sealed.data());

  expect_ok(client.reset());
  expect_ok(world.make_run(network, layers));
  expect_ok(client.send(Command::workspace_network, abi::secure::WorkspaceNetwork{}));
  expect_ok(client.load_plain(weights, noise(weights.floats, 2).data(), ends));
  expect_ok(client.send_truth(noise(output.size(), 3)));
  expect_ok(client.forward(input, true));
  if (!ends) {
    expect_ok(client.fetch(Command::backward_back_add, output));
    expect_ok(client.send_delta(noise(output.size(), 4), output));
  }
  expect_ok(client.backward(input));
  expect_ok(client.fetch_input_delta(delta, echo));
  expect_ok(ends ? client.send(Command::report_loss, abi::secure::ReportLoss{0, 4})
                 : client.send(Command::take_cost, abi::secure::TakeCost{}));
  expect_ok(client.send(Command::update, abi::secure::Update{4, 0, 1, 0.1F, 0.9F, 0.001F}));
  expect_ok(client.send(Command::calc_loss, abi::secure::CalcLoss{1, 4}));
  expect_ok(client.save_sealed(weights, chunks));
  expect_ok(client.load_sealed(weights, chunks));
  expect_ok(client.forward(input, false));
  expect_ok(client.fetch(ends ? Command::output_return : Command::forward_back, output));
  if (ends) {
    expect_ok(client.add_error(4, noise(network.outputs(), 5)));
    expect_ok(client.send(Command::report_rmse, abi::secure::ReportRmse{64}));
  }
  return {output, delta, echo, sealed};
}

Outputs good_graph_session(HostWorld& world) {
  std::mt19937 random(2);
  const plan::Network network = random_graph(random);
  plan::LayerSet part;
  while (abi::secure::count_runs(network, part) < 3) {
    part = random_part(network, random);
  }
  expect_ok(make_graph(world, network, part));
  return step_with_noise(world, network, part);
}

class Mutator {
 public:
  std::uint32_t below(std::size_t limit) { return random_() % limit; }

  void change(Recording& message) {
    constexpr std::size_t kSecondBuffer = sizeof(abi::secure::SmallBuffer);
    const std::uint32_t where = below(10);
    if (where == 0) {
      message.header.id = below(48);
    } else if (where < 3) {
      change_word(reinterpret_cast<std::uint8_t*>(&message.header) + 4 * below(3));
    } else if (where == 3) {
      change_word(&message.tail[below(2) == 0 ? 4 * below(3) : 9]);
    } else if (where == 4) {
      change_word(&message.start[below(2) == 0 ? kSecondBuffer : below(2 * kSecondBuffer)]);
    } else if (message.header.id == static_cast<std::uint32_t>(Command::add_layer)) {
      change_word(&message.start[4 * below(2 + sizeof(plan::Layer) / 4)]);
    } else {
      change_word(&message.start[4 * below(below(2) == 0 ? 4 : 18)]);
    }
  }

  void change_word(std::uint8_t* place) {
    constexpr std::array<std::uint32_t, 14> kEdges = {
        0,       1,        2,           3,           4,           4096,        4100,
        524'288, 0x1'0000, 0x4000'0000, 0x7fc0'0000, 0x7fff'ffff, 0x8000'0000, 0xffff'ffff};
    std::uint32_t word = 0;
    std::memcpy(&word, place, sizeof word);
    const std::array<std::uint32_t, 6> choices = {kEdges[below(kEdges.size())],
                                                  word + 1 - 2 * below(2),
                                                  word + 4 - 8 * below(2),
                                                  word ^ 1U << below(32),
                                                  below(20),
                                                  below(UINT32_MAX)};
    word = choices[below(choices.size())];
    std::memcpy(place, &word, sizeof word);
  }

 private:
  std::mt19937 random_{6U + GTEST_FLAG_GET(random_seed)};
};

}  // namespace

TEST(SecureFuzz, AnswersAHundredThousandBadMessagesAndStillWorks) {
  HostWorld world(96 << 10);
  const auto session = [&](std::size_t run) {
    return run == 2
               ? good_graph_session(world)
               : good_session(world, run == 0 ? plan::LayerRange{1, 8} : plan::LayerRange{3, 7});
  };
  std::array<std::vector<Recording>, 3> scripts;
  std::array<Outputs, scripts.size()> expected;
  for (std::size_t run = 0; run < scripts.size(); ++run) {
    world.on_message = [&] { scripts[run].emplace_back(*world.message); };
    expected[run] = session(run);
  }
  world.on_message = [] {};

  Mutator mutator;
  std::set<Status> statuses;
  std::set<std::uint32_t> accepted_commands;
  int refused = 0;
  const auto send = [&](const Recording& message) {
    message.play(*world.message);
    const Status status = world.handle();
    ASSERT_LT(status, Status::device_error);
    ASSERT_EQ(+world.message->header.status, static_cast<std::uint32_t>(status));
    ASSERT_EQ(+world.message->header.id, message.header.id | abi::secure::kResponse);
    statuses.insert(status);
    if (status == Status::ok) {
      accepted_commands.insert(+message.header.id);
    }
  };

  for (int round = 0; refused < 100'000; ++round) {
    const std::size_t run = round % scripts.size();
    const std::vector<Recording>& script = scripts[run];
    // The session is good up to a point, so that the bad messages meet it in every state.
    const std::size_t turn = round / scripts.size() % script.size();
    for (std::size_t index = 0; index < script.size(); ++index) {
      for (int extra = index == turn ? 300 : index > turn ? 1 : 0; extra > 0; --extra) {
        const bool misplaced = mutator.below(8) == 0;
        Recording message = script[misplaced ? mutator.below(script.size()) : index];
        for (std::uint32_t changes = mutator.below(3) + (misplaced ? 0 : 1); changes-- > 0;) {
          mutator.change(message);
        }
        ASSERT_NO_FATAL_FAILURE(send(message));
        refused += world.message->header.status != 0 ? 1 : 0;
      }
      ASSERT_NO_FATAL_FAILURE(send(script[index]));
    }
    if (round % 16 == 0) {
      ASSERT_TRUE(same_bits(session(run), expected[run])) << "round " << round;
    }
  }
  EXPECT_TRUE(same_bits(session(0), expected[0]));
  EXPECT_EQ(accepted_commands.size(), 34) << "every command";
  EXPECT_EQ(statuses.size(), 12) << "all but bad_address, which the board gives";
}

// A layer that left a value of its output unwritten would hand out what another had left there.
TEST(SecureFuzz, WhateverLayersItAcceptsGiveNothingOfTheHeapAway) {
  constexpr std::size_t kHeap = 64 << 10;
  std::mt19937 random(GTEST_FLAG_GET(random_seed));  // 0, unless a longer search asks for others
  Mutator mutator;
  for (int round = 0; round < 150; ++round) {
    const auto network = std::make_unique<plan::Network>(random_graph(random));
    const plan::LayerSet part = random_part(*network, random);
    HostWorld world(kHeap);
    // Changes pile up for as long as the secure world accepts them.
    for (int change = 0; change < 40; ++change) {
      plan::Layer& layer = network->layers[mutator.below(network->layer_count)];
      const plan::Layer before = layer;
      mutator.change_word(reinterpret_cast<std::uint8_t*>(&layer) +
                          4 * mutator.below(sizeof layer / 4));
      if (make_graph(world, *network, part) != Status::ok || plan::resolve(*network) ||
          layer.walk.points() > 10'000) {
        layer = before;
      }
    }
    ASSERT_FALSE(plan::resolve(*network));
    std::array<Outputs, 2> outputs;
    for (const int stale : {0, 1}) {
      HostWorld fresh(kHeap, 0x3f * stale);
      ASSERT_EQ(make_graph(fresh, *network, part), Status::ok);
      outputs[stale] = step_with_noise(fresh, *network, part);
    }
    ASSERT_TRUE(same_bits(outputs[0], outputs[1])) << "graph " << round;
  }
}

}  // namespace edgevp::secure
