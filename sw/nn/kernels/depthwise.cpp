#include "sw/nn/kernels/depthwise.h"

#include <array>

#include "sw/nn/kernels/hints.h"
#include "sw/nn/kernels/simd.h"

namespace edgevp::nn {
namespace {

using namespace simd;

constexpr size_t kSize = Depthwise::kSize;
constexpr size_t kPatchRows = 3;
constexpr size_t kPatchVectors = 2;

/// A vector for each row of the filter, whose lanes are the columns.
using Filter = std::array<F32x4, kSize>;

Filter load_filter(const float* weights) {
  return {load(weights), load(weights + kSize), load(weights + 2 * kSize)};
}

/// `Rows` x `Vectors` of the sums, and what one column of the filter covers of the image.
template <size_t Stride, size_t Rows, size_t Vectors, typename Lanes>
struct Patch {
  static constexpr size_t kImageRows = (Rows - 1) * Stride + kSize;
  using Sums = std::array<F32x4, Rows * Vectors>;
  using Cells = std::array<F32x4, kImageRows * Vectors>;

  template <typename Block, bool Prefetches = true>
  Block read(const float* from, size_t pitch) const {
    Block block;
    unroll<Block().size() / Vectors>([&](auto row) {
      from = opaque(row == 0 ? from : from + pitch);
      if constexpr (Prefetches && Vectors == kPatchVectors) {
        prefetch(from + kLineFloats);
      }
      unroll<Vectors>(
          [&](auto v) { block[row * Vectors + v] = lanes.keep(load(from + v * kLanes)); });
    });
    unroll<Block().size()>([&](auto i) { hold(block[i]); });
    return block;
  }

  template <size_t Count>
  void write(float* to, size_t pitch, const std::array<F32x4, Count>& block) const {
    unroll<Count / Vectors>([&](auto row) {
      to = opaque(row == 0 ? to : to + pitch);
      unroll<Vectors>([&](auto v) { lanes.store(to + v * kLanes, block[row * Vectors + v]); });
    });
  }

  /// Calls `body(row of the filter, index in Sums, index in Cells)`. Calls that share an operand
  /// are kept apart, since a multiply-add waits for the last one to the same register.
  template <bool SumsFastest>
  static void for_each_product(auto body) {
    constexpr size_t kSums = Rows * Vectors;
    unroll<kSize * kSums>([&](auto i) {
      constexpr size_t kTap = SumsFastest ? i / kSums : i % kSize;
      constexpr size_t kSum = SumsFastest ? i % kSums : i / kSize;
      body(kTap, kSum, (kSum / Vectors * Stride + kTap) * Vectors + kSum % Vectors);
    });
  }

  Lanes lanes;
};

/// Calls `body(patch, its offset in the image, its offset in the sums)`.
template <size_t Stride, size_t Rows>
void for_each_patch_of_band(const Depthwise& shape, size_t row, auto body) {
  const size_t image_at = row * Stride * shape.image_row;
  const size_t sums_at = row * shape.length;
  using Whole = Patch<Stride, Rows, kPatchVectors, AllLanes>;
  size_t at = 0;
  for (; at + kPatchVectors * kLanes <= shape.length; at += kPatchVectors * kLanes) {
    body(Whole{}, image_at + at, sums_at + at);
  }
  for (; at < shape.length; at += kLanes) {
    const FirstLanes lanes{shape.length - at < kLanes ? shape.length - at : kLanes};
    body(Patch<Stride, Rows, 1, FirstLanes>{lanes}, image_at + at, sums_at + at);
  }
}

void for_each_patch(const Depthwise shape, auto body) {
  unroll<Depthwise::kLargestStride>([&](auto index) {
    constexpr size_t kStride = index + 1;
    if (shape.stride != kStride) {
      return;
    }
    size_t row = 0;
    for (; row + kPatchRows <= shape.rows; row += kPatchRows) {
      for_each_patch_of_band<kStride, kPatchRows>(shape, row, body);
    }
    for (; row < shape.rows; ++row) {
      for_each_patch_of_band<kStride, 1>(shape, row, body);
    }
  });
}

}  // namespace

[[gnu::flatten]] void Depthwise::gather(const float* weights, const float* image,
                                        float* sums) const {
  const Filter filter = load_filter(weights);
  for_each_patch(*this, [&]<typename P>(P patch, size_t image_at, size_t sums_at) {
    typename P::Sums totals{};
    unroll<kSize>([&]<size_t Column>(std::integral_constant<size_t, Column>) {
      const auto cells = patch.template read<typename P::Cells, Column == kSize - 1>(
          image + image_at + columns[Column], image_row);
      P::template for_each_product<true>([&](size_t tap, size_t sum, size_t cell) {
        add_lane_product<Column>(totals[sum], cells[cell], filter[tap]);
      });
    });
    patch.write(sums + sums_at, length, totals);
  });
}

[[gnu::flatten]] void Depthwise::scatter(const float* weights, const float* sums,
                                         float* image) const {
  const Filter filter = load_filter(weights);
  for_each_patch(*this, [&]<typename P>(P patch, size_t image_at, size_t sums_at) {
    const auto deltas = patch.template read<typename P::Sums>(sums + sums_at, length);
    unroll<kSize>([&]<size_t Column>(std::integral_constant<size_t, Column>) {
      float* const to = image + image_at + columns[Column];
      auto cells = patch.template read<typename P::Cells, Column == kSize - 1>(to, image_row);
      P::template for_each_product<true>([&](size_t tap, size_t sum, size_t cell) {
        add_lane_product<Column>(cells[cell], deltas[sum], filter[tap]);
      });
      patch.write(to, image_row, cells);
    });
  });
}

[[gnu::flatten]] void Depthwise::correlate(const float* image, const float* sums,
                                           float* weights) const {
  std::array<F32x4, kSize * kSize> totals{};
  for_each_patch(*this, [&]<typename P>(P patch, size_t image_at, size_t sums_at) {
    const auto deltas = patch.template read<typename P::Sums>(sums + sums_at, length);
    unroll<kSize>([&]<size_t Column>(std::integral_constant<size_t, Column>) {
      const auto cells = patch.template read<typename P::Cells, Column == kSize - 1>(
          image + image_at + columns[Column], image_row);
      P::template for_each_product<false>([&](size_t tap, size_t sum, size_t cell) {
        add_product(totals[tap * kSize + Column], deltas[sum], cells[cell]);
      });
    });
  });
  unroll<kSize * kSize>([&](auto tap) { weights[tap] += add_lanes(totals[tap]); });
}

}  // namespace edgevp::nn
