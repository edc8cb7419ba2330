#include "tests/onnx/host_network.h"

#include <algorithm>
#include <stdexcept>

namespace edgevp::test {
namespace {

plan::Network with_loss(plan::Network network, HostNetwork::Loss loss) {
  network.layers[network.layer_count++] = {
      .kind = loss == HostNetwork::Loss::cross_entropy ? plan::LayerKind::softmax
                                                       : plan::LayerKind::cost,
      .cost = plan::CostKind::mse,
      .repeats = network.mixes_samples != 0 ? network.batch : 1,
      .keeps_logits = 1};
  if (const plan::Refusal refusal = plan::resolve(network)) {
    throw std::logic_error(refusal.reason);
  }
  return network;
}

nn::Arena arena_in(std::vector<std::byte>& memory) {
  void* base = memory.data();
  size_t size = memory.size();
  std::align(plan::kBlockAlignment, 1, base, size);
  return {base, size,
          [](uint64_t, uint64_t) { throw std::logic_error("the plan left out memory"); }};
}

}  // namespace

// The memory starts as NaN, which shows in the results if a layer reads what none has written.
HostNetwork::HostNetwork(const formats::OnnxModel& model, Loss loss)
    : model_(model),
      network_(with_loss(model.network, loss)),
      memory_(plan::heap_bytes(network_, {}, true) +
                  2 * plan::block_bytes(sizeof(float) * model.parameters.size()),
              std::byte{0xff}),
      arena_(arena_in(memory_)),
      parameters_(arena_.allocate(model.parameters.size())),
      graph_(&arena_.create<nn::Graph>(network_, plan::all_layers(network_), true, arena_,
                                       static_cast<nn::Marker&>(*this))),
      truth_(nn::Tensor::allocate(arena_, {network_.outputs(), 1, 1}, network_.batch)) {
  float* const momentum = arena_.allocate(model.parameters.size());
  std::fill_n(momentum, model.parameters.size(), 0);
  std::ranges::copy(model.parameters, parameters_);
  for (uint32_t index = 0; index < network_.layer_count; ++index) {
    nn::LayerSetup setup = graph_->setup(index);
    setup.parameters = parameters_ + plan::parameter_offset(network_, index);
    setup.momentum = momentum + plan::parameter_offset(network_, index);
    graph_->add(index, nn::make_layer(setup, arena_));
  }
}

void HostNetwork::load(std::span<const float> samples) {
  const nn::Tensor input = graph_->output(plan::kNetworkInput);
  const size_t size = input.shape.size();
  const size_t channels = model_.channels_last ? input.shape.channels : 1;
  for (size_t at = 0; at < input.size(); ++at) {
    input.at(at / size, at % channels * (size / channels) + at % size / channels) = samples[at];
  }
}

Floats HostNetwork::predict(std::span<const float> samples) {
  load(samples);
  graph_->forward({0, network_.layer_count}, {});
  Floats results(truth_.size());
  nn::convert({graph_->output(network_.layer_count - 1).data, truth_.shape, truth_.batch},
              {results.data(), truth_.shape, truth_.batch, nn::Layout::nchw});
  return results;
}

float HostNetwork::step(std::span<const float> samples, std::span<const float> truth, float rate,
                        float momentum) {
  const plan::LayerRange all{0, network_.layer_count};
  const size_t outputs = network_.outputs();
  for (size_t part = 0; part < network_.subdivisions; ++part) {
    load(samples.subspan(part * network_.floats(plan::kNetworkInput)));
    for (size_t at = 0; at < truth_.size(); ++at) {
      truth_.at(at / outputs, at % outputs) = truth[part * truth_.size() + at];
    }
    const nn::Pass pass{.training = true, .index = passes_++, .truth = truth_};
    graph_->forward(all, pass);
    graph_->backward(all, pass);
  }
  graph_->update({.step = passes_,
                  .rate = rate,
                  .momentum = momentum,
                  .samples = network_.samples_per_step(),
                  .optimizer = plan::Optimizer::sgd});
  return graph_->take_cost(all, 0) / static_cast<float>(network_.samples_per_step());
}

}  // namespace edgevp::test
