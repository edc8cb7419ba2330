// How the engine cuts a product into steps that fit its buffer. Tiling changes time, never values.
#pragma once

#include <cstdint>

#include "models/fp16/config.h"
#include "sw/devices/fp16/registers.h"

namespace edgevp::fp16 {

/// A step multiplies an m by k tile with a k by n tile.
struct StepShape {
  uint32_t m;
  uint32_t n;
  uint32_t k;
};

/// The array holds a patch of sums while k operands stream past. A patch takes a cycle per row to
/// leave, which overlaps the next patch; the array fills and empties once a step.
uint64_t array_cycles(const Config& config, StepShape step);

/// The least buffer with which this array can work.
uint64_t smallest_buffer(const Config& config);

/// The shape that fits the buffer and is estimated to finish the product soonest.
StepShape choose_step_shape(const Config& config, const abi::fp16::Descriptor& product);

}  // namespace edgevp::fp16
