#include <math.h>

#include <numbers>

#include "sw/nn/kernels/copy.h"
#include "sw/nn/layers/layer.h"
#include "sw/plan/parameters.h"
#include "sw/plan/random.h"

namespace edgevp::nn {
namespace {

/// A standard normal draw, by the method of Box and Muller.
float normal_draw(const plan::RandomStream& random, uint32_t index) {
  const float radius = sqrtf(-2 * logf(1 - random.uniform(2 * index)));
  return radius * cosf(2 * std::numbers::pi_v<float> * random.uniform(2 * index + 1));
}

}  // namespace

void draw_parameters(const LayerSetup& setup) {
  if (!setup.spec.has_parameters()) {
    return;
  }
  const plan::ParameterLayout layout = plan::parameter_layout(setup.spec);
  fill(setup.parameters, layout.count, 0);
  fill(setup.parameters + layout.scales.offset, layout.scales.count, 1);
  if ((setup.spec.frozen & plan::kFrozenStatistics) != 0) {  // It must not divide by zero.
    fill(setup.parameters + layout.rolling_variance.offset, layout.rolling_variance.count, 1);
  }
  if (!setup.spec.has_weights()) {
    return;
  }

  const plan::RandomStream random(setup.seed, plan::RandomUse::weights, setup.index, 0);
  const float scale = sqrtf(2.F / static_cast<float>(plan::fan_in(setup.spec)));
  const bool normal = setup.spec.kind == plan::LayerKind::convolutional;
  float* weights = setup.parameters + layout.weights.offset;
  for (uint32_t index = 0; index < layout.weights.count; ++index) {
    weights[index] = scale * (normal ? normal_draw(random, index) : 2 * random.uniform(index) - 1);
  }
}

}  // namespace edgevp::nn
