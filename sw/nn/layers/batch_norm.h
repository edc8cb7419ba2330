#pragma once

#include "sw/nn/arena.h"
#include "sw/nn/layers/parameters.h"
#include "sw/nn/tensor.h"
#include "sw/plan/memory.h"

namespace edgevp::nn {

/// Darknet's batch normalisation of each channel, with its scale but without the bias.
class BatchNorm {
 public:
  BatchNorm(const plan::LayerMemory& memory, Arena& arena);

  /// Normalises with the batch's statistics, and moves the rolling ones towards them.
  void train(const Tensor& values, const Parameters& parameters);

  /// Normalises with the rolling statistics.
  static void infer(const Tensor& values, const Parameters& parameters);

  /// Turns `delta` into the delta before the normalisation, and accumulates the scales' gradients.
  void backward(const Tensor& delta, const float* scales, float* scale_updates) const;

  /// Turns `delta` into the delta before `infer`.
  static void backward_of_infer(const Tensor& delta, const Parameters& parameters);

 private:
  float* normalized_;
  float* variances_;
};

}  // namespace edgevp::nn
