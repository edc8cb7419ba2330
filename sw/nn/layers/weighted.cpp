#include "sw/nn/layers/weighted.h"

#include "sw/nn/kernels/activation.h"
#include "sw/nn/kernels/descent.h"

namespace edgevp::nn {

WeightedLayer::WeightedLayer(const LayerSetup& setup, Arena& arena)
    : Layer(setup, arena),
      parameters_(Parameters::at(setup.parameters, setup.spec)),
      updates_(Parameters::at(setup.momentum, setup.spec)),
      batch_norm_(plan::layer_memory(setup.spec, setup.use), arena) {}

Tensor WeightedLayer::forward(const Tensor& input, const Pass& pass) {
  apply_weights(input, output());
  finish_forward(pass);
  return output();
}

Tensor WeightedLayer::backward(const Tensor& input, const Tensor& delta, const Pass& /*pass*/) {
  begin_backward(delta);
  if (!spec().frozen()) {
    add_weight_gradient(input, delta);
  }
  if (input_delta()) {
    propagate_delta(delta, input_delta());
  }
  return input_delta();
}

void WeightedLayer::update(const Update& update) {
  const auto samples = static_cast<float>(update.samples);
  const float rate = update.rate * spec().learning_rate / samples;
  descend(parameters_.biases, updates_.biases, spec().filters, rate, update.momentum, 0);
  if (spec().batch_normalize) {
    descend(parameters_.scales, updates_.scales, spec().filters, rate, update.momentum, 0);
  }
  descend(parameters_.weights, updates_.weights, plan::weight_count(spec()), rate, update.momentum,
          update.decay * samples);
}

void WeightedLayer::finish_forward(const Pass& pass) {
  if (spec().batch_normalize && pass.training && !spec().frozen()) {
    batch_norm_.train(output(), parameters_);
  } else if (spec().batch_normalize) {
    BatchNorm::infer(output(), parameters_);
  }
  activate(spec().activation, output().data, parameters_.biases, spec().filters,
           output().channel_size());
}

void WeightedLayer::begin_backward(const Tensor& delta) {
  differentiate(spec().activation, output().data, delta.data, updates_.biases, spec().filters,
                output().channel_size());
  if (spec().batch_normalize && spec().frozen()) {
    BatchNorm::backward_of_infer({delta.data, spec().output, batch()}, parameters_);
  } else if (spec().batch_normalize) {
    batch_norm_.backward({delta.data, spec().output, batch()}, parameters_.scales, updates_.scales);
  }
}

}  // namespace edgevp::nn
