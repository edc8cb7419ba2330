#pragma once

#include "sw/plan/parameters.h"

namespace edgevp::nn {

/// The arrays of one layer's parameters, or of their updates. An absent array is null.
struct Parameters {
  float* biases = nullptr;
  float* weights = nullptr;
  float* scales = nullptr;
  float* rolling_mean = nullptr;
  float* rolling_variance = nullptr;

  static Parameters at(float* base, const plan::Layer& layer) {
    const plan::ParameterLayout layout = plan::parameter_layout(layer);
    const auto find = [base](plan::Extent extent) {
      return base != nullptr && extent.count != 0 ? base + extent.offset : nullptr;
    };
    return {find(layout.biases), find(layout.weights), find(layout.scales),
            find(layout.rolling_mean), find(layout.rolling_variance)};
  }

  /// The same without the arrays that are not learnt.
  static Parameters of_updates(float* base, const plan::Layer& layer) {
    const Parameters all = at(base, layer);
    return {layer.is_frozen(plan::Learnt::biases) ? nullptr : all.biases,
            layer.is_frozen(plan::Learnt::weights) ? nullptr : all.weights,
            layer.is_frozen(plan::Learnt::scales) ? nullptr : all.scales};
  }
};

}  // namespace edgevp::nn
