#include <algorithm>
#include <array>

#include "sw/nn/kernels/copy.h"
#include "sw/nn/kernels/parallel.h"
#include "sw/nn/kernels/simd.h"
#include "sw/nn/layers/kinds.h"

namespace edgevp::nn {
namespace {

using namespace simd;

/// The cells of one window that lie inside the input, as offsets in floats.
struct Cells {
  size_t first;      ///< The top left cell.
  size_t last_row;   ///< From a cell of the top row to the one at the bottom.
  size_t last_cell;  ///< From the first cell of a row to the last.
  size_t row_step;
  size_t cell_step;
  size_t count;  ///< By which a mean divides.

  /// In row order. A clipped 2 x 2 window names some of its cells twice.
  std::array<size_t, 4> corners() const {
    return {first, first + last_cell, first + last_row, first + last_row + last_cell};
  }

  template <typename Body>
  void for_each_cell(Body body) const {
    for (size_t row = first; row <= first + last_row; row += row_step) {
      for (size_t cell = row; cell <= row + last_cell; cell += cell_step) {
        body(cell);
      }
    }
  }
};

/// The cells of window `index` along one direction that lie inside an input of `extent` cells.
struct Reach {
  Reach(const plan::Slide& slide, uint32_t index, uint32_t extent, bool counts_padding) {
    const uint32_t start = index * slide.stride;
    const auto taps_before = [&](uint32_t end) {
      const uint32_t room = end - std::min(end, start);
      return std::min(slide.size,
                      slide.dilation == 1 ? room : (room + slide.dilation - 1) / slide.dilation);
    };
    const uint32_t skipped = taps_before(slide.before);
    const uint32_t inside = taps_before(slide.before + extent) - skipped;
    first = start + skipped * slide.dilation - slide.before;
    length = (inside - 1) * slide.dilation;
    count = counts_padding ? taps_before(slide.before + extent + slide.after) : inside;
  }

  size_t first;
  size_t length;  ///< From the first to the last.
  size_t count;
};

/// Calls `body(window, offset of its output)` for every window.
template <typename Body>
void for_each_window(const plan::Layer& layer, size_t batch, Body body) {
  const plan::Window window = plan::window_of(layer);
  const plan::Shape input = layer.input;
  const plan::Shape output = layer.output;
  const bool counts_padding = layer.counts_padding;
  const size_t row_step = input.width * batch;
  parallel(output.channels, input.pixels() * batch, 1, [=](size_t first, size_t end) {
    size_t at = first * output.pixels() * batch;
    for (size_t channel = first; channel < end; ++channel) {
      for (uint32_t y = 0; y < output.height; ++y) {
        const Reach rows(window.rows, y, input.height, counts_padding);
        const size_t top = (channel * input.height + rows.first) * row_step;
        for (uint32_t x = 0; x < output.width; ++x, at += batch) {
          const Reach cells(window.columns, x, input.width, counts_padding);
          body(Cells{top + cells.first * batch, rows.length * row_step, cells.length * batch,
                     row_step * window.rows.dilation, batch * window.columns.dilation,
                     rows.count * cells.count},
               at);
        }
      }
    }
  });
}

[[gnu::always_inline]] inline F32x4 larger(F32x4 earlier, F32x4 later) {
  return later > earlier ? later : earlier;
}

/// Whether 2 x 2 windows tile the input, so that each cell belongs to exactly one.
bool tiles_in_pairs(const plan::Layer& layer) {
  const auto tiles = [](const plan::Slide& slide, uint32_t inputs, uint32_t outputs) {
    return slide.size == 2 && slide.stride == 2 && slide.dilation == 1 &&
           2 * outputs >= inputs + slide.before;
  };
  const auto [rows, columns] = plan::window_of(layer);
  return tiles(rows, layer.input.height, layer.output.height) &&
         tiles(columns, layer.input.width, layer.output.width);
}

[[gnu::flatten]] void pool_pairs(const plan::Layer& layer, size_t batch, const float* input,
                                 float* output) {
  for_each_window(layer, batch, [=](const Cells& window, size_t out) {
    const std::array cells = window.corners();
    generate(output + out, batch, [&](size_t at) {
      const auto cell = [&](size_t index) { return load(input + cells[index] + at); };
      return larger(larger(cell(0), cell(1)), larger(cell(2), cell(3)));
    });
  });
}

[[gnu::flatten]] void unpool_pairs(const plan::Layer& layer, size_t batch, const float* input,
                                   const float* output, const float* delta, float* input_delta) {
  for_each_window(layer, batch, [=](const Cells& window, size_t out) {
    const std::array cells = window.corners();
    pipeline(
        batch,
        [&](size_t at) __attribute__((always_inline)) {
          prefetch(output + out + at + batch);
          unroll<3>([&](auto index) { prefetch(input + cells[index] + at + 2 * batch); });
          const F32x4 largest = load(output + out + at);
          std::array<F32x4, 4> shares;
          shares[3] = load(delta + out + at);
          unroll<3>([&](auto index) {
            const I32x4 wins = load(input + cells[index] + at) == largest;
            shares[index] = keep(wins, shares[3]);
            shares[3] = keep(~wins, shares[3]);
          });
          return shares;
        },
        [&](size_t at, const std::array<F32x4, 4>& shares, auto lanes) {
          // Backwards, so that a cell that is named twice keeps its first share.
          unroll<4>([&](auto i) { lanes.store(input_delta + cells[3 - i] + at, shares[3 - i]); });
        });
  });
}

/// Keeps no table of winners: the backward pass finds the first cell that equals the output.
class MaxpoolLayer final : public Layer {
 public:
  explicit MaxpoolLayer(const LayerSetup& setup) : Layer(setup) {}

