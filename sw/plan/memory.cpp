#include "sw/plan/memory.h"

#include <algorithm>

#include "sw/plan/parameters.h"

namespace edgevp::plan {
namespace {

/// Covers the runtime's objects, and what a driver needs whatever the layer's size.
constexpr uint64_t kRuntimeBytes = uint64_t{1} << 20;

constexpr uint64_t word_block_bytes(uint64_t words) {
  return block_bytes(4 * words);
}

uint64_t tensor_bytes(Shape shape, uint32_t batch) {
  return word_block_bytes(uint64_t{shape.size()} * batch);
}

/// Room for a device's own copies of a layer's weights, tensors and deltas, and for hand-overs.
uint64_t offload_bytes(const Layer& layer, uint32_t batch) {
  return 2 * word_block_bytes(parameter_layout(layer).count) +
         3 * (tensor_bytes(layer.input, batch) + tensor_bytes(layer.output, batch));
}

}  // namespace

LayerUse layer_use(const Network& network, uint32_t index, bool training) {
  const bool input_delta = training && needs_input_delta(network, index);
  const bool learns =
      training && network.layers[index].is_updated() && index >= first_backward_layer(network);
  return {network.batch, training, input_delta || learns, input_delta};
}

StagedInput::StagedInput(const Layer& layer, uint32_t batch)
    : channels_(layer.input.channels),
      height_(layer.input.height + 2 * layer.padding),
      stride_(layer.stride),
      phase_width_((layer.input.width + 2 * layer.padding + stride_ - 1) / stride_),
      batch_(batch),
      needed_(layer.padding != 0 || layer.stride != 1) {}

LayerMemory layer_memory(const Layer& layer, const LayerUse& use) {
  const uint64_t inputs = uint64_t{layer.input.size()} * use.batch;
  const uint64_t outputs = uint64_t{layer.output.size()} * use.batch;
  const bool is_dropout = layer.kind == LayerKind::dropout;
  const bool passes_input_on = layer.kind == LayerKind::cost || (is_dropout && !use.training);
  const bool passes_delta_on = is_dropout || (layer.kind == LayerKind::softmax && layer.no_loss);

  LayerMemory memory;
  memory.output = passes_input_on ? 0 : outputs;
  memory.input_delta = use.input_delta && !passes_delta_on ? inputs : 0;
  if (layer.has_weights() && layer.batch_normalize && use.training) {
    memory.normalized = outputs;
    memory.variances = layer.filters;
  }
  if (layer.kind == LayerKind::convolutional) {
    const StagedInput staged(layer, use.batch);
    memory.taps = fan_in(layer);
    memory.scratch = staged.needed() ? staged.size() : 0;
  } else if (layer.kind == LayerKind::connected && use.backward) {
    memory.scratch = inputs;
  }
  return memory;
}

uint64_t layer_bytes(const Layer& layer, const LayerUse& use) {
  const LayerMemory memory = layer_memory(layer, use);
  return block_bytes(kLayerObjectBytes) + word_block_bytes(memory.output) +
         word_block_bytes(memory.input_delta) + word_block_bytes(memory.normalized) +
         word_block_bytes(memory.variances) + word_block_bytes(memory.taps);
}

uint64_t scratch_bytes(const Layer& layer, const LayerUse& use) {
  return word_block_bytes(layer_memory(layer, use).scratch);
}

uint64_t heap_bytes(const Network& network, const Placement& placement, bool training) {
  const Shape output = network.layers[network.layer_count - 1].output;
  uint64_t total = kRuntimeBytes + tensor_bytes(network.input, network.batch) +
                   2 * tensor_bytes(output, network.batch);
  uint64_t scratch = 0;
  for (uint32_t index = 0; index < network.layer_count; ++index) {
    const Layer& layer = network.layers[index];
    const LayerUse use = layer_use(network, index, training);
    total += layer_bytes(layer, use);
    scratch = std::max(scratch, scratch_bytes(layer, use));
    if (placement[index] != Device::cpu) {
      total += kRuntimeBytes + offload_bytes(layer, network.batch);
    }
  }
  return total + scratch;
}

}  // namespace edgevp::plan
