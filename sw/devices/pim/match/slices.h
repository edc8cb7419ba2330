// The series as the query's kernel takes it: a slice of integers for each bank
// (sw/devices/pim/kernels/match.h).
#pragma once

#include <cstdint>
#include <span>

#include "sw/devices/pim/kernels/match.h"

namespace edgevp::match {

class Slices {
 public:
  enum class Format : uint8_t {
    /// For our kernel. Each slice is stretched over the whole range of a sample.
    fixed_point,
    /// For PrIM's. Small integers stay as they are, and other slices are scaled so that a dot
    /// product fits 32 bits. Statistics are truncated, and no deviation is zero.
    whole_numbers,
  };

  /// Bank i gets the windows from i * `size` on; `size` is even.
  Slices(std::span<const double> series, std::span<const double> query, size_t size, Format format);

  size_t size() const { return size_; }
  uint32_t count() const { return arguments_.size(); }
  /// Words in each bank's MRAM.
  static size_t words(size_t size, size_t window) { return window + 3 * (size + window); }

  std::span<const SearchArguments> arguments() const { return arguments_; }
  /// Each bank's words in turn.
  std::span<const int32_t> images() const { return images_; }
  /// As the kernel sees it.
  int32_t deviation(size_t window) const {
    return image(window / size_).last(size_ + query_.size())[window % size_];
  }

 private:
  std::span<int32_t> image(size_t bank) const {
    const size_t count = words(size_, query_.size());
    return images_.subspan(bank * count, count);
  }
  void quantize(std::span<const double> from, std::span<int32_t> to) const;
  void describe(std::span<const int32_t> samples, int32_t* means, int32_t* deviations) const;
  void fill(uint32_t bank, std::span<const double> samples, SearchArguments arguments);

  size_t size_;
  Format format_;
  std::span<int32_t> query_;
  std::span<SearchArguments> arguments_;
  std::span<int32_t> images_;
};

}  // namespace edgevp::match
