#include "sw/nn/kernels/activation.h"

#include <math.h>

#include <numbers>

#include "sw/nn/kernels/parallel.h"
#include "sw/nn/kernels/rectifier.h"
#include "sw/nn/kernels/simd.h"

namespace edgevp::nn {
namespace {

using namespace simd;

constexpr float kSeluScale = 1.0507F;
constexpr float kSeluDepth = 1.0507F * 1.6732F;

[[gnu::always_inline]] inline F32x4 squash(F32x4 x) {
  return 1.F / (1.F + simd::exp(-x));
}

/// Rises from 0 at `low` to 1 at `high`, and goes on with slope `outer` on both sides.
[[gnu::always_inline]] inline F32x4 three_pieces(F32x4 x, float low, float high, float outer) {
  const F32x4 inner = (x - low) * (1 / (high - low));
  return x < low ? (x - low) * outer : x > high ? (x - high) * outer + 1.F : inner;
}

[[gnu::always_inline]] inline F32x4 clipped(F32x4 x, float low, float high) {
  x = x < low ? splat(low) : x;
  return x > high ? splat(high) : x;
}

/// Abramowitz and Stegun's 7.1.26, to within 2e-7: 1 - erf(|x|), given e^(-x^2).
[[gnu::always_inline]] inline F32x4 erf_tail(F32x4 x, F32x4 bell) {
  constexpr float kSeries[] = {-1.453152027F, 1.421413741F, -0.284496736F, 0.254829592F, 0};
  const F32x4 t = 1.F / fma(splat(1), x < 0.F ? -x : x, splat(0.3275911F));
  F32x4 series = splat(1.061405429F);
#pragma GCC unroll 5
  for (const float coefficient : kSeries) {
    series = fma(splat(coefficient), series, t);
  }
  return series * bell;
}

/// The factor of x in an activation of the form x gate(x), and its derivative.
struct Gate {
  F32x4 value;
  F32x4 slope;
};

[[gnu::always_inline]] inline Gate normal_gate(F32x4 x) {
  constexpr float kRootHalf = std::numbers::sqrt2_v<float> / 2;
  const F32x4 bell = simd::exp(x * x * -0.5F);
  const F32x4 tail = erf_tail(x * kRootHalf, bell) * 0.5F;
  return {x < 0.F ? tail : 1.F - tail, bell * (std::numbers::inv_sqrtpi_v<float> * kRootHalf)};
}

/// The logistic function of (linear + cubic x^2) x.
[[gnu::always_inline]] inline Gate logistic_gate(F32x4 x, float linear, float cubic) {
  const F32x4 value = squash(x * fma(splat(linear), x * x, splat(cubic)));
  return {value, value * (1.F - value) * fma(splat(linear), x * x, splat(3 * cubic))};
}

[[gnu::always_inline]] inline Gate linear_gate(F32x4 x, float slope, float middle) {
  const F32x4 value = fma(splat(middle), x, splat(slope));
  return {clipped(value, 0, 1), keep((value > 0.F) & (value < 1.F), splat(slope))};
}

/// tanh(log(1 + e^x)), which is 1 long before its terms overflow.
[[gnu::always_inline]] inline Gate mish_gate(F32x4 x) {
  const F32x4 power = simd::exp(x > 20.F ? splat(20) : x);
  const F32x4 grown = power * (power + 2.F);
  const F32x4 value = grown / (grown + 2.F);
  return {value, (1.F - value * value) * (power / (power + 1.F))};
}

/// As `with_activation`, for those whose `chain` takes x.
template <typename Body>
[[gnu::always_inline]] inline void with_input_activation(const plan::Layer& layer, Body body) {
  using enum plan::Activation;
  const auto gated = [&](auto gate) {
    body([=](F32x4 x) { return x * gate(x).value; },
         [=](F32x4 x, F32x4 d) {
           const auto [value, slope] = gate(x);
           return d * fma(value, x, slope);
         });
  };
  const bool is_swish = layer.activation == swish;
  const bool is_hard_swish = layer.activation == hard_swish;
  const float exponent = layer.alpha;
  switch (layer.activation) {
    case gelu:
      return gated([](F32x4 x) { return normal_gate(x); });
    case gelu_tanh:
    case swish:
      return gated([linear = is_swish ? 1 : 1.5957691F, cubic = is_swish ? 0 : 0.07135482F](
                       F32x4 x) { return logistic_gate(x, linear, cubic); });
    case hard_swish:
    case hard_mish:
      return gated([slope = is_hard_swish ? 1.F / 6 : 0.5F, middle = is_hard_swish ? 0.5F : 1](
                       F32x4 x) { return linear_gate(x, slope, middle); });
    case mish:
      return gated([](F32x4 x) { return mish_gate(x); });
    case softplus:
      return body([](F32x4 x) { return x > 20.F ? x : each_lane(log1pf, simd::exp(x)); },
                  [](F32x4 x, F32x4 d) { return d * squash(x); });
    case erf:
      return body(
          [](F32x4 x) {
            const F32x4 tail = erf_tail(x, simd::exp(-x * x));
            return x < 0.F ? tail - 1.F : 1.F - tail;
          },
          [](F32x4 x, F32x4 d) {
            return d * simd::exp(-x * x) * (2 * std::numbers::inv_sqrtpi_v<float>);
          });
    case log:
      return body([](F32x4 x) { return each_lane(logf, x); },
                  [](F32x4 x, F32x4 d) { return d / x; });
    case abs:
      return body([](F32x4 x) { return x < 0.F ? -x : x; },
                  [](F32x4 x, F32x4 d) { return keep(x != 0.F, x < 0.F ? -d : d); });
    default:
      const auto raised = [](F32x4 x, float by) {
        return by == 1 ? x : by == 2 ? x * x : by == 3 ? x * x * x : each_lane(powf, x, splat(by));
      };
      return body([=](F32x4 x) { return raised(x, exponent); },
                  [=](F32x4 x, F32x4 d) {
                    return exponent == 0 ? F32x4{} : d * exponent * raised(x, exponent - 1);
                  });
  }
}

/// Calls `body(function, chain)`: y = function(x), and chain(y, delta) is delta x dy/dx.
template <typename Body>
[[gnu::always_inline]] inline void with_activation(const plan::Layer& layer, Body body) {
  using enum plan::Activation;
  const plan::Activation activation = layer.activation;
  const float alpha = layer.alpha;
  const float beta = layer.beta;
  const auto clipping = [&](float gain, float offset, float low, float high) {
    body([=](F32x4 x) { return clipped(fma(splat(offset), x, splat(gain)), low, high); },
         [=](F32x4 y, F32x4 d) { return keep((y > low) & (y < high), d * gain); });
  };
  const auto rectifier = [&](float above, float below) {
    body([=](F32x4 x) { return x * (x > 0.F ? splat(above) : splat(below)); },
         [=](F32x4 y, F32x4 d) { return d * (y > 0.F ? splat(above) : splat(below)); });
  };
  const auto exponential = [&](float scale, float depth) {
    body([=](F32x4 x) { return x >= 0.F ? x * scale : (simd::exp(x) - 1.F) * depth; },
         [=](F32x4 y, F32x4 d) { return d * (y >= 0.F ? splat(scale) : y + depth); });
  };
  const auto sigmoid = [&](float gain) {
    body([=](F32x4 x) { return 2.F * squash(x * gain) - 1.F; },
         [=](F32x4 y, F32x4 d) { return d * ((1.F - y * y) * (gain / 2)); });
  };
  switch (activation) {
    case linear:
      return body([](F32x4 x) { return x; }, [](F32x4, F32x4 d) { return d; });
    case relu:
      return body([](F32x4 x) { return Rectifier(relu)(x); },
                  [](F32x4 y, F32x4 d) { return Rectifier(relu).chain(y, d); });
    case leaky:
    case relie:
    case ramp:
    case leaky_by:
      return rectifier(activation == ramp ? 1.1F : 1, activation == leaky_by ? alpha
                                                      : activation == relie  ? 0.01F
                                                                             : 0.1F);
    case logistic:
      return body([](F32x4 x) { return squash(x); },
                  [](F32x4 y, F32x4 d) { return d * ((1.F - y) * y); });
    case tanh:
    case loggy:
      return sigmoid(activation == tanh ? 2 : 1);
    case elu:
    case selu:
      return exponential(activation == selu ? kSeluScale : 1, activation == selu ? kSeluDepth : 1);
    case hardtan:
      return clipping(1, 0, -1, 1);
    case clip:
      return clipping(1, 0, alpha, beta);
    case hard_sigmoid:
      return clipping(alpha, beta, 0, 1);
    case lhtan:
      return body([](F32x4 x) { return three_pieces(x, 0, 1, 0.001F); },
                  [](F32x4 y, F32x4 d) { return ((y > 0.F) & (y < 1.F)) ? d : d * 0.001F; });
    case plse:
      return body(
          [](F32x4 x) { return three_pieces(x, -4, 4, 0.01F); },
          [](F32x4 y, F32x4 d) { return ((y < 0.F) | (y > 1.F)) ? d * 0.01F : d * 0.125F; });
    case stair:
      return body(
          [](F32x4 x) {
            const F32x4 whole = simd::floor(x);
            const F32x4 half = simd::floor(x * 0.5F);
            return half + keep(whole != half * 2.F, x - whole);
          },
          [](F32x4 y, F32x4 d) { return keep(simd::floor(y) != y, d); });
    case affine:
      return body([=](F32x4 x) { return fma(splat(beta), x, splat(alpha)); },
                  [=](F32x4, F32x4 d) { return d * alpha; });
    case exp:
      return body([](F32x4 x) { return simd::exp(x); }, [](F32x4 y, F32x4 d) { return d * y; });
    case sqrt:
      return body([](F32x4 x) { return simd::sqrt(x); },
                  [](F32x4 y, F32x4 d) { return d / (y + y); });
    default:
      return with_input_activation(layer, body);
  }
}

/// The derivative shares most of its work with the function, so it costs little here.
[[gnu::flatten, gnu::noinline]] void activate_with_slopes(const plan::Layer& layer,
                                                          const Activating& work) {
  with_input_activation(layer, [&](auto function, auto chain) {
    for (size_t channel = 0; channel < work.channels; ++channel) {
      const size_t first = channel * work.length;
      const float bias = work.biases != nullptr ? work.biases[channel] : 0;
      pipeline(
          work.length,
          [=, inputs = work.inputs + first](size_t at) {
            const F32x4 x = load(inputs + at) + bias;
            return Gate{function(x), chain(x, splat(1))};
          },
          [outputs = work.outputs + first, slopes = work.slopes + first](
              size_t at, const Gate& result, auto lanes) {
            lanes.store(outputs + at, result.value);
            lanes.store(slopes + at, result.slope);
          });
    }
  });
}

[[gnu::flatten, gnu::noinline]] void activate_all(const plan::Layer& layer,
                                                  const Activating& work) {
  if (work.slopes != nullptr) {
    activate_with_slopes(layer, work);
    return;
  }
  if (layer.activation == plan::Activation::linear && work.biases == nullptr &&
      work.inputs == work.outputs) {
    return;
  }
  with_activation(layer, [&](auto function, auto /*chain*/) {
    for (size_t channel = 0; channel < work.channels; ++channel) {
      const size_t first = channel * work.length;
      const float* inputs = work.inputs + first;
      const float bias = work.biases != nullptr ? work.biases[channel] : 0;
      generate(work.outputs + first, work.length,
               [=](size_t at) { return function(load(inputs + at) + bias); });
    }
  });
}

[[gnu::flatten, gnu::noinline]] void differentiate_all(const plan::Layer& layer,
                                                       const Differentiating& work) {
  if (layer.activation == plan::Activation::linear && work.sums == nullptr &&
      work.deltas == work.results) {
    return;
  }
  const auto pass_back = [&](auto /*function*/, auto chain) {
    for (size_t channel = 0; channel < work.channels; ++channel) {
      const size_t first = channel * work.length;
      F32x4 total{};
      pipeline(
          work.length,
          [=, values = work.values + first, deltas = work.deltas + first](size_t at) {
            return chain(load(values + at), load(deltas + at));
          },
          [&total, results = work.results + first](size_t at, F32x4 value, auto lanes) {
            lanes.store(results + at, value);
            total += lanes.keep(value);
          });
      if (work.sums != nullptr) {
        work.sums[channel] += add_lanes(total);
      }
    }
  };
  work.values_are_slopes ? pass_back(nullptr, [](F32x4 slope, F32x4 d) { return d * slope; })
                         : with_activation(layer, pass_back);
}

template <typename Value>
Value* moved_on(Value* array, size_t count) {
  return array != nullptr ? array + count : nullptr;
}

/// Shares out whole channels, or the values of a single one if they are `independent`. `body` gets
/// the first channel, the offset of the first value, and the part's channels and length.
void share_channels(size_t channels, size_t length, bool independent, auto body) {
  if (channels == 1 && independent) {
    parallel(length, 1, kLineFloats,
             [=](size_t first, size_t end) { body(0, first, 1, end - first); });
  } else {
    parallel(channels, length, 1,
             [=](size_t first, size_t end) { body(first, first * length, end - first, length); });
  }
}

}  // namespace

void activate(const plan::Layer& layer, const Activating& work) {
  share_channels(work.channels, work.length, true,
                 [&](size_t channel, size_t at, size_t channels, size_t length) {
                   activate_all(layer,
                                {work.inputs + at, work.outputs + at, moved_on(work.slopes, at),
                                 moved_on(work.biases, channel), channels, length});
                 });
}

void differentiate(const plan::Layer& layer, const Differentiating& work) {
  share_channels(work.channels, work.length, work.sums == nullptr,
                 [&](size_t channel, size_t at, size_t channels, size_t length) {
                   differentiate_all(layer, {work.values + at, work.deltas + at, work.results + at,
                                             moved_on(work.sums, channel), channels, length,
                                             work.values_are_slopes});
                 });
}

}  // namespace edgevp::nn
