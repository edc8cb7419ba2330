#pragma once

#include <cstddef>
#include <cstdint>

#include "sw/nn/arena.h"
#include "sw/nn/kernels/depthwise.h"
#include "sw/plan/memory.h"

namespace edgevp::nn {

/// The three products of a direct convolution, between an image and its windows' sums. In the
/// `chwn` layout, what one tap of the filter contributes to one row of the sums, for all samples,
/// is a contiguous run of the image; a table of the taps' offsets therefore stands in for the
/// im2col matrix. With padding or a stride, the runs lie in a staged copy (`plan::StagedInput`) of
/// one group's channels at a time.
class Convolution {
 public:
  /// Takes the window and the groups from `layer`.
  Convolution(const plan::Layer& layer, plan::Shape image, plan::Shape sums, uint32_t batch,
              Arena& arena);

  void gather(const float* weights, const float* image, float* sums);
  /// The transpose of `gather`.
  void scatter(const float* weights, const float* sums, float* image);
  /// Adds to each weight the products of the image and the sums that it joins.
  void correlate(const float* image, const float* sums, float* weights);

 private:
  /// The extents of one group of filters, and its distances from the next; all in floats.
  struct Group {
    size_t filters;
    size_t taps;
    size_t weights;
    size_t image;
    size_t image_pitch;  ///< Between the windows of two rows of the sums.
    size_t sums;
    size_t sums_channel;
    size_t sums_row;
  };

  /// Takes one group's channels.
  const float* stage(const float* image);
  /// Calls `move(offset in the group's image, offset in the staged copy, count)` for each run of
  /// the image, and `pad(offset in the staged copy, count)` for each of the padding.
  void for_each_run(auto move, auto pad) const;
  bool is_depthwise() const;
  Depthwise depthwise() const;

  Arena& arena_;
  plan::Window window_;
  plan::Shape image_;  ///< Of one group.
  uint32_t rows_;
  uint32_t groups_;
  uint32_t batch_;
  plan::StagedInput staged_;
  Group group_;
  uint32_t* tap_offsets_;
};

}  // namespace edgevp::nn
