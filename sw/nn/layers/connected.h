#pragma once

#include "sw/nn/layers/weighted.h"

namespace edgevp::nn {

/// A device that takes over some of the products derives from this.
class ConnectedLayer : public WeightedLayer {
 public:
  ConnectedLayer(const LayerSetup& setup, Arena& arena) : WeightedLayer(setup), arena_(arena) {}

 protected:
  ~ConnectedLayer() = default;

  void apply_weights(const Tensor& input, const Tensor& output) override;
  void add_weight_gradient(const Tensor& input, const Tensor& delta) override;
  void propagate_delta(const Tensor& delta, const Tensor& input_delta) override;

 private:
  Arena& arena_;
};

}  // namespace edgevp::nn
