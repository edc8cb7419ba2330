#include "tests/sw/secure/graphs.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "sw/abi/job.h"
#include "sw/plan/names.h"

namespace edgevp::secure {
namespace {

namespace wire = abi::secure;
using plan::LayerKind;
using wire::TensorName;

/// Of every tensor in a random graph, so that any layer can read any other.
constexpr plan::Shape kShape{2, 3, 3};

plan::Layer layer_of(LayerKind kind) {
  using enum LayerKind;
  constexpr plan::Extents kElements{1, 1, 1, 2, 3, 3};
  const plan::Route dense = plan::dense_route(kElements);
  plan::Layer layer{.kind = kind,
                    .filters = kind == connected ? kShape.size() : kShape.channels,
                    .size = 3,
                    .padding = kind == maxpool || kind == meanpool ? 2U : 1U,
                    .probability = 0.25F,
                    .no_loss = true,
                    .output = kShape,
                    .view = kShape,
                    .walk = {kElements, dense, dense, dense},
                    .epsilon = 1e-3F};
  if (kind == rearrange) {
    layer.walk.first.steps = {0, 0, 0, 9, 1, 3};
  } else if (kind == matmul) {
    layer.walk = {{1, 1, 2, 3, 3, 3},
                  {0, {0, 0, 9, 3, 0, 1}},
                  {0, {0, 0, 9, 0, 1, 3}},
                  {0, {0, 0, 9, 3, 1, 0}}};
  } else if (kind == concat) {
    layer.output = {2 * kShape.channels, kShape.height, kShape.width};
  }
  return layer;
}

void append_random_layer(plan::Network& network, std::mt19937& random) {
  using enum LayerKind;
  const auto kind = static_cast<LayerKind>(random() % plan::kNames<LayerKind>.size());
  plan::Layer layer = layer_of(kind == cost ? elementwise : kind);
  layer.activation = random() % 2 == 0 ? plan::Activation::tanh : plan::Activation::gelu;
  layer.operation = random() % 2 == 0 ? plan::Operation::add : plan::Operation::multiply;
  layer.batch_normalize = random() % 3 == 0;
  layer.frozen = std::array{0U, 0U, 0U, bit(plan::Learnt::weights), plan::kAllFrozen}[random() % 5];
  const bool has_two =
      kind == cost || kind == elementwise || kind == matmul || kind == shortcut || kind == concat;
  layer.sources.count = kind == parameter ? 0 : has_two ? 2 : 1;
  for (std::uint32_t each = 0; each < layer.sources.count; ++each) {
    std::uint16_t& source = layer.sources.layers[each];
    do {
      // The first few layers get many readers.
      source = random() % std::min(network.layer_count + 1, random() % 2 == 0 ? 3U : 99U);
      source = source == network.layer_count ? plan::kNetworkInput : source;
    } while (network.floats(source) != network.floats(plan::kNetworkInput));
  }
  for (std::uint16_t earlier = 0; kind == connected && earlier < network.layer_count; ++earlier) {
    const plan::Layer& owner = network.layers[earlier];
    if (owner.kind == connected && !owner.ties[1].is_set && owner.frozen == layer.frozen) {
      layer.ties[1] = {earlier, plan::Learnt::weights, true};
    }
  }
  network.layers[network.layer_count++] = layer;
  EXPECT_STREQ(plan::resolve(network, network.layer_count - 1), nullptr);
}

void expect_done(Status status) {
  EXPECT_STREQ(describe(status), describe(Status::ok));
}

}  // namespace

plan::Network random_graph(std::mt19937& random) {
  plan::Network network{.batch = 3, .subdivisions = random() % 2 == 0 ? 1U : 2U, .input = kShape};
  network.schedule.optimizer = static_cast<plan::Optimizer>(random() % 4);
  network.schedule.learning_rate = 0.01F;
  network.layers[network.layer_count++] = layer_of(LayerKind::convolutional);
  while (network.layer_count <= plan::kMaxSources) {
    append_random_layer(network, random);
  }
  // The head reads them all, so that each has a part in the loss.
  plan::Layer head{.kind = LayerKind::concat, .output = {0, 1, 1}};
  for (std::uint32_t index = 1; index < network.layer_count; ++index) {
    head.sources.layers[head.sources.count++] = index;
    head.output.channels += network.layers[index].output.size();
  }
  network.layers[network.layer_count++] = head;
  network.layers[network.layer_count++] = {.kind = LayerKind::connected, .filters = 4};
  network.layers[network.layer_count++] = {.kind = random() % 2 == 0 ? LayerKind::softmax
                                                                     : LayerKind::cost};
  EXPECT_STREQ(plan::resolve(network).reason, nullptr);
  return network;
}

plan::LayerSet random_part(const plan::Network& network, std::mt19937& random) {
  for (;;) {
    const plan::LayerSet part = random() % (1U << network.layer_count);
    if (part.any() && !wire::check_part(network, part)) {
      return part;
    }
  }
}

wire::MakeGraph graph_fields(const plan::Network& network, bool training) {
  return {.version = abi::job::kVersion,
          .flags = training ? wire::Configure::kTraining : 0,
          .layers = network.layer_count,
          .batch = network.batch,
          .channels = network.input.channels,
          .height = network.input.height,
          .width = network.input.width,
          .optimizer = static_cast<std::uint32_t>(network.schedule.optimizer)};
}

Status make_graph(HostWorld& world, const plan::Network& network, const plan::LayerSet& part,
                  bool training) {
  Status status = world.client.send(Command::make_graph, graph_fields(network, training));
  for (std::uint32_t index = 0; index < network.layer_count && status == Status::ok; ++index) {
    status = world.client.add_layer(network.layers[index], part[index]);
  }
  return status;
}

Outputs step_with_noise(HostWorld& world, const plan::Network& network,
                        const plan::LayerSet& part) {
  tee_client::Client& client = world.client;
  Outputs outputs;
  const auto put = [&](TensorName::Kind kind, const plan::LayerSet& tensors) {
    wire::for_each_tensor(network, tensors, [&](std::uint32_t layer) {
      expect_done(client.put_tensor({kind, layer}, noise(network.floats(layer), layer + kind)));
    });
  };
  const auto get = [&](TensorName::Kind kind, const plan::LayerSet& tensors) {
    wire::for_each_tensor(network, tensors, [&](std::uint32_t layer) {
      expect_done(client.get_tensor(
          {kind, layer}, outputs.emplace_back(network.floats(layer)),
          [](float* to, const float* from, std::size_t count) { std::copy_n(from, count, to); }));
    });
  };
  std::vector<wire::Run> runs(wire::count_runs(network, part));
  wire::plan_runs(network, part, true, runs.data());

  // A part without a loss refuses it.
  client.put_tensor({TensorName::truth}, noise(network.floats(network.layer_count - 1), 1));
  for (const wire::Run& run : runs) {
    put(TensorName::output, run.inputs);
    expect_done(client.send(Command::run_forward, wire::RunLayers{run.layers.first, 1}));
    get(TensorName::output, run.outputs);
  }
  for (std::size_t later = runs.size(); later-- > 0;) {
    const auto& run = runs[later];
    put(TensorName::delta, run.deltas_in);
    expect_done(client.send(Command::run_backward, wire::RunLayers{run.layers.first, 1}));
    get(TensorName::delta, run.deltas_out);
  }
  expect_done(client.send(Command::update, wire::Update{3, 0, 1, 0.1F, 0.9F, 0, 0, 0.99F, 1e-8F}));
  return outputs;
}

bool same_bits(const Outputs& left, const Outputs& right) {
  return std::ranges::equal(left, right, [](const auto& a, const auto& b) {
    return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
  });
}

}  // namespace edgevp::secure
