#include "sw/nn/kernels/convolution.h"
#include "sw/nn/layers/kinds.h"
#include "sw/nn/layers/weighted.h"

namespace edgevp::nn {
namespace {

class ConvolutionalLayer final : public WeightedLayer {
 public:
  ConvolutionalLayer(const LayerSetup& setup, Arena& arena)
      : WeightedLayer(setup), convolution_(spec(), spec().input, spec().output, batch(), arena) {}

 private:
  void apply_weights(const Tensor& input, const Tensor& output) override {
    convolution_.gather(parameters().weights, input.data, output.data);
  }
  void add_weight_gradient(const Tensor& input, const Tensor& delta) override {
    convolution_.correlate(input.data, delta.data, updates().weights);
  }
  void propagate_delta(const Tensor& delta, const Tensor& input_delta) override {
    convolution_.scatter(parameters().weights, delta.data, input_delta.data);
  }

  Convolution convolution_;
};

class DeconvolutionalLayer final : public WeightedLayer {
 public:
  DeconvolutionalLayer(const LayerSetup& setup, Arena& arena)
      : WeightedLayer(setup), convolution_(spec(), spec().output, spec().input, batch(), arena) {}

 private:
  void apply_weights(const Tensor& input, const Tensor& output) override {
    convolution_.scatter(parameters().weights, input.data, output.data);
  }
  void add_weight_gradient(const Tensor& input, const Tensor& delta) override {
    convolution_.correlate(delta.data, input.data, updates().weights);
  }
  void propagate_delta(const Tensor& delta, const Tensor& input_delta) override {
    convolution_.gather(parameters().weights, delta.data, input_delta.data);
  }

  Convolution convolution_;
};

}  // namespace

Layer& make_convolutional(const LayerSetup& setup, Arena& arena) {
  return construct<ConvolutionalLayer>(setup, arena);
}

Layer& make_deconvolutional(const LayerSetup& setup, Arena& arena) {
  return construct<DeconvolutionalLayer>(setup, arena);
}

}  // namespace edgevp::nn
