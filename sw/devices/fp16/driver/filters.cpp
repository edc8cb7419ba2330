#include "sw/devices/fp16/driver/filters.h"

#include <algorithm>
#include <cmath>

namespace edgevp::drivers::fp16 {

abi::fp16::Scale pack_filters(std::span<const float> weights, std::uint32_t channels,
                              std::uint32_t taps, std::int8_t* packed) {
  float largest = 0;
  for (const float weight : weights) {
    largest = std::max(largest, std::fabs(weight));
  }
  const abi::fp16::Scale scale = abi::fp16::scale_of(largest);

  const std::uint32_t length = channels * taps;
  const std::uint32_t filters = weights.size() / length;
  std::fill_n(packed, abi::fp16::filter_bytes(filters, length), 0);
  const float* weight = weights.data();
  for (std::uint32_t filter = 0; filter < filters; ++filter) {
    std::int8_t* slot = packed + abi::fp16::filter_offset(filter, length);
    for (std::uint32_t channel = 0; channel < channels; ++channel) {
      for (std::uint32_t tap = 0; tap < taps; ++tap) {
        slot[abi::fp16::tap_offset(tap * channels + channel)] = quantize(*weight++, scale);
      }
    }
  }
  return scale;
}

}  // namespace edgevp::drivers::fp16
