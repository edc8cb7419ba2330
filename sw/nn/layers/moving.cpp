// Layers that only move values, or add them up.

#include "sw/nn/kernels/copy.h"
#include "sw/nn/kernels/simd.h"
#include "sw/nn/kernels/walk.h"
#include "sw/nn/layers/kinds.h"
#include "sw/plan/random.h"

namespace edgevp::nn {
namespace {

using namespace simd;

class ParameterLayer final : public Layer {
 public:
  explicit ParameterLayer(const LayerSetup& setup) : Layer(setup) {}

  void forward(const Pass& /*pass*/) override {
    for (size_t each = 0; each < spec().output.size(); ++each) {
      fill(output().data + each * batch(), batch(), parameters().weights[each]);
    }
  }

  void backward(const Pass& /*pass*/) override {
    for (size_t each = 0; each < spec().output.size(); ++each) {
      const float* deltas = delta().data + each * batch();
      updates().weights[each] += sum(batch(), [=](size_t at) { return load(deltas + at); });
    }
  }
};

class RearrangeLayer final : public Layer {
 public:
  explicit RearrangeLayer(const LayerSetup& setup)
      : Layer(setup), walker_(spec().walk, batch(), true, false) {}

  void forward(const Pass& /*pass*/) override {
    carry(input(), &Stop::first, output(), &Stop::output, spec().walk.output, spec().fill);
  }

  void backward(const Pass& /*pass*/) override {
    carry(delta(), &Stop::output, input_delta(), &Stop::first, spec().walk.first, 0);
  }

 private:
  void carry(const Tensor& from, ptrdiff_t Stop::*source, const Tensor& to, ptrdiff_t Stop::*target,
             const plan::Route& route, float background) const {
    const float factor = spec().factors[0];
    const bool only_copies = factor == 1 && spec().walk.covers(route, to.shape.size());
    // Where values move one by one, they replace the background; it is not added to them.
    const bool replaces = only_copies || background != 0;
    if (!only_copies) {
      fill(to.data, to.size(), background);
    }
    walker_.for_each_stop([&](const Stop& stop) {
      const float* values = from.data + stop.*source;
      replaces ? generate(to.data + stop.*target, stop.count,
                          [=](size_t at) { return load(values + at) * factor; })
               : add_to(to.data + stop.*target, values, stop.count, factor);
    });
  }

  Walker walker_;
};

class ConcatLayer final : public Layer {
 public:
  explicit ConcatLayer(const LayerSetup& setup) : Layer(setup) {}

  void forward(const Pass& /*pass*/) override {
    for_each_part([&](size_t source, size_t at, size_t joined_at, size_t count) {
      copy(output().data + joined_at, input(source).data + at, count);
    });
  }

  void backward(const Pass& /*pass*/) override {
    for_each_part([&](size_t source, size_t at, size_t joined_at, size_t count) {
      if (input_delta(source)) {
        copy(input_delta(source).data + at, delta().data + joined_at, count);
      }
    });
  }

 private:
  void for_each_part(auto body) const {
    size_t joined_at = 0;
    for (size_t group = 0; group < spec().groups; ++group) {
      for (size_t source = 0; source < plan::kMaxSources && input(source); ++source) {
        const size_t count = input(source).size() / spec().groups;
        body(source, group * count, joined_at, count);
        joined_at += count;
      }
    }
  }
};

/// As in Darknet, one draw serves the whole pass, and no delta goes through.
class CropLayer final : public Layer {
 public:
  explicit CropLayer(const LayerSetup& setup) : Layer(setup) {}

  void forward(const Pass& pass) override {
    const plan::Shape from = spec().input;
    const plan::Shape to = spec().output;
    const plan::RandomStream random(seed(), plan::RandomUse::crop, index(), pass.index);
    const auto choose = [&](uint32_t draw, uint32_t most) {
      return pass.training ? random.bits(draw) % (most + 1) : most / 2;
    };
    const size_t top = choose(0, from.height - to.height);
    const size_t left = choose(1, from.width - to.width);
    const bool flips = spec().flips && choose(2, 1) != 0;
    float* result = output().data;
    for (size_t channel = 0; channel < to.channels; ++channel) {
      for (size_t y = 0; y < to.height; ++y) {
        for (size_t x = 0; x < to.width; ++x, result += batch()) {
          const size_t column = flips ? from.width - 1 - left - x : left + x;
          const float* values =
              input().data + ((channel * from.height + top + y) * from.width + column) * batch();
          generate(result, batch(), [=, gain = spec().factors[0], offset = spec().fill](size_t at) {
            return load(values + at) * gain + offset;
          });
        }
      }
    }
  }

  void backward(const Pass& /*pass*/) override {}
};

}  // namespace

Layer& make_parameter_layer(const LayerSetup& setup, Arena& arena) {
  return construct<ParameterLayer>(setup, arena);
}

Layer& make_rearrange(const LayerSetup& setup, Arena& arena) {
  return construct<RearrangeLayer>(setup, arena);
}

Layer& make_concat(const LayerSetup& setup, Arena& arena) {
  return construct<ConcatLayer>(setup, arena);
}

Layer& make_crop(const LayerSetup& setup, Arena& arena) {
  return construct<CropLayer>(setup, arena);
}

}  // namespace edgevp::nn
