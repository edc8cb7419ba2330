#include "sw/plan/parameters.h"

namespace edgevp::plan {

uint32_t fan_in(const Layer& layer) {
  if (layer.kind == LayerKind::connected) {
    return layer.input.size();
  }
  return layer.has_weights() ? layer.input.channels / layer.groups * window_of(layer).taps() : 0;
}

uint64_t weight_count(const Layer& layer) {
  return layer.kind == LayerKind::parameter ? layer.output.size()
                                            : uint64_t{layer.filters} * fan_in(layer);
}

ParameterLayout parameter_layout(const Layer& layer) {
  ParameterLayout layout;
  const auto append = [&layout](Extent& extent, uint64_t count) {
    extent = {layout.count, count};
    layout.count += count;
  };
  if (layer.kind == LayerKind::layer_norm) {
    append(layout.biases, layer.input.size() / layer.groups);
    append(layout.scales, layout.biases.count);
  } else if (layer.has_weights() || layer.has_batch_norm()) {
    append(layout.biases, layer.filters);
  }
  if (layer.kind == LayerKind::connected) {
    append(layout.weights, weight_count(layer));
  }
  if (layer.has_batch_norm()) {
    append(layout.scales, layer.filters);
    append(layout.rolling_mean, layer.filters);
    append(layout.rolling_variance, layer.filters);
  }
  if (layer.kind != LayerKind::connected && weight_count(layer) != 0) {
    append(layout.weights, weight_count(layer));
  }
  return layout;
}

uint64_t learnt_count(const Layer& layer) {
  const ParameterLayout layout = parameter_layout(layer);
  uint64_t count = 0;
  for (const Learnt array : kLearnt) {
    count += layer.is_frozen(array) ? 0 : layout[array].count;
  }
  return count;
}

uint64_t parameter_offset(const Network& network, uint32_t index) {
  uint64_t offset = 0;
  for (const Layer& layer : network.used_layers().first(index)) {
    offset += parameter_layout(layer).count;
  }
  return offset;
}

uint64_t parameter_count(const Network& network) {
  return parameter_offset(network, network.layer_count);
}

}  // namespace edgevp::plan
