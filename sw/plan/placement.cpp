#include "sw/plan/placement.h"

namespace edgevp::plan {

Refusal Rule::check(const Network& network, const Placement& devices, Device self) const {
  for (uint32_t index = 0; index < network.layer_count; ++index) {
    if (const char* reason = devices[index] == self ? layer(network, index) : nullptr) {
      return {reason, index};
    }
  }
  return placement != nullptr ? placement(network, devices, self) : Refusal{};
}

LayerSet layers_on(const Network& network, const Placement& placement, Device device) {
  LayerSet layers;
  for (uint32_t index = 0; index < network.layer_count; ++index) {
    layers[index] = placement[index] == device;
  }
  return layers;
}

LayerRange run_from(const Network& network, const Placement& placement, uint32_t first) {
  uint32_t end = first + 1;
  while (end < network.layer_count && placement[end] == placement[first]) {
    ++end;
  }
  return {first, end};
}

std::optional<LayerRange> first_run_on(const Network& network, const Placement& placement,
                                       Device device) {
  for (uint32_t index = 0; index < network.layer_count; ++index) {
    if (placement[index] == device) {
      return run_from(network, placement, index);
    }
  }
  return std::nullopt;
}

}  // namespace edgevp::plan
