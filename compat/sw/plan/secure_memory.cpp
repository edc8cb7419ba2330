#include "sw/plan/secure_memory.h"

#include <algorithm>

#include "sw/devices/secure/abi/memory.h"
#include "sw/plan/parameters.h"

namespace edgevp::plan {

SecureLayerBytes secure_layer_bytes(const Layer& layer, const LayerUse& use) {
  const uint64_t parameters = block_bytes(sizeof(float) * parameter_layout(layer).count);
  return {parameters, use.training ? parameters : 0, layer_bytes(layer, use)};
}

void SecureBudget::add(const Layer& layer, const LayerUse& use) {
  const uint64_t inputs = uint64_t{layer.input.size()} * use.batch;
  layer_bytes_ += secure_layer_bytes(layer, use).total();
  scratch_bytes_ = std::max(scratch_bytes_, scratch_bytes(layer, use));
  input_ = input_ != 0 ? input_ : inputs;
  output_ = uint64_t{layer.output.size()} * use.batch;
  loss_input_ = use.training && layer.has_loss() ? inputs : loss_input_;
  takes_delta_ = use.backward;
}

SecureBuffers SecureBudget::buffers(bool ends_network) const {
  return {.input = input_,
          .output_delta = takes_delta_ && !ends_network ? output_ : 0,
          .truth = ends_network ? output_ : loss_input_};
}

uint64_t SecureBudget::shared_bytes(bool ends_network) const {
  const auto bytes = [](uint64_t floats) { return block_bytes(sizeof(float) * floats); };
  const SecureBuffers held = buffers(ends_network);
  return bytes(held.input) + bytes(held.output_delta) + bytes(held.truth) +
         std::max({scratch_bytes_, bytes(input_), bytes(output_), bytes(held.truth)});
}

uint64_t secure_bytes(const Network& network, LayerRange layers, bool training) {
  LayerSet part;
  for (uint32_t index = layers.first; index < layers.end; ++index) {
    part[index] = true;
  }
  return abi::secure::part_need(network, part, training, abi::secure::Wire::darknetz).total();
}

}  // namespace edgevp::plan
