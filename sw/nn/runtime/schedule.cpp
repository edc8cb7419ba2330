#include "sw/nn/runtime/schedule.h"

#include <math.h>

#include <numbers>

#include "sw/plan/random.h"

namespace edgevp::nn {
namespace {

double rate_factor(const plan::Schedule& schedule, uint64_t step, uint64_t seed) {
  const auto n = static_cast<double>(step);
  const double power = schedule.power;
  if (step < schedule.burn_in) {
    return pow(n / schedule.burn_in, power);
  }
  double factor = 1;
  switch (schedule.policy) {
    case plan::Policy::constant:
      break;
    case plan::Policy::step:
      return pow(double{schedule.scale}, ::floor(n / schedule.step));
    case plan::Policy::steps:
      for (uint32_t i = 0; i < schedule.step_count && schedule.steps[i] <= step; ++i) {
        factor *= schedule.scales[i];
      }
      break;
    case plan::Policy::exp:
      return pow(double{schedule.gamma}, n);
    case plan::Policy::poly:
      return step > schedule.max_batches ? 0 : pow(1 - n / schedule.max_batches, power);
    case plan::Policy::sigmoid:
      return 1 / (1 + ::exp(schedule.gamma * (n - schedule.step)));
    case plan::Policy::cosine:
      return step > schedule.max_batches
                 ? 0
                 : (1 + cos(std::numbers::pi * (n - 1) / schedule.max_batches)) / 2;
    case plan::Policy::random:
      return pow(plan::RandomStream(seed, plan::RandomUse::learning_rate, 0, step).uniform(0),
                 power);
  }
  return factor;
}

}  // namespace

float learning_rate(const plan::Schedule& schedule, uint64_t step, uint64_t seed) {
  return static_cast<float>(schedule.learning_rate * rate_factor(schedule, step, seed));
}

}  // namespace edgevp::nn
