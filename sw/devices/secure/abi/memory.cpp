#include "sw/devices/secure/abi/memory.h"

#include <algorithm>

#include "sw/devices/secure/abi/part.h"
#include "sw/plan/parameters.h"
#include "sw/plan/tensor_plan.h"

namespace edgevp::abi::secure {

using plan::block_bytes;

uint64_t state_floats(const plan::Network& network, uint32_t index, bool training) {
  const plan::Layer& layer = network.layers[index];
  return training && plan::learnt_count(layer) != 0
             ? plan::state_arrays(network.schedule.optimizer) * plan::parameter_layout(layer).count
             : 0;
}

LayerNeed layer_need(const plan::Network& network, uint32_t index, bool training) {
  const plan::Layer& layer = network.layers[index];
  return {block_bytes(sizeof(float) * plan::parameter_layout(layer).count),
          block_bytes(sizeof(float) * state_floats(network, index, training)),
          block_bytes(plan::kLayerObjectBytes) +
              block_bytes(sizeof(uint32_t) * plan::layer_memory(layer, {}).taps)};
}

PartNeed part_need(const plan::Network& network, const plan::LayerSet& part, bool training,
                   Wire wire) {
  const plan::LayerUses uses = plan::layer_uses(network, training);
  const plan::TensorPlan tensors(network, uses, part);
  PartNeed need{.tensors = block_bytes(tensors.bytes()) +
                           block_bytes(sizeof(Run) * count_runs(network, part))};
  const auto make_room = [&](uint64_t floats) {
    need.scratch_floats = std::max(need.scratch_floats, floats);
  };
  for_each_tensor(network, part, [&](uint32_t index) {
    const plan::Layer& layer = network.layers[index];
    need.layers += layer_need(network, index, training).total();
    need.truth_floats = training && layer.has_loss() ? network.floats(index) : need.truth_floats;
    make_room(plan::layer_memory(layer, uses[index]).scratch);
  });
  if (ends_network(network, part)) {
    need.truth_floats = network.floats(network.layer_count - 1);
    make_room(need.truth_floats);  // for the top classes
  }
  if (wire == Wire::darknetz) {
    make_room(need.truth_floats);
    for_each_tensor(network, tensors.crossing_outputs(),
                    [&](uint32_t index) { make_room(network.floats(index)); });
  }
  return need;
}

}  // namespace edgevp::abi::secure
