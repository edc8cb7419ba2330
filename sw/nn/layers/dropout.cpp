#include "sw/nn/kernels/copy.h"
#include "sw/nn/kernels/simd.h"
#include "sw/nn/layers/kinds.h"
#include "sw/plan/random.h"

namespace edgevp::nn {
namespace {

/// Unlike Darknet's, it leaves its input alone, so the layer before it differentiates its true
/// output and either may run on any device. It stores no mask: the backward pass draws it again.
class DropoutLayer final : public Layer {
 public:
  explicit DropoutLayer(const LayerSetup& setup) : Layer(setup) {}

  void forward(const Pass& pass) override {
    pass.training ? apply_mask(input(), output(), pass)
                  : copy(output().data, input().data, output().size());
  }

  void backward(const Pass& pass) override { apply_mask(delta(), input_delta(), pass); }

 private:
  [[gnu::flatten]] void apply_mask(const Tensor& from, const Tensor& to, const Pass& pass) const {
    using namespace simd;
    const plan::RandomStream random(seed(), plan::RandomUse::dropout, index(), pass.index);
    const auto threshold = static_cast<uint32_t>(spec().probability * 0x1p32);
    const float scale = 1 / (1 - spec().probability);
    generate(to.data, to.size(), [=, values = from.data](size_t at) {
      const U32x4 draws = random.bits(kLaneIndex + static_cast<uint32_t>(at));
      return keep(draws >= threshold, load(values + at) * scale);
    });
  }
};

}  // namespace

Layer& make_dropout(const LayerSetup& setup, Arena& arena) {
  return construct<DropoutLayer>(setup, arena);
}

}  // namespace edgevp::nn
