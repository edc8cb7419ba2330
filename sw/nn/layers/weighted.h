#pragma once

#include "sw/nn/layers/batch_norm.h"
#include "sw/nn/layers/layer.h"

namespace edgevp::nn {

/// A layer with a matrix of weights: three products with it, around which the core does
/// batch normalisation, bias, activation and the update. A device overrides the products that it
/// can compute, or `forward` and `backward` where it fuses more.
class WeightedLayer : public Layer {
 public:
  void forward(const Pass& pass) override;
  void backward(const Pass& pass) override;

 protected:
  explicit WeightedLayer(const LayerSetup& setup);
  ~WeightedLayer() = default;

  /// Writes the product of the weights and `input` to `output`, without the bias.
  virtual void apply_weights(const Tensor& input, const Tensor& output) = 0;
  /// Adds the product of `delta` and `input` to `updates().weights`. Not called if they are frozen.
  virtual void add_weight_gradient(const Tensor& input, const Tensor& delta) = 0;
  /// Writes the product of the transposed weights and `delta` to `input_delta`.
  virtual void propagate_delta(const Tensor& delta, const Tensor& input_delta) = 0;

  /// Applies batch normalisation, bias and activation to `output()`, in place.
  void finish_forward(const Pass& pass);
  /// Takes `delta()` back through those three, in place, and accumulates their gradients.
  void begin_backward();

 private:
  BatchNorm batch_norm_;
};

}  // namespace edgevp::nn
