#include <cmath>
#include <numeric>

#include "sw/nn/layers/layer.h"
#include "sw/plan/parameters.h"
#include "tests/sw/nn/networks.h"

namespace edgevp::nn {
namespace {

using namespace test;

/// One layer in training, with random parameters, input and delta, in an arena of exactly the size
/// that `plan` predicts.
class LayerBench {
 public:
  LayerBench(const plan::Layer& resolved, uint32_t batch, std::mt19937& random)
      : parameters(random_floats(plan::parameter_layout(resolved).count, random)),
        momentum(parameters.size()),
        input_values(random_floats(size_t{resolved.input.size()} * batch, random)),
        delta_values(random_floats(size_t{resolved.output.size()} * batch, random)),
        input{input_values.data(), resolved.input, batch},
        delta{delta_values.data(), resolved.output, batch},
        spec(resolved),
        use{batch, true, true, true, true, 1},
        capacity(plan::layer_bytes(resolved, use) + plan::scratch_bytes(resolved, use)),
        memory(capacity / sizeof(float), NAN),
        arena(memory.data(), capacity,
              [](uint64_t, uint64_t) { throw std::length_error("arena"); }),
        spent_delta(delta_values),
        tensors{.inputs = {input},
                .input_deltas = {Tensor{arena.allocate(input.size()), input.shape, batch}},
                .output = {arena.allocate(delta.size()), delta.shape, batch},
                .delta = {spent_delta.data(), delta.shape, batch},
                .kept = arena.allocate(plan::layer_memory(resolved, use).kept())},
        layer(
            make_layer({spec, 3, use, 1, parameters.data(), momentum.data(), 0, tensors}, arena)) {}

  Tensor forward() {
    layer.forward(pass);
    return tensors.output;
  }
  Tensor backward() {
    std::ranges::copy(delta_values, spent_delta.begin());
    layer.backward(pass);
    return tensors.input_deltas[0];
  }

