#include "sw/nn/layers/batch_norm.h"

#include <math.h>

#include "sw/nn/kernels/simd.h"

namespace edgevp::nn {
namespace {

constexpr float kRollingWeight = 0.01F;
// Darknet guards the division differently in the two directions.
constexpr float kBackwardEpsilon = 1e-5F;
float deviation_of(float variance) {
  return sqrtf(variance) + 1e-6F;
}

float inference_gain(const Parameters& parameters, size_t channel) {
  return parameters.scales[channel] / deviation_of(parameters.rolling_variance[channel]);
}

void roll(float& rolling, float value) {
  rolling = (1 - kRollingWeight) * rolling + kRollingWeight * value;
}

}  // namespace

BatchNorm::BatchNorm(const plan::LayerMemory& memory, Arena& arena)
    : normalized_(arena.allocate(memory.normalized)),
      variances_(arena.allocate(memory.variances)) {}

void BatchNorm::train(const Tensor& values, const Parameters& parameters) {
  using namespace simd;
  const size_t length = values.channel_size();
  for (size_t channel = 0; channel < values.shape.channels; ++channel) {
    float* x = values.data + channel * length;
    float* normalized = normalized_ + channel * length;
    const float mean = sum(length, [&](size_t at) { return load(x + at); }) / length;
    const float squares = sum(length, [&](size_t at) {
      const F32x4 centred = load(x + at) - mean;
      return centred * centred;
    });
    variances_[channel] = squares / (length - 1);
    roll(parameters.rolling_mean[channel], mean);
    roll(parameters.rolling_variance[channel], variances_[channel]);

    const float inverse = 1 / deviation_of(variances_[channel]);
    const float scale = parameters.scales[channel];
    pipeline(
        length, [&](size_t at) { return (load(x + at) - mean) * inverse; },
        [&](size_t at, F32x4 value, auto lanes) {
          lanes.store(normalized + at, value);
          lanes.store(x + at, value * scale);
        });
  }
}

void BatchNorm::infer(const Tensor& values, const Parameters& parameters) {
  using namespace simd;
  const size_t length = values.channel_size();
  for (size_t channel = 0; channel < values.shape.channels; ++channel) {
    float* x = values.data + channel * length;
    const float mean = parameters.rolling_mean[channel];
    const float gain = inference_gain(parameters, channel);
    generate(x, length, [&](size_t at) { return (load(x + at) - mean) * gain; });
  }
}

void BatchNorm::backward_of_infer(const Tensor& delta, const Parameters& parameters) {
  const size_t length = delta.channel_size();
  for (size_t channel = 0; channel < delta.shape.channels; ++channel) {
    float* d = delta.data + channel * length;
    const float gain = inference_gain(parameters, channel);
    simd::generate(d, length, [&](size_t at) { return simd::load(d + at) * gain; });
  }
}

void BatchNorm::backward(const Tensor& delta, const float* scales, float* scale_updates) const {
  using namespace simd;
  const size_t length = delta.channel_size();
  for (size_t channel = 0; channel < delta.shape.channels; ++channel) {
    float* d = delta.data + channel * length;
    const float* normalized = normalized_ + channel * length;
    const float mean = sum(length, [&](size_t at) { return load(d + at); }) / length;
    const float correlation =
        sum(length, [&](size_t at) { return load(d + at) * load(normalized + at); });
    scale_updates[channel] += correlation;

    const float deviation = deviation_of(variances_[channel]);
    const float variance = variances_[channel] + kBackwardEpsilon;
    const F32x4 slope = splat(-correlation / length * (deviation * deviation / variance));
    const float gain = scales[channel] / sqrtf(variance);
    generate(d, length, [&](size_t at) {
      return fma(load(d + at) - mean, load(normalized + at), slope) * gain;
    });
  }
}

}  // namespace edgevp::nn
