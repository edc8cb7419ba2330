#include "sw/nn/kernels/convolution.h"

#include "sw/nn/kernels/copy.h"
#include "sw/nn/kernels/product.h"

namespace edgevp::nn {

Convolution::Convolution(const plan::Layer& layer, plan::Shape image, plan::Shape sums,
                         uint32_t batch, Arena& arena)
    : arena_(arena),
      window_(plan::window_of(layer)),
      image_(image),
      rows_(sums.height),
      groups_(layer.groups),
      batch_(batch),
      staged_(image, window_, batch) {
  const uint32_t channels = image.channels / groups_;
  const size_t filters = sums.channels / groups_;
  const size_t taps = size_t{channels} * window_.taps();
  const size_t sums_channel = size_t{sums.pixels()} * batch;
  group_ = {.filters = filters,
            .taps = taps,
            .weights = filters * taps,
            .image = staged_.offset(channels, 0, 0),
            .image_pitch = staged_.offset(0, window_.rows.stride, 0),
            .sums = filters * sums_channel,
            .sums_channel = sums_channel,
            .sums_row = size_t{sums.width} * batch};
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

template <typename Move>
void Convolution::for_each_run(Move move) const {
  const uint32_t columns = window_.columns.stride == 1 ? image_.width : 1;
  const size_t count = size_t{columns} * batch_;
  size_t at = 0;
  for (uint32_t channel = 0; channel < image_.channels; ++channel) {
    for (uint32_t row = 0; row < image_.height; ++row) {
      for (uint32_t column = 0; column < image_.width; column += columns, at += count) {
        move(at,
             staged_.offset(channel, row + window_.rows.before, column + window_.columns.before),
             count);
      }
    }
  }
}

const float* Convolution::stage(const float* image) {
  if (!staged_.needed()) {
    return image;
  }
  float* staged = arena_.scratch(staged_.size());
  if (window_.rows.padding() + window_.columns.padding() != 0) {
    fill(staged, staged_.size(), 0);
  }
  for_each_run([&](size_t at, size_t staged_at, size_t count) {
    copy(staged + staged_at, image + at, count);
  });
  return staged;
}

void Convolution::gather(const float* weights, const float* image, float* sums) {
  const float* staged = stage(image);
  for (size_t group = 0; group < groups_; ++group) {
    for (size_t row = 0; row < rows_; ++row) {
      multiply({.rows = group_.filters,
                .columns = group_.sums_row,
                .depth = group_.taps,
                .a = {weights + group * group_.weights, group_.taps},
                .b = {staged + group * group_.image + row * group_.image_pitch, 0, tap_offsets_},
                .c = {sums + group * group_.sums + row * group_.sums_row, group_.sums_channel}});
    }
  }
}

void Convolution::correlate(const float* image, const float* sums, float* weights) {
  const float* staged = stage(image);
  for (size_t group = 0; group < groups_; ++group) {
    accumulate({.rows = group_.filters,
                .columns = group_.taps,
                .length = group_.sums_row,
                .pieces = rows_,
                .a = {sums + group * group_.sums, group_.sums_channel},
                .b = {staged + group * group_.image, 0, tap_offsets_},
                .c = {weights + group * group_.weights, group_.taps},
                .a_pitch = group_.sums_row,
                .b_pitch = group_.image_pitch});
  }
}

void Convolution::scatter(const float* weights, const float* sums, float* image) {
  float* staged = staged_.needed() ? arena_.scratch(staged_.size()) : image;
  fill(staged, staged_.size(), 0);
  for (size_t group = 0; group < groups_; ++group) {
    for (size_t row = 0; row < rows_; ++row) {
      multiply({.rows = group_.taps,
                .columns = group_.sums_row,
                .depth = group_.filters,
                .a = {weights + group * group_.weights, group_.taps},
                .b = {sums + group * group_.sums + row * group_.sums_row, group_.sums_channel},
                .c = {staged + group * group_.image + row * group_.image_pitch, 0, tap_offsets_},
                .a_transposed = true,
                .accumulate = true});
    }
  }
  if (staged_.needed()) {
    for_each_run([&](size_t at, size_t staged_at, size_t count) {
      copy(image + at, staged + staged_at, count);
    });
  }
}

}  // namespace edgevp::nn
