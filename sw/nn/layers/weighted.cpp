#include "sw/nn/layers/weighted.h"

namespace edgevp::nn {

WeightedLayer::WeightedLayer(const LayerSetup& setup) : Layer(setup), batch_norm_(setup) {}

void WeightedLayer::forward(const Pass& pass) {
  apply_weights(input(), output());
  finish_forward(pass);
}

void WeightedLayer::backward(const Pass& /*pass*/) {
  begin_backward();
  if (updates().weights != nullptr) {
    add_weight_gradient(input(), delta());
  }
  if (input_delta()) {
    propagate_delta(delta(), input_delta());
  }
}

void WeightedLayer::finish_forward(const Pass& pass) {
  if (spec().batch_normalize) {
    batch_norm_.forward(output(), output(), parameters(), pass.training);
  }
  if (!spec().batch_normalize || !batch_norm_.includes_activation()) {
    activate_output();
  }
}

void WeightedLayer::begin_backward() {
  if (!spec().batch_normalize || !batch_norm_.includes_activation()) {
    differentiate_output();
  }
  if (spec().batch_normalize) {
    batch_norm_.backward(delta(), delta(), parameters(), updates());
  }
}

}  // namespace edgevp::nn
