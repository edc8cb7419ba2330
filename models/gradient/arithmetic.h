#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sw/devices/gradient/registers.h"

/// The gradient block's arithmetic: signed 16.16 fixed point that rounds down and wraps.
namespace edgevp::gradient {

using abi::gradient::Shape;

/// Converts the bits of a float32. NaN and the infinities give zero.
std::int32_t to_fixed(std::uint32_t float_bits);

/// The bits of the nearest float32.
std::uint32_t to_float(std::int32_t fixed);

struct Gradients {
  /// The bits of each float32 result, numbered as in `Shape`.
  std::vector<std::uint32_t> results;
  /// Names the first value that 16.16 could not hold, which the hardware does not notice.
  std::optional<std::string> lost_value;
};

/// The results for one packet of `shape.packet_words()` float32 words.
Gradients compute(const Shape& shape, std::span<const std::uint32_t> packet);

}  // namespace edgevp::gradient
