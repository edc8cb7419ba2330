#include "sw/nn/kernels/sample_product.h"

#include <algorithm>

#include "sw/nn/kernels/simd.h"

namespace edgevp::nn {
namespace {

using namespace simd;

// A tile keeps 4 x 4 sums in registers. A block is one cache line of samples, and fits the level-1
// cache with a panel of A.
constexpr size_t kSide = 4;
constexpr size_t kBlockVectors = kLineFloats / kLanes;
constexpr size_t kPanelDepth = 16;
constexpr size_t kBlockPanels = 4;

/// A copy of four rows of A, or columns of B, in the order of their use. In the tensors their steps
/// are mostly powers of two, which crowd them into a few sets of the cache.
struct alignas(kLineFloats * sizeof(float)) Panel {
  /// One at the edge repeats its last row.
  void pack(const SampleMatrix from, size_t rows, size_t depth, size_t vectors) {
    for (size_t row = 0; row < kSide; ++row) {
      const float* cell =
          from.data + static_cast<ptrdiff_t>(std::min(row, rows - 1)) * from.row_step;
      for (size_t step = 0; step < depth; ++step, cell += from.column_step) {
        if (vectors == kBlockVectors) {
          prefetch(cell + 2 * from.column_step);
          F32x4 line[kBlockVectors];
          unroll<kBlockVectors>([&](auto v) { line[v] = load(cell + v * kLanes); });
          unroll<kBlockVectors>([&](auto v) { values[v][step][row] = line[v]; });
        } else {
          for (size_t v = 0; v < vectors; ++v) {
            values[v][step][row] = load(cell + v * kLanes);
          }
        }
      }
    }
  }

  F32x4 values[kBlockVectors][kPanelDepth][kSide];
};

SampleMatrix from(const SampleMatrix& matrix, size_t row, size_t column, size_t sample) {
  return {matrix.data + static_cast<ptrdiff_t>(row) * matrix.row_step +
              static_cast<ptrdiff_t>(column) * matrix.column_step + sample,
          matrix.row_step, matrix.column_step};
}

/// Takes the tile's extents, its factor and C from `tile`.
[[gnu::flatten]] void multiply_tile(const SampleProduct& tile, const Panel& a, const Panel& b) {
  const SampleMatrix c = tile.c;
  const float factor = tile.factor;
  for_each_vector(tile.samples, [&](size_t sample, auto lanes) {
    F32x4 sums[kSide][kSide];
    unroll<kSide * kSide>([&](auto i) { sums[i / kSide][i % kSide] = F32x4{}; });
    for (size_t step = 0; step < tile.depth; ++step) {
      F32x4 left[kSide];
      F32x4 right[kSide];
      unroll<kSide>([&](auto i) { right[i] = b.values[sample / kLanes][step][i]; });
      unroll<kSide>([&](auto i) { left[i] = a.values[sample / kLanes][step][i]; });
      unroll<kSide * kSide>([&](auto i) {
        add_product(sums[i / kSide][i % kSide], left[i / kSide], right[i % kSide]);
      });
    }
    const auto cell = [&](size_t i) { return from(c, i / kSide, i % kSide, sample).data; };
    const auto write = [&](auto is_inside) {
      unroll<kSide * kSide>([&](auto i) { sums[i / kSide][i % kSide] *= factor; });
      if (tile.accumulate) {
        unroll<kSide * kSide>(
            [&](auto i) { sums[i / kSide][i % kSide] += is_inside(i) ? load(cell(i)) : F32x4{}; });
      }
      unroll<kSide * kSide>([&](auto i) {
        if (is_inside(i)) {
          lanes.store(cell(i), sums[i / kSide][i % kSide]);
        }
      });
    };
    tile.rows == kSide&& tile.columns == kSide
        ? write([](size_t) { return true; })
        : write([&](size_t i) { return i / kSide < tile.rows && i % kSide < tile.columns; });
  });
}

void multiply_block(const SampleProduct& block) {
  const size_t vectors = (block.samples + kLanes - 1) / kLanes;
  Panel b[kBlockPanels];
  for (size_t column = 0; column < block.columns; column += kSide) {
    b[column / kSide].pack(from(block.b, 0, column, 0).transposed(), block.columns - column,
                           block.depth, vectors);
  }
  Panel a;
  SampleProduct tile = block;
  for (size_t row = 0; row < block.rows; row += kSide) {
    tile.rows = std::min(kSide, block.rows - row);
    a.pack(from(block.a, row, 0, 0), tile.rows, block.depth, vectors);
    for (size_t column = 0; column < block.columns; column += kSide) {
      tile.columns = std::min(kSide, block.columns - column);
      tile.c = from(block.c, row, column, 0);
      multiply_tile(tile, a, b[column / kSide]);
    }
  }
}

}  // namespace

void multiply_samples(const SampleProduct& product) {
  constexpr size_t kBlockColumns = kBlockPanels * kSide;
  SampleProduct block = product;
  for (size_t sample = 0; sample < product.samples; sample += kLineFloats) {
    block.samples = std::min(kLineFloats, product.samples - sample);
    for (size_t column = 0; column < product.columns; column += kBlockColumns) {
      block.columns = std::min(kBlockColumns, product.columns - column);
      block.c = from(product.c, 0, column, sample);
      for (size_t step = 0; step < product.depth; step += kPanelDepth) {
        block.depth = std::min(kPanelDepth, product.depth - step);
        block.a = from(product.a, 0, step, sample);
        block.b = from(product.b, step, column, sample);
        block.accumulate = product.accumulate || step != 0;
        multiply_block(block);
      }
    }
  }
}

}  // namespace edgevp::nn
