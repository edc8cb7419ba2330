#pragma once

#include <cstddef>

#include "sw/plan/network.h"

/// A layer's activation, on `channels` consecutive runs of `length` values. Results may replace
/// their inputs.
namespace edgevp::nn {

struct Activating {
  const float* inputs = nullptr;
  float* outputs = nullptr;
  /// If set, it gets the derivatives. Only for an activation that `needs_its_input`.
  float* slopes = nullptr;
  const float* biases = nullptr;  ///< If set, one for each channel.
  size_t channels = 1;
  size_t length = 0;
};

void activate(const plan::Layer& layer, const Activating& work);

struct Differentiating {
  /// The activation's outputs, or its inputs if it `needs_its_input`.
  const float* values = nullptr;
  const float* deltas = nullptr;
  float* results = nullptr;  ///< The deltas times the derivative.
  float* sums = nullptr;     ///< If set, it gains each channel's sum of the results.
  size_t channels = 1;
  size_t length = 0;
  bool values_are_slopes = false;  ///< As `activate` left them.
};

void differentiate(const plan::Layer& layer, const Differentiating& work);

}  // namespace edgevp::nn
