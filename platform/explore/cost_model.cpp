#include "platform/explore/cost_model.h"

#include <algorithm>

#include "platform/soc/target.h"

namespace edgevp::explore {
namespace {

template <typename Key>
void keep_least(std::map<Key, double>& times, const Key& key, double seconds) {
  double& least = times.try_emplace(key, seconds).first->second;
  least = std::min(least, seconds);
}

}  // namespace

CostModel::Setting CostModel::setting_of(const Devices& devices, std::size_t layer) {
  // The input comes from the core, and the output goes to it.
  return {{layer, devices[layer]},
          layer > 0 ? devices[layer - 1] : plan::Device::cpu,
          layer + 1 < devices.size() ? devices[layer + 1] : plan::Device::cpu};
}

void CostModel::learn(const Devices& devices, const Measurement& measured) {
  double outside_layers = measured.step_seconds;
  for (const LayerTime& layer : measured.layers) {
    outside_layers -= layer.total();
  }
  for (std::size_t layer = 0; layer < measured.layers.size(); ++layer) {
    const double seconds = measured.layers[layer].total() + (layer == 0 ? outside_layers : 0);
    keep_least(with_handovers_, setting_of(devices, layer), seconds);
    keep_least(alone_, {layer, devices[layer]}, seconds - measured.layers[layer].handover);
  }
}

double CostModel::estimate(const Devices& devices, std::size_t layer) const {
  if (const auto seen = with_handovers_.find(setting_of(devices, layer));
      seen != with_handovers_.end()) {
    return seen->second;
  }
  auto seen = alone_.find({layer, devices[layer]});
  if (seen == alone_.end() && soc::target_of(devices[layer]).runs_on_core) {
    seen = alone_.find({layer, plan::Device::cpu});
  }
  return seen != alone_.end() ? seen->second : 0;
}

}  // namespace edgevp::explore