  void forward(const Pass& /*pass*/) override {
    if (const auto [rows, columns] = plan::window_of(spec()); rows.size == 2 && columns.size == 2) {
      pool_pairs(spec(), batch(), input().data, output().data);
      return;
    }
    for_each_window(spec(), batch(), [&](const Cells& window, size_t out) {
      float* largest = output().data + out;
      const float* so_far = input().data + window.first;
      window.for_each_cell([&](size_t cell) {
        const float* values = input().data + cell;
        generate(largest, batch(),
                 [=](size_t at) { return larger(load(so_far + at), load(values + at)); });
        so_far = largest;
      });
    });
  }

  void backward(const Pass& /*pass*/) override {
    float* const result = input_delta().data;
    if (tiles_in_pairs(spec())) {
      unpool_pairs(spec(), batch(), input().data, output().data, delta().data, result);
      return;
    }
    fill(result, input().size(), 0);
    for_each_window(spec(), batch(), [&](const Cells& window, size_t out) {
      const float* largest = output().data + out;
      float* unclaimed = delta().data + out;
      window.for_each_cell([&](size_t cell) {
        const float* values = input().data + cell;
        float* share = result + cell;
        for_each_vector(batch(), [=](size_t at, auto lanes) {
          const I32x4 wins = load(values + at) == load(largest + at);
          const F32x4 rest = load(unclaimed + at);
          lanes.store(share + at, load(share + at) + keep(wins, rest));
          lanes.store(unclaimed + at, keep(~wins, rest));
        });
      });
    });
  }
};

class MeanpoolLayer final : public Layer {
 public:
  explicit MeanpoolLayer(const LayerSetup& setup) : Layer(setup) {}

  void forward(const Pass& /*pass*/) override {
    fill(output().data, output().size(), 0);
    for_each_share([&](size_t cell, size_t out, float share) {
      add_to(output().data + out, input().data + cell, batch(), share);
    });
  }

  void backward(const Pass& /*pass*/) override {
    fill(input_delta().data, input().size(), 0);
    for_each_share([&](size_t cell, size_t out, float share) {
      add_to(input_delta().data + cell, delta().data + out, batch(), share);
    });
  }

 private:
  void for_each_share(auto body) const {
    for_each_window(spec(), batch(), [&](const Cells& window, size_t out) {
      const float share = 1 / static_cast<float>(window.count);
      window.for_each_cell([&](size_t cell) { body(cell, out, share); });
    });
  }
};

class AvgpoolLayer final : public Layer {
 public:
  explicit AvgpoolLayer(const LayerSetup& setup) : Layer(setup) {}

  void forward(const Pass& /*pass*/) override {
    const size_t samples = batch();
    const size_t length = spec().input.pixels() * samples;
    const auto pixels = static_cast<float>(spec().input.pixels());
    for (size_t channel = 0; channel < spec().input.channels; ++channel) {
      const float* values = input().data + channel * length;
      generate(output().data + channel * samples, samples, [=](size_t at) {
        F32x4 total{};
        for (size_t pixel = 0; pixel < length; pixel += samples) {
          total += load(values + pixel + at);
        }
        return total / pixels;
      });
    }
  }

  void backward(const Pass& /*pass*/) override {
    const size_t pixels = spec().input.pixels();
    float* const shares = delta().data;
    generate(shares, output().size(),
             [&](size_t at) { return load(shares + at) / static_cast<float>(pixels); });
    float* to = input_delta().data;
    for (size_t channel = 0; channel < spec().input.channels; ++channel) {
      for (size_t pixel = 0; pixel < pixels; ++pixel, to += batch()) {
        copy(to, shares + channel * batch(), batch());
      }
    }
  }
};

}  // namespace

Layer& make_maxpool(const LayerSetup& setup, Arena& arena) {
  return construct<MaxpoolLayer>(setup, arena);
}

Layer& make_meanpool(const LayerSetup& setup, Arena& arena) {
  return construct<MeanpoolLayer>(setup, arena);
}

Layer& make_avgpool(const LayerSetup& setup, Arena& arena) {
  return construct<AvgpoolLayer>(setup, arena);
}

}  // namespace edgevp::nn
