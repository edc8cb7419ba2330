#include "sw/nn/kernels/convolution.h"

#include "sw/nn/kernels/copy.h"
#include "sw/nn/kernels/parallel.h"
#include "sw/nn/kernels/product.h"
#include "sw/nn/kernels/simd.h"

namespace edgevp::nn {
namespace {

/// `copy` without the call, since a stride makes a run of each cell.
[[gnu::always_inline]] inline void copy_run(float* to, const float* from, size_t count) {
  simd::generate(to, count, [from](size_t at) { return simd::load(from + at); });
}

}  // namespace

Convolution::Convolution(const plan::Layer& layer, plan::Shape image, plan::Shape sums,
                         uint32_t batch, Arena& arena)
    : arena_(arena),
      window_(plan::window_of(layer)),
      image_{image.channels / layer.groups, image.height, image.width},
      rows_(sums.height),
      groups_(layer.groups),
      batch_(batch),
      staged_(image_, window_, batch) {
  const uint32_t channels = image_.channels;
  const size_t filters = sums.channels / groups_;
  const size_t taps = size_t{channels} * window_.taps();
  const size_t sums_channel = size_t{sums.pixels()} * batch;
  group_ = {.filters = filters,
            .taps = taps,
            .weights = filters * taps,
            .image = size_t{image_.size()} * batch,
            .image_pitch = staged_.offset(0, window_.rows.stride, 0),
            .sums = filters * sums_channel,
            .sums_channel = sums_channel,
            .sums_row = size_t{sums.width} * batch};
  if (window_.taps() == 1 && window_.rows.stride == 1 && !staged_.needed()) {
    rows_ = 1;  // Each row follows the last, in the image as in the sums.
    group_.sums_row = sums_channel;
  }
  uint32_t* tap = tap_offsets_ = arena.allocate<uint32_t>(taps);
  for (uint32_t channel = 0; channel < channels; ++channel) {
    for (uint32_t row = 0; row < window_.rows.size; ++row) {
      for (uint32_t column = 0; column < window_.columns.size; ++column) {
        *tap++ =
            staged_.offset(channel, row * window_.rows.dilation, column * window_.columns.dilation);
      }
    }
  }
}

void Convolution::for_each_run(auto move, auto pad) const {
  const plan::Slide& columns = window_.columns;
  const size_t staged_row = staged_.offset(0, 1, 0);
  const size_t phase = staged_row / columns.stride;
  const size_t row_floats = size_t{image_.width} * batch_;
  const uint32_t padded_width = image_.width + columns.padding();
  const uint32_t padded_height = image_.height + window_.rows.padding();
  parallel(image_.channels, image_.height * row_floats, 1, [=, this](size_t first, size_t end) {
    size_t at = first * image_.height * row_floats;
    size_t start = first * padded_height * staged_row;
    for (size_t channel = first; channel < end; ++channel) {
      for (uint32_t row = 0; row < padded_height; ++row, start += staged_row) {
        if (row - window_.rows.before >= image_.height) {
          pad(start, staged_row);
        } else if (columns.stride == 1) {
          const size_t before = size_t{columns.before} * batch_;
          pad(start, before);
          move(at, start + before, row_floats);
          pad(start + before + row_floats, staged_row - before - row_floats);
          at += row_floats;
        } else {
          size_t cell = start;
          for (uint32_t column = 0; column < padded_width; ++column) {
            if (column - columns.before >= image_.width) {
              pad(cell, batch_);
            } else {
              move(at, cell, batch_);
              at += batch_;
            }
            cell += phase;
            cell -= cell >= start + staged_row ? staged_row - batch_ : 0;
          }
        }
      }
    }
  });
}

[[gnu::flatten]] const float* Convolution::stage(const float* image) {
  if (!staged_.needed()) {
    return image;
  }
  float* staged = arena_.scratch(staged_.size());
  for_each_run([=](size_t at, size_t staged_at,
                   size_t count) { copy_run(staged + staged_at, image + at, count); },
               [=](size_t staged_at, size_t count) { fill(staged + staged_at, count, 0); });
  return staged;
}

bool Convolution::is_depthwise() const {
  return image_.channels == 1 && group_.filters == 1 && window_.rows.size == Depthwise::kSize &&
         window_.columns.size == Depthwise::kSize && window_.rows.dilation == 1 &&
         window_.rows.stride <= Depthwise::kLargestStride;
}

Depthwise Convolution::depthwise() const {
  return {.rows = rows_,
          .length = group_.sums_row,
          .stride = window_.rows.stride,
          .image_row = staged_.offset(0, 1, 0),
          .columns = tap_offsets_};
}

void Convolution::gather(const float* weights, const float* image, float* sums) {
  for (size_t group = 0; group < groups_;
       ++group, weights += group_.weights, image += group_.image, sums += group_.sums) {
    const float* staged = stage(image);
    if (is_depthwise()) {
      depthwise().gather(weights, staged, sums);
      continue;
    }
    for (size_t row = 0; row < rows_; ++row) {
      multiply({.rows = group_.filters,
                .columns = group_.sums_row,
                .depth = group_.taps,
                .a = {weights, group_.taps},
                .b = {staged + row * group_.image_pitch, 0, tap_offsets_},
                .c = {sums + row * group_.sums_row, group_.sums_channel}});
    }
  }
}

void Convolution::correlate(const float* image, const float* sums, float* weights) {
  for (size_t group = 0; group < groups_;
       ++group, weights += group_.weights, image += group_.image, sums += group_.sums) {
    const float* staged = stage(image);
    if (is_depthwise()) {
      depthwise().correlate(staged, sums, weights);
      continue;
    }
    accumulate({.rows = group_.filters,
                .columns = group_.taps,
                .length = group_.sums_row,
                .pieces = rows_,
                .a = {sums, group_.sums_channel},
                .b = {staged, 0, tap_offsets_},
                .c = {weights, group_.taps},
                .a_pitch = group_.sums_row,
                .b_pitch = group_.image_pitch});
  }
}

[[gnu::flatten]] void Convolution::scatter(const float* weights, const float* sums, float* image) {
  const bool meets_each_cell_once =
      window_.taps() == 1 && group_.sums_channel * image_.channels == staged_.size();
  for (size_t group = 0; group < groups_;
       ++group, weights += group_.weights, image += group_.image, sums += group_.sums) {
    float* staged = staged_.needed() ? arena_.scratch(staged_.size()) : image;
    if (!meets_each_cell_once) {
      fill(staged, staged_.size(), 0);
    }
    if (is_depthwise()) {
      depthwise().scatter(weights, sums, staged);
    } else {
      for (size_t row = 0; row < rows_; ++row) {
        multiply({.rows = group_.taps,
                  .columns = group_.sums_row,
                  .depth = group_.filters,
                  .a = {weights, group_.taps},
                  .b = {sums + row * group_.sums_row, group_.sums_channel},
                  .c = {staged + row * group_.image_pitch, 0, tap_offsets_},
                  .a_transposed = true,
                  .accumulate = !meets_each_cell_once,
                  .overlapping_rows = window_.taps()});
      }
    }
    if (staged_.needed()) {
      for_each_run([=](size_t at, size_t staged_at,
                       size_t count) { copy_run(image + at, staged + staged_at, count); },
                   [](size_t, size_t) {});
    }
  }
}

}  // namespace edgevp::nn
