#include "sw/nn/optimizer.h"

#include <math.h>

#include "sw/nn/kernels/parallel.h"
#include "sw/nn/kernels/simd.h"

namespace edgevp::nn {
namespace {

using namespace simd;

[[gnu::flatten, gnu::noinline]] void descend(const LearntArray& array, const Update& update) {
  struct Stepped {
    F32x4 value;
    F32x4 update;
  };
  const auto samples = static_cast<float>(update.samples);
  const float rate = update.rate / samples;
  const float decay = update.decay * samples;
  pipeline(
      array.count,
      [=, momentum = update.momentum](size_t at) {
        // Gradients that a device wrote come from DRAM, and the core's prefetcher may lose them.
        if (at % kLineFloats == 0) {
          prefetch(array.updates + at + 4 * kLineFloats);
        }
        const F32x4 value = load(array.values + at);
        const F32x4 change = fma(load(array.updates + at), value, splat(-decay));
        return Stepped{fma(value, change, splat(rate)), change * momentum};
      },
      [=](size_t at, const Stepped& stepped, auto lanes) {
        lanes.store(array.values + at, stepped.value);
        lanes.store(array.updates + at, stepped.update);
      });
}

[[gnu::flatten, gnu::noinline]] void adam(const LearntArray& array, const Update& update) {
  struct Stepped {
    F32x4 value;
    F32x4 mean;
    F32x4 square;
  };
  const auto unbiasing = [&](double momentum) {
    return 1 / (1 - pow(momentum, static_cast<double>(update.step)));
  };
  const bool decouples = update.optimizer == plan::Optimizer::adamw;
  const float keep_value = decouples ? 1 - update.rate * update.decay : 1;
  const float decay = decouples ? 0 : update.decay;
  const float per_sample = 1 / static_cast<float>(update.samples);
  const auto rate = static_cast<float>(update.rate * unbiasing(update.momentum));
  const auto root_gain = static_cast<float>(::sqrt(unbiasing(update.square_momentum)));
  float* const means = array.updates + array.state_stride;
  float* const squares = means + array.state_stride;
  pipeline(
      array.count,
      [=](size_t at) {
        const F32x4 value = load(array.values + at);
        const F32x4 downhill = fma(load(array.updates + at) * per_sample, value, splat(-decay));
        const F32x4 mean =
            fma(load(means + at) * update.momentum, downhill, splat(1 - update.momentum));
        const F32x4 square = fma(load(squares + at) * update.square_momentum, downhill * downhill,
                                 splat(1 - update.square_momentum));
        const F32x4 spread = fma(splat(update.epsilon), simd::sqrt(square), splat(root_gain));
        return Stepped{fma(value * keep_value, mean / spread, splat(rate)), mean, square};
      },
      [=](size_t at, const Stepped& stepped, auto lanes) {
        lanes.store(array.values + at, stepped.value);
        lanes.store(array.updates + at, F32x4{});
        lanes.store(means + at, stepped.mean);
        lanes.store(squares + at, stepped.square);
      });
}

}  // namespace

void optimize(const LearntArray& array, const Update& update) {
  const bool is_plain = plan::state_arrays(update.optimizer) == 1;
  parallel(array.count, is_plain ? 2 : 12, kLineFloats, [&](size_t first, size_t end) {
    LearntArray part = array;
    part.values += first;
    part.updates += first;
    part.count = end - first;
    (is_plain ? descend : adam)(part, update);
  });
}

}  // namespace edgevp::nn
