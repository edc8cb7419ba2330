#pragma once

#include <algorithm>
#include <cstdint>

#include "sw/devices/pim/bank.h"
#include "sw/devices/pim/kernels/connected.h"
#include "sw/plan/network.h"
#include "sw/plan/placement.h"

/// How connected layers are laid out in the PIM banks.
namespace edgevp::plan {

/// One layer's rows, dealt out to the banks in equal runs. The fields are those of `PimProduct`.
struct PimSplit {
  uint32_t rows;
  uint32_t banks;
  uint32_t samples;
  uint32_t stride;
  uint32_t part;

  constexpr PimSplit(const Layer& layer, uint32_t batch, uint32_t available_banks)
      : rows(round_up(pieces(layer.filters, available_banks), PIM_CONNECTED_TILE)),
        banks(pieces(layer.filters, rows)),
        samples(round_up(batch, PIM_CONNECTED_TILE)),
        stride(round_up(layer.input.size(), PIM_DMA_ALIGNMENT)),
        part(part_length()) {}

  constexpr uint32_t parts() const { return pieces(stride, part); }

  // In each bank.
  constexpr uint64_t weight_bytes() const { return uint64_t{rows} * stride; }
  constexpr uint64_t request_bytes() const {
    return sizeof(PimProduct) + uint64_t{samples} * stride;
  }
  constexpr uint64_t sum_count() const { return uint64_t{parts()} * rows * samples; }
  constexpr uint64_t exchange_bytes() const {
    return request_bytes() + sum_count() * sizeof(int32_t);
  }

 private:
  static constexpr uint32_t kShortestPart = 64;
  /// So many products of 127 by 127 fit an int32.
  static constexpr uint32_t kLongestPart = 1U << 17;

  static constexpr uint32_t pieces(uint32_t total, uint32_t size) { return (total - 1) / size + 1; }
  static constexpr uint32_t round_up(uint32_t value, uint32_t unit) {
    return pieces(value, unit) * unit;
  }

  /// Rows are cut up when there are too few tiles to keep the tasklets busy.
  constexpr uint32_t part_length() const {
    const uint64_t tiles = uint64_t{rows / PIM_CONNECTED_TILE} * (samples / PIM_CONNECTED_TILE);
    const auto wanted =
        static_cast<uint32_t>(std::max<uint64_t>(PIM_CONNECTED_TASKLETS / tiles, 1));
    return std::clamp(round_up(pieces(stride, wanted), PIM_DMA_ALIGNMENT), kShortestPart,
                      kLongestPart);
  }
};

/// All layers share the banks. MRAM holds one request with its sums, then each layer's weights.
/// Returns where those of layer `index` start; for the layer count, where the last end.
constexpr uint64_t pim_weights_offset(const Network& network, const Placement& placement,
                                      uint32_t banks, uint32_t index) {
  uint64_t exchange = 0;
  uint64_t weights = 0;
  for (uint32_t each = 0; each < network.layer_count; ++each) {
    if (placement[each] == Device::pim) {
      const PimSplit split(network.layers[each], network.lanes(network.layers[each]), banks);
      exchange = std::max(exchange, split.exchange_bytes());
      weights += each < index ? split.weight_bytes() : 0;
    }
  }
  return exchange + weights;
}

}  // namespace edgevp::plan