  std::vector<float> parameters;
  std::vector<float> momentum;
  std::vector<float> input_values;
  std::vector<float> delta_values;
  Tensor input;
  Tensor delta;
  plan::Layer spec;
  plan::LayerUse use;
  uint64_t capacity;
  std::vector<float> memory;
  Arena arena;
  std::vector<float> spent_delta;
  LayerTensors tensors;
  Layer& layer;
  Pass pass{.training = true};
};

/// Calls `visit(tap, index in the input)` for the cells under output `index`, in Darknet's order.
template <typename Visit>
void visit_window(const plan::Layer& layer, uint32_t index, uint32_t channel, int before,
                  Visit visit) {
  const uint32_t pixel = index % layer.output.pixels();
  for (uint32_t tap = 0; tap < layer.size * layer.size; ++tap) {
    const uint32_t y = pixel / layer.output.width * layer.stride + tap / layer.size - before;
    const uint32_t x = pixel % layer.output.width * layer.stride + tap % layer.size - before;
    if (y < layer.input.height && x < layer.input.width) {
      visit(tap, (channel * layer.input.height + y) * layer.input.width + x);
    }
  }
}

/// Checks a linear convolution, or a connected layer seen as one, against nested loops.
void expect_direct_convolution(LayerBench& bench, const plan::Layer& layer) {
  const Tensor output = bench.forward();
  const Tensor input_delta = bench.backward();
  const uint32_t channels = layer.input.channels / layer.groups;
  std::vector<double> gradients(bench.momentum.size());
  for (uint32_t sample = 0; sample < output.batch; ++sample) {
    std::vector<double> deltas(layer.input.size());
    for (uint32_t index = 0; index < layer.output.size(); ++index) {
      const uint32_t filter = index / layer.output.pixels();
      const uint32_t first = filter / (layer.filters / layer.groups) * channels;
      const double delta = bench.delta.at(sample, index);
      double sum = bench.parameters[filter];
      gradients[filter] += delta;
      for (uint32_t channel = 0; channel < channels; ++channel) {
        visit_window(
            layer, index, first + channel, layer.padding, [&](uint32_t tap, uint32_t cell) {
              const size_t at =
                  layer.filters + (filter * channels + channel) * layer.size * layer.size + tap;
              sum += bench.parameters[at] * bench.input.at(sample, cell);
              gradients[at] += delta * bench.input.at(sample, cell);
              deltas[cell] += delta * bench.parameters[at];
            });
      }
      ASSERT_NEAR(output.at(sample, index), sum, 1e-4);
    }
    for (uint32_t index = 0; index < deltas.size(); ++index) {
      ASSERT_NEAR(input_delta.at(sample, index), deltas[index], 1e-4);
    }
  }
  for (size_t index = 0; index < gradients.size(); ++index) {
    ASSERT_NEAR(bench.momentum[index], gradients[index], 2e-4);
  }
  EXPECT_EQ(bench.arena.peak_bytes(), bench.capacity);
}

TEST(ConvolutionalLayer, EqualsNestedLoopsOnRandomGeometry) {
  std::mt19937 random(1);
  const auto up_to = [&](uint32_t most) { return static_cast<uint32_t>(1 + random() % most); };
  for (int trial = 0; trial < 150; ++trial) {
    const uint32_t groups = up_to(2);
    const uint32_t batch = up_to(9);
    plan::Layer layer =
        conv(groups * up_to(7), up_to(4), up_to(3), up_to(3) - 1, Activation::linear, groups);
    if (plan::resolve(layer, {groups * up_to(3), up_to(7), up_to(7)}, batch) == nullptr) {
      LayerBench bench(layer, batch, random);
      ASSERT_NO_FATAL_FAILURE(expect_direct_convolution(bench, layer)) << "trial " << trial;
    }
  }
}

TEST(ConvolutionalLayer, EqualsNestedLoopsWhenDepthwiseOrWide) {
  std::mt19937 random(7);
  const auto up_to = [&](uint32_t most) { return static_cast<uint32_t>(1 + random() % most); };
  for (int trial = 0; trial < 120; ++trial) {
    const bool is_wide = trial % 10 == 0;
    const uint32_t channels = is_wide ? 31 + up_to(4) : up_to(3);
    const uint32_t batch = up_to(is_wide ? 3 : 9);
    plan::Layer layer = conv(channels, trial % 20 == 0 ? 1 : 3, up_to(2), up_to(3) - 1,
                             Activation::linear, is_wide ? 1 : channels);
    if (plan::resolve(layer, {channels, up_to(is_wide ? 4 : 14), up_to(6)}, batch) == nullptr) {
      LayerBench bench(layer, batch, random);
      ASSERT_NO_FATAL_FAILURE(expect_direct_convolution(bench, layer)) << "trial " << trial;
    }
  }
}

TEST(BatchNormLayer, GivesTheSameWithReluInItsLoopsAsWithAClipAfterThem) {
  for (const uint32_t batch : {2, 7, 19}) {
    const auto run = [batch](Activation activation) {
      plan::Layer layer = normalized(conv(3, 1, 1, 0, activation));
      layer.beta = 1e30F;
      std::mt19937 random(batch);
      LayerBench bench(network_of({2, 3, 3}, batch, {layer}).layers[0], batch, random);
      const Tensor output = bench.forward();
      const Tensor input_delta = bench.backward();
      std::vector<float> results = bench.momentum;
      results.insert(results.end(), output.data, output.data + output.size());
      results.insert(results.end(), input_delta.data, input_delta.data + input_delta.size());
      return results;
    };
    EXPECT_EQ(run(Activation::relu), run(Activation::clip)) << "batch " << batch;
  }
}

TEST(ConnectedLayer, EqualsNestedLoopsAtAnyBatch) {
  std::mt19937 random(2);
  for (const uint32_t batch : {1, 2, 7, 16, 37}) {
    const plan::Layer layer = network_of({301, 1, 1}, batch, {connected(13)}).layers[0];
    LayerBench bench(layer, batch, random);
    ASSERT_NO_FATAL_FAILURE(expect_direct_convolution(bench, layer)) << "batch " << batch;
  }
}

TEST(MaxpoolLayer, GivesTheDeltaToTheFirstOfEqualCells) {
  std::mt19937 random(3);
  const auto up_to = [&](uint32_t most) { return static_cast<uint32_t>(1 + random() % most); };
  for (int trial = 0; trial < 300; ++trial) {
    const uint32_t batch = up_to(21);
    plan::Layer layer =
        trial % 2 == 0 ? maxpool(2, 2, up_to(3) - 1) : maxpool(up_to(3), up_to(3), up_to(4) - 1);
    if (plan::resolve(layer, {2, up_to(7), up_to(7)}, batch) != nullptr) {
      continue;
    }
    LayerBench bench(layer, batch, random);
    std::ranges::generate(bench.input_values, [&] { return -static_cast<float>(up_to(3)); });
    const Tensor output = bench.forward();
    const Tensor input_delta = bench.backward();
    for (uint32_t sample = 0; sample < batch; ++sample) {
      std::vector<float> deltas(layer.input.size());
      for (uint32_t index = 0; index < layer.output.size(); ++index) {
        std::pair<float, uint32_t> best{-INFINITY, 0};
        visit_window(layer, index, index / layer.output.pixels(), layer.padding / 2,
                     [&](uint32_t, uint32_t cell) {
                       const float value = bench.input.at(sample, cell);
                       best = value > best.first ? std::pair{value, cell} : best;
                     });
        ASSERT_EQ(output.at(sample, index), best.first) << "trial " << trial;
        deltas[best.second] += bench.delta.at(sample, index);
      }
      for (uint32_t index = 0; index < deltas.size(); ++index) {
        ASSERT_EQ(input_delta.at(sample, index), deltas[index]) << "trial " << trial;
      }
    }
  }
}

TEST(DropoutLayer, DropsItsShareWithOneMaskForBothDirections) {
  std::mt19937 random(4);
  LayerBench bench(network_of({1001, 1, 1}, 9, {dropout(0.25F)}).layers[0], 9, random);
  const Tensor output = bench.forward();
  const Tensor input_delta = bench.backward();
  for (size_t at = 0; at < output.size(); ++at) {
    const float scale = output.data[at] == 0 ? 0 : 1 / 0.75F;
    ASSERT_EQ(output.data[at], bench.input.data[at] * scale);
    ASSERT_EQ(input_delta.data[at], bench.delta.data[at] * scale);
  }
  const std::vector<float> first(output.data, output.data + output.size());
  EXPECT_NEAR(std::ranges::count(first, 0.F) / 9009.0, 0.25, 0.02);

  bench.pass.index = 1;
  bench.forward();
  int dropped_twice = 0;
  for (size_t at = 0; at < output.size(); ++at) {
    dropped_twice += first[at] == 0 && output.data[at] == 0 ? 1 : 0;
  }
  EXPECT_NEAR(dropped_twice / 9009.0, 0.25 * 0.25, 0.01);

  bench.pass.training = false;
  EXPECT_TRUE(std::equal(bench.input.data, bench.input.data + output.size(), bench.forward().data));
}

TEST(CostLayer, ClampsSmoothErrorsTowardsTheTruthAndSkipsMaskedOnes) {
  const auto expect = [](plan::CostKind kind, std::vector<float> truth, float total,
                         const std::vector<float>& deltas) {
    std::mt19937 random(5);
    LayerBench bench(network_of({3, 1, 1}, 1, {cost(kind)}).layers[0], 1, random);
    std::ranges::fill(bench.input_values, 0);
    std::ranges::fill(bench.delta_values, 0);
    truth.push_back(NAN);
    bench.pass.truth = {truth.data(), {3, 1, 1}, 1};
    bench.forward();
    const Tensor delta = bench.backward();
    EXPECT_EQ(std::vector(delta.data, delta.data + 3), deltas);
    EXPECT_EQ(bench.layer.take_cost(0), total);
    EXPECT_EQ(bench.layer.take_cost(0), 0);
  };
  expect(plan::CostKind::smooth, {3, -2, 0.5}, 5 + 3 + 0.25, {1, -1, 0.5});
  expect(plan::CostKind::masked, {3, -1234, 0.5}, 9 + 0.25, {3, 0, 0.5});
}

TEST(SoftmaxLayer, KeepsTheCostOfAProbabilityThatUnderflows) {
  std::mt19937 random(6);
  LayerBench bench(network_of({2, 1, 1}, 1, {softmax()}).layers[0], 1, random);
  std::ranges::copy(std::array{300.F, -200.F}, bench.input_values.begin());
  std::vector<float> truth = {0, 1, NAN, NAN, NAN};
  bench.pass.truth = {truth.data(), {2, 1, 1}, 1};
  EXPECT_EQ(bench.forward().at(0, 0), 1);
  EXPECT_EQ(bench.layer.take_cost(0), 500);
}

TEST(DrawParameters, HasDarknetsDistributions) {
  const plan::Network network =
      network_of({8, 5, 5}, 2, {normalized(conv(200, 5)), connected(200)});
  // Both layers have 200 inputs; a uniform draw has a third of the variance of its bound.
  const double variances[] = {2.0 / 200, 2.0 / 200 / 3};
  for (const uint32_t index : {0, 1}) {
    const plan::ParameterLayout layout = plan::parameter_layout(network.layers[index]);
    std::vector<float> values(layout.count, NAN);
    draw_parameters({.spec = network.layers[index], .seed = 1, .parameters = values.data()});
    const std::span weights(&values[layout.weights.offset], layout.weights.count);
    const double squares = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
    EXPECT_NEAR(std::accumulate(weights.begin(), weights.end(), 0.0) / weights.size(), 0, 2e-3);
    EXPECT_NEAR(squares / weights.size() / variances[index], 1, 0.03);
    EXPECT_EQ(std::ranges::count(values, 1.F), layout.scales.count);
    EXPECT_GE(std::ranges::count(values, 0.F), 200 + 2 * layout.scales.count);
  }
}

}  // namespace
}  // namespace edgevp::nn
