// The layers that compare a training pass with its truth. Their deltas add to those of later
// layers.

#include <math.h>

#include <utility>

#include "sw/nn/kernels/copy.h"
#include "sw/nn/kernels/simd.h"
#include "sw/nn/layers/kinds.h"

namespace edgevp::nn {
namespace {

using namespace simd;

/// The truth that a masked cost skips.
constexpr float kMaskedTruth = -1234;

/// One softmax for each lane, over the `count` vectors that lie `step` apart. Returns the lanes'
/// cross-entropy with `truth`, if there is one. It comes from the inputs, not from the
/// probabilities, which may have underflowed.
template <typename Lanes>
float softmax_lanes(const float* input, const float* truth, float* output, size_t count,
                    size_t step, float temperature, Lanes lanes) {
  const size_t end = count * step;
  F32x4 largest = load(input);
  for (size_t at = step; at < end; at += step) {
    const F32x4 value = load(input + at);
    largest = value > largest ? value : largest;
  }
  const float coldness = 1 / temperature;
  F32x4 total{};
  F32x4 true_classes{};
  F32x4 cost{};
  for (size_t at = 0; at < end; at += step) {
    const F32x4 exponent = (load(input + at) - largest) * coldness;
    const F32x4 power = simd::exp(exponent);
    total += power;
    lanes.store(output + at, power);
    const I32x4 is_true = truth != nullptr ? load(truth + at) != 0.F : I32x4{};
    true_classes += keep(is_true, splat(1));
    cost -= keep(is_true, exponent);
  }
  for (size_t at = 0; at < end; at += step) {
    lanes.store(output + at, load(output + at) / total);
  }
  if (truth == nullptr) {
    return 0;
  }
  return add_lanes(lanes.keep(cost + true_classes * each_lane(logf, total)));
}

struct CostTerm {
  F32x4 cost;
  F32x4 delta;
};

CostTerm cost_term(plan::CostKind kind, F32x4 truth, F32x4 prediction) {
  F32x4 error = truth - prediction;
  if (kind == plan::CostKind::masked) {
    error = keep(truth != kMaskedTruth, error);
  }
  const F32x4 sign = error > 0.F ? splat(1) : splat(-1);
  const F32x4 magnitude = error * sign;
  if (kind == plan::CostKind::l1) {
    return {magnitude, sign};
  }
  if (kind == plan::CostKind::smooth) {
    const I32x4 large = magnitude >= 1.F;
    return {large ? 2.F * magnitude - 1.F : error * error, large ? sign : error};
  }
  return {error * error, error};
}

F32x4 load_or_zero(const Tensor& tensor, size_t at) {
  return tensor ? load(tensor.data + at) : F32x4{};
}

class LossLayer : public Layer {
 public:
  float take_cost(float total) final { return total + std::exchange(cost_, 0); }

 protected:
  using Layer::Layer;
  ~LossLayer() = default;

  void add_cost(float cost) { cost_ += cost; }

 private:
  float cost_ = 0;
};

/// Softmax with the cross-entropy cost. As in Darknet, the backward pass has no Jacobian.
class SoftmaxLayer final : public LossLayer {
 public:
  explicit SoftmaxLayer(const LayerSetup& setup) : LossLayer(setup) {}

  void forward(const Pass& pass) override {
    if (!pass.training && spec().keeps_logits != 0) {
      copy(output().data, input().data, output().size());
      return;
    }
    const size_t count = spec().input.size() / spec().groups;
    const bool scored = pass.training && spec().has_loss();
    for (size_t first = 0; first < output().size(); first += count * batch()) {
      for_each_vector(batch(), [&](size_t sample, auto lanes) {
        const size_t at = first + sample;
        add_cost(softmax_lanes(input().data + at, scored ? pass.truth.data + at : nullptr,
                               output().data + at, count, batch(), spec().temperature, lanes));
      });
    }
  }

  void backward(const Pass& pass) override {
    if (!spec().has_loss()) {
      copy(input_delta().data, delta().data, output().size());
      return;
    }
    generate(input_delta().data, output().size(), [&](size_t at) {
      return load(pass.truth.data + at) - load(output().data + at) + load_or_zero(delta(), at);
    });
  }
};

class CostLayer final : public LossLayer {
 public:
  explicit CostLayer(const LayerSetup& setup) : LossLayer(setup) {}

  void forward(const Pass& pass) override {
    copy(output().data, input().data, output().size());
    if (pass.training) {
      add_cost(share(pass) * sum(input().size(), [&](size_t at) { return term(pass, at).cost; }));
    }
  }

  void backward(const Pass& pass) override {
    const float gain = spec().cost == plan::CostKind::mse ? 2 * share(pass) : 1;
    generate(input_delta().data, input().size(), [&](size_t at) {
      return (term(pass, at).delta * gain + load_or_zero(delta(), at)) * spec().cost_scale;
    });
  }

 private:
  CostTerm term(const Pass& pass, size_t at) const {
    return cost_term(spec().cost, load(pass.truth.data + at), load(input().data + at));
  }

  /// The weight of one output in a sample's cost.
  float share(const Pass& pass) const {
    return spec().cost == plan::CostKind::mse ? 1 / static_cast<float>(pass.truth.shape.size()) : 1;
  }
};

}  // namespace

Layer& make_softmax(const LayerSetup& setup, Arena& arena) {
  return construct<SoftmaxLayer>(setup, arena);
}

Layer& make_cost(const LayerSetup& setup, Arena& arena) {
  return construct<CostLayer>(setup, arena);
}

}  // namespace edgevp::nn
