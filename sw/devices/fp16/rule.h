#pragma once

#include "sw/plan/placement.h"

namespace edgevp::plan {

inline const char* check_fp16_layer(const Network& network, uint32_t index) {
  const Layer& layer = network.layers[index];
  if (layer.kind != LayerKind::convolutional && layer.kind != LayerKind::connected) {
    return "the FP16 engine takes only convolutional and connected layers";
  }
  const auto [rows, columns] = window_of(layer);
  return layer.has_window() && rows.dilation * columns.dilation != 1
             ? "the FP16 engine has no dilated windows"
             : nullptr;
}

inline constexpr Rule kFp16Rule{check_fp16_layer};

}  // namespace edgevp::plan
