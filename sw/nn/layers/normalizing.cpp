// Layers that normalise each group of a sample's values by itself. They go through a group row by
// row, with a running figure for each lane, so that memory is read in order.

#include <math.h>

#include "sw/nn/kernels/copy.h"
#include "sw/nn/kernels/simd.h"
#include "sw/nn/layers/kinds.h"

namespace edgevp::nn {
namespace {

using namespace simd;

class GroupLayer : public Layer {
 protected:
  GroupLayer(const LayerSetup& setup, Arena& arena)
      : Layer(setup), arena_(arena), rows_(spec().input.size() / spec().groups) {}
  ~GroupLayer() = default;

  /// Calls `body(group, first figures, second figures)`. The figures start at zero.
  void for_each_group(auto body) const {
    float* const figures = arena_.scratch(2 * batch());
    for (size_t group = 0; group < spec().groups; ++group) {
      fill(figures, 2 * batch(), 0);
      body(group, figures, figures + batch());
    }
  }

  /// Calls `body(row, its offset in the tensors)`.
  void for_each_row(size_t group, auto body) const {
    for (size_t row = 0; row < rows_; ++row) {
      body(row, (group * rows_ + row) * batch());
    }
  }

  /// Writes `produce(lane)` to a row, or to the figures.
  void set(float* row, auto produce) const { generate(row, batch(), produce); }

  float row_share() const { return 1 / static_cast<float>(rows_); }

 private:
  Arena& arena_;
  size_t rows_;
};

class LayerNormLayer final : public GroupLayer {
 public:
  LayerNormLayer(const LayerSetup& setup, Arena& arena) : GroupLayer(setup, arena) {}

  [[gnu::flatten]] void forward(const Pass& /*pass*/) override {
    for_each_group([&](size_t group, float* means, float* squares) {
      const float share = row_share();
      for_each_row(group, [&](size_t, size_t first) {
        add_to(means, input().data + first, batch(), share);
      });
      for_each_row(group, [&](size_t, size_t first) {
        set(squares, [=, x = input().data + first](size_t at) {
          const F32x4 centred = load(x + at) - load(means + at);
          return fma(load(squares + at), centred, centred);
        });
      });
      float* const gains = gains_of(group);
      set(gains, [=, epsilon = spec().epsilon](size_t at) {
        return 1.F / simd::sqrt(fma(splat(epsilon), load(squares + at), splat(share)));
      });
      for_each_row(group, [&](size_t row, size_t first) {
        pipeline(
            batch(),
            [=, x = input().data + first](size_t at) {
              return (load(x + at) - load(means + at)) * load(gains + at);
            },
            [normalized = kept() + first, y = output().data + first,
             scale = parameters().scales[row],
             bias = parameters().biases[row]](size_t at, F32x4 value, auto lanes) {
              lanes.store(normalized + at, value);
              lanes.store(y + at, fma(splat(bias), value, splat(scale)));
            });
      });
    });
  }

  [[gnu::flatten]] void backward(const Pass& /*pass*/) override {
    for_each_group([&](size_t group, float* means, float* correlations) {
      for_each_row(group, [&](size_t row, size_t first) {
        const float* d = delta().data + first;
        const float* normalized = kept() + first;
        const auto product = [=](size_t at) { return load(d + at) * load(normalized + at); };
        if (updates().biases != nullptr) {
          updates().biases[row] += sum(batch(), [=](size_t at) { return load(d + at); });
        }
        if (updates().scales != nullptr) {
          updates().scales[row] += sum(batch(), product);
        }
        const float share = parameters().scales[row] * row_share();
        add_to(means, d, batch(), share);
        set(correlations,
            [=](size_t at) { return fma(load(correlations + at), product(at), splat(share)); });
      });
      if (!input_delta()) {
        return;
      }
      for_each_row(group, [&](size_t row, size_t first) {
        set(input_delta().data + first,
            [=, d = delta().data + first, normalized = kept() + first, gains = gains_of(group),
             scale = parameters().scales[row]](size_t at) {
              const F32x4 explained =
                  fma(load(means + at), load(normalized + at), load(correlations + at));
              return (load(d + at) * scale - explained) * load(gains + at);
            });
      });
    });
  }

 private:
  /// One over each lane's deviation.
  float* gains_of(size_t group) const { return kept() + output().size() + group * batch(); }
};

class DistributionLayer final : public GroupLayer {
 public:
  DistributionLayer(const LayerSetup& setup, Arena& arena) : GroupLayer(setup, arena) {}

  [[gnu::flatten]] void forward(const Pass& /*pass*/) override {
    for_each_group([&](size_t group, float* largest, float* totals) {
      fill(largest, batch(), -INFINITY);
      for_each_row(group, [&](size_t, size_t first) {
        set(largest, [=, x = input().data + first](size_t at) {
          return load(x + at) > load(largest + at) ? load(x + at) : load(largest + at);
        });
      });
      for_each_row(group, [&](size_t, size_t first) {
        pipeline(
            batch(),
            [=, x = input().data + first](size_t at) {
              return simd::exp(load(x + at) - load(largest + at));
            },
            [=, y = output().data + first](size_t at, F32x4 power, auto lanes) {
              lanes.store(y + at, power);
              lanes.store(totals + at, load(totals + at) + power);
            });
      });
      const bool logarithmic = spec().logarithmic;
      set(totals, [=](size_t at) {
        return logarithmic ? each_lane(logf, load(totals + at)) : 1.F / load(totals + at);
      });
      for_each_row(group, [&](size_t, size_t first) {
        const float* x = input().data + first;
        float* y = output().data + first;
        logarithmic
            ? set(y,
                  [=](size_t at) { return load(x + at) - load(largest + at) - load(totals + at); })
            : set(y, [=](size_t at) { return load(y + at) * load(totals + at); });
      });
    });
  }

  [[gnu::flatten]] void backward(const Pass& /*pass*/) override {
    const bool logarithmic = spec().logarithmic;
    for_each_group([&](size_t group, float* totals, float* /*unused*/) {
      for_each_row(group, [&](size_t, size_t first) {
        const float* d = delta().data + first;
        const float* y = output().data + first;
        logarithmic ? add_to(totals, d, batch()) : set(totals, [=](size_t at) {
          return fma(load(totals + at), load(d + at), load(y + at));
        });
      });
      for_each_row(group, [&](size_t, size_t first) {
        const float* d = delta().data + first;
        const float* y = output().data + first;
        float* result = input_delta().data + first;
        logarithmic ? set(result,
                          [=](size_t at) {
                            return load(d + at) - simd::exp(load(y + at)) * load(totals + at);
                          })
                    : set(result, [=](size_t at) {
                        return (load(d + at) - load(totals + at)) * load(y + at);
                      });
      });
    });
  }
};

}  // namespace

Layer& make_layer_norm(const LayerSetup& setup, Arena& arena) {
  return construct<LayerNormLayer>(setup, arena);
}

Layer& make_distribution(const LayerSetup& setup, Arena& arena) {
  return construct<DistributionLayer>(setup, arena);
}

}  // namespace edgevp::nn
