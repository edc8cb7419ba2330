#pragma once

#include <cstddef>
#include <cstdint>

namespace edgevp::nn {

/// The three products of `Convolution` for one channel and its own 3 x 3 filter. A matrix product
/// would load an operand for each multiply-add; here neighbouring rows of the sums share theirs.
struct Depthwise {
  static constexpr size_t kSize = 3;
  static constexpr size_t kLargestStride = 2;

  void gather(const float* weights, const float* image, float* sums) const;
  /// Adds to the image.
  void scatter(const float* weights, const float* sums, float* image) const;
  void correlate(const float* image, const float* sums, float* weights) const;

  size_t rows;              ///< Of the sums.
  size_t length;            ///< The floats in one of them.
  size_t stride;            ///< Rows of the image for each.
  size_t image_row;         ///< The floats in one of those.
  const uint32_t* columns;  ///< Where each column of the filter starts in a row of the image.
};

}  // namespace edgevp::nn
