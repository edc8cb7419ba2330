#include <algorithm>
#include <array>
#include <utility>

#include "sw/nn/kernels/copy.h"
#include "sw/nn/kernels/parallel.h"
#include "sw/nn/kernels/product.h"
#include "sw/nn/kernels/simd.h"

namespace edgevp::nn {
namespace {

using namespace simd;

// A tile keeps a vector of partial sums for each of its elements of C.
constexpr size_t kDotRows = 6;
constexpr size_t kDotColumns = kLanes;
// This many floats of each of a tile's rows of A stay in the level-1 cache while B streams past.
constexpr size_t kDotSpan = 512;

template <size_t Height, size_t Width>
[[gnu::flatten]] void accumulate_tile(const DotProducts& products) {
  const float* a[Height];
  const float* b[Width];
  unroll<Height>([&](auto row) { a[row] = products.a.row(row); });
  unroll<Width>([&](auto column) { b[column] = products.b.row(column); });
  F32x4 sums[Height][kDotColumns];
  unroll<Height * kDotColumns>([&](auto i) { sums[i / kDotColumns][i % kDotColumns] = F32x4{}; });
  const auto add = [&](size_t at, auto lanes) {
    F32x4 left[Height];
    F32x4 right[Width];
    unroll<Width>([&](auto column) { right[column] = lanes.keep(load(b[column] + at)); });
    unroll<Height>([&](auto row) { left[row] = lanes.keep(load(a[row] + at)); });
    unroll<Height>([&](auto row) {
      unroll<Width>([&](auto c) { add_product(sums[row][c], left[row], right[c]); });
    });
  };
  for (size_t piece = 0; piece < products.pieces; ++piece) {
    for_each_vector(products.length, add);
    unroll<Height>([&](auto row) { a[row] += products.a_pitch; });
    unroll<Width>([&](auto column) { b[column] += products.b_pitch; });
  }
  unroll<Height>([&](auto row) {
    const F32x4* sum = sums[row];
    float* to = products.c.row(row);
    const F32x4 dots = add_pairs(add_pairs(sum[0], sum[1]), add_pairs(sum[2], sum[3]));
    FirstLanes{Width}.store(to, load(to) + dots);
  });
}

/// The tallest tile is narrower, since its sums and operands would not fit the registers.
constexpr size_t widest_dot_tile(size_t height) {
  return kDotColumns - (height == kDotRows ? 1 : 0);
}

constexpr auto kDotTiles = []<size_t... Index>(std::index_sequence<Index...>) {
  return std::array{&accumulate_tile<Index / kDotColumns + 1, Index % kDotColumns + 1>...};
}
(std::make_index_sequence<kDotRows * kDotColumns - 1>{});

// With so many rows of both A and B, it pays to transpose A.
constexpr size_t kFewestRowsToTranspose = 32;
constexpr size_t kBandRows = 16;
constexpr size_t kBandColumns = 192;
constexpr size_t kBandSpan = 256;

/// Computes up to `kBandRows` x `kBandColumns` of C as the transpose of B A^T. That is a `Product`,
/// whose tiles load half as much for each multiply-add.
void accumulate_band(const DotProducts& band) {
  alignas(kLineFloats * sizeof(float)) float turned[kBandSpan * kBandRows + kLanes];
  alignas(kLineFloats * sizeof(float)) float sums[kBandColumns * kBandRows + kLanes];
  fill(sums, band.columns * band.rows, 0);
  for (size_t piece = 0; piece < band.pieces; ++piece) {
    for_each_tile((band.length + kLanes - 1) / kLanes, kBandSpan / kLanes,
                  [&](size_t first, size_t vectors) {
                    const size_t at = first * kLanes;
                    const size_t span = std::min(vectors * kLanes, band.length - at);
                    transpose(turned, band.a.data + piece * band.a_pitch + at, band.rows, span,
                              band.a.stride);
                    multiply({.rows = band.columns,
                              .columns = band.rows,
                              .depth = span,
                              .a = band.b.from(0, piece * band.b_pitch + at),
                              .b = {turned, band.rows},
                              .c = {sums, band.rows},
                              .accumulate = true});
                  });
  }
  transpose(turned, sums, band.columns, band.rows);
  for (size_t row = 0; row < band.rows; ++row) {
    add_to(band.c.row(row), turned + row * band.columns, band.columns);
  }
}

[[gnu::noinline]] void accumulate_bands(const DotProducts& products) {
  DotProducts band = products;
  for (size_t row = 0; row < products.rows; row += kBandRows) {
    band.rows = std::min(kBandRows, products.rows - row);
    band.a = products.a.from(row, 0);
    for_each_tile(products.columns, kBandColumns, [&](size_t column, size_t width) {
      band.columns = width;
      band.b = products.b.from(column, 0);
      band.c = products.c.from(row, column);
      accumulate_band(band);
    });
  }
}

[[gnu::noinline]] void accumulate_tiles(const DotProducts& products) {
  const size_t pieces_at_once = std::max<size_t>(1, kDotSpan / products.length);
  const size_t vectors = (products.length + kLanes - 1) / kLanes;
  DotProducts part = products;
  const auto accumulate_span = [&](size_t a_at, size_t b_at) {
    for_each_tile(products.rows, kDotRows, [&](size_t row, size_t height) {
      part.a = products.a.from(row, a_at);
      for_each_tile(products.columns, widest_dot_tile(height), [&](size_t column, size_t width) {
        part.b = products.b.from(column, b_at);
        part.c = products.c.from(row, column);
        kDotTiles[(height - 1) * kDotColumns + width - 1](part);
      });
    });
  };
  for (size_t piece = 0; piece < products.pieces; piece += pieces_at_once) {
    part.pieces = std::min(pieces_at_once, products.pieces - piece);
    for_each_tile(vectors, kDotSpan / kLanes, [&](size_t first, size_t count) {
      const size_t at = first * kLanes;
      part.length = std::min(count * kLanes, products.length - at);
      accumulate_span(piece * products.a_pitch + at, piece * products.b_pitch + at);
    });
  }
}

}  // namespace

void accumulate(const DotProducts& products) {
  // The two add in different orders, so the whole product chooses.
  const bool in_bands = std::min(products.rows, products.columns) >= kFewestRowsToTranspose;
  const size_t cycles = products.rows * products.length * products.pieces / kLanes;
  parallel(products.columns, cycles, 1, [&](size_t first, size_t end) {
    DotProducts part = products;
    part.columns = end - first;
    part.b = products.b.from(first, 0);
    part.c = products.c.from(0, first);
    in_bands ? accumulate_bands(part) : accumulate_tiles(part);
  });
}

}  // namespace edgevp::nn
