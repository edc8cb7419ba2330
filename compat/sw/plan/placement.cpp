#include "sw/plan/placement.h"

#include "sw/devices/fp16/rule.h"
#include "sw/devices/gradient/rule.h"

namespace edgevp::plan {

const char* check_device(const Network& network, uint32_t index, Device device) {
  switch (device) {
    case Device::cpu:
    case Device::secure:
      return nullptr;
    case Device::fp16:
      return check_fp16_layer(network, index);
    case Device::gradient:
      return check_gradient_layer(network, index);
    case Device::pim:
      return network.layers[index].kind == LayerKind::connected
                 ? nullptr
                 : "the PIM banks take only connected layers";
  }
  return "unknown device";
}

Refusal check_placement(const Network& network, const Placement& placement) {
  const std::optional<LayerRange> secure = first_run_on(network, placement, Device::secure);
  for (uint32_t index = 0; index < network.layer_count; ++index) {
    if (const char* reason = check_device(network, index, placement[index])) {
      return {reason, index};
    }
    if (placement[index] == Device::secure && secure && !secure->contains(index)) {
      return {"the secure layers must form one contiguous run", index};
    }
  }
  return check_gradient_placement(network, placement, Device::gradient);
}

}  // namespace edgevp::plan
