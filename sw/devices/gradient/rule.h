#pragma once

#include <algorithm>

#include "sw/plan/placement.h"

/// What the gradient block takes: the last connected layer, whose error it works out itself from
/// the prediction and the truth.
namespace edgevp::plan {

/// The block clamps each error to [-1, 1]. That is the smooth cost, and softmax never reaches it.
inline bool suits_gradient_block(std::span<const Layer> tail) {
  const auto is_cost = [](const Layer& layer, CostKind cost) {
    return layer.kind == LayerKind::cost && layer.cost == cost;
  };
  if (tail.empty() || tail.size() > 2) {
    return false;
  }
  if (tail[0].kind == LayerKind::softmax) {
    return tail.size() == 1 || is_cost(tail[1], CostKind::sse);
  }
  return tail.size() == 1 && is_cost(tail[0], CostKind::smooth);
}

inline const char* check_gradient_layer(const Network& network, uint32_t index) {
  const Layer& layer = network.layers[index];
  const std::span<const Layer> tail = network.used_layers().subspan(index + 1);
  if (layer.kind != LayerKind::connected) {
    return "the gradient block takes only a connected layer";
  }
  if (std::ranges::any_of(tail, &Layer::has_weights)) {
    return "the gradient block takes only the last layer with weights";
  }
  if (layer.activation != Activation::linear) {
    return "the gradient block needs a linear activation";
  }
  if (layer.batch_normalize) {
    return "the gradient block cannot take batch normalisation";
  }
  if (layer.is_frozen(Learnt::weights)) {
    return "the gradient block has nothing to do for frozen weights";
  }
  if (network.lanes(layer) != network.batch) {
    return "the gradient block needs one row of inputs for each sample";
  }
  if (!tail.empty() && tail[0].kind == LayerKind::softmax && tail[0].no_loss) {
    return "the gradient block needs the softmax's own error, which noloss=1 turns off";
  }
  if (!suits_gradient_block(tail)) {
    return "the gradient block clamps errors to [-1, 1], so the layer must be followed by a smooth "
           "cost, by softmax, or by softmax and an sse cost";
  }
  for (uint32_t later = index + 1; later < network.layer_count; ++later) {
    if (network.sources(later).layers[0] != later - 1) {
      return "the gradient block takes only the layer that feeds the loss";
    }
  }
  return nullptr;
}

inline Refusal check_gradient_placement(const Network& network, const Placement& placement,
                                        Device self) {
  const std::optional<LayerRange> own = first_run_on(network, placement, self);
  for (uint32_t index = own ? own->end : kMaxLayers; index < network.layer_count; ++index) {
    if (placement[index] != Device::cpu) {
      return {"the gradient block needs the prediction, so the layers after it must be on the cpu",
              index};
    }
  }
  return {};
}

inline constexpr Rule kGradientRule{check_gradient_layer, check_gradient_placement};

}  // namespace edgevp::plan
