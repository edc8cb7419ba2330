#include "sw/nn/layers/connected.h"

#include "sw/nn/kernels/copy.h"
#include "sw/nn/kernels/product.h"
#include "sw/nn/layers/kinds.h"

// A batch of one has no samples to vectorise across, so its products run along the inputs instead.
namespace edgevp::nn {

void ConnectedLayer::apply_weights(const Tensor& input, const Tensor& output) {
  const size_t inputs = spec().input.size();
  if (batch() == 1) {
    fill(output.data, output.size(), 0);
    accumulate({.rows = 1,
                .columns = spec().filters,
                .length = inputs,
                .a = {input.data},
                .b = {parameters().weights, inputs},
                .c = {output.data}});
    return;
  }
  multiply({.rows = spec().filters,
            .columns = batch(),
            .depth = inputs,
            .a = {parameters().weights, inputs},
            .b = {input.data, batch()},
            .c = {output.data, batch()}});
}

void ConnectedLayer::add_weight_gradient(const Tensor& input, const Tensor& delta) {
  const size_t inputs = spec().input.size();
  float* by_sample = arena_.scratch(input.size());
  transpose(by_sample, input.data, inputs, batch());
  multiply({.rows = spec().filters,
            .columns = inputs,
            .depth = batch(),
            .a = {delta.data, batch()},
            .b = {by_sample, inputs},
            .c = {updates().weights, inputs},
            .accumulate = true});
}

void ConnectedLayer::propagate_delta(const Tensor& delta, const Tensor& input_delta) {
  const size_t inputs = spec().input.size();
  if (batch() == 1) {
    multiply({.rows = 1,
              .columns = inputs,
              .depth = spec().filters,
              .a = {delta.data},
              .b = {parameters().weights, inputs},
              .c = {input_delta.data}});
    return;
  }
  multiply({.rows = inputs,
            .columns = batch(),
            .depth = spec().filters,
            .a = {parameters().weights, inputs},
            .b = {delta.data, batch()},
            .c = {input_delta.data, batch()},
            .a_transposed = true});
}

Layer& make_connected(const LayerSetup& setup, Arena& arena) {
  class OnTheCore final : public ConnectedLayer {
    using ConnectedLayer::ConnectedLayer;
  };
  return construct<OnTheCore>(setup, arena);
}

}  // namespace edgevp::nn
