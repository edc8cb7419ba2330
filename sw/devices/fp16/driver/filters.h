// int8 weights in Paddle-Lite's format. This touches no device, so it also builds on the host.
#pragma once

#include <cstdint>
#include <span>

#include "sw/devices/fp16/registers.h"

namespace edgevp::drivers::fp16 {

/// Quantises `weights`, which are [filter][channel][tap], with one scale, and lays them out as
/// Layout::filters, each filter as [tap][channel]. `packed` holds abi::fp16::filter_bytes().
abi::fp16::Scale pack_filters(std::span<const float> weights, std::uint32_t channels,
                              std::uint32_t taps, std::int8_t* packed);

}  // namespace edgevp::drivers::fp16
