// What each opcode does, step by step. The descriptor has passed check().
#pragma once

#include <algorithm>

#include "models/fp16/datapath.h"
#include "sw/devices/fp16/registers.h"

namespace edgevp::fp16 {

void multiply(const abi::fp16::Descriptor& descriptor, Datapath& datapath);
void convert(const abi::fp16::Descriptor& descriptor, Datapath& datapath);
void im2sequence(const abi::fp16::Descriptor& descriptor, Datapath& datapath);

/// Cuts `whole` into ranges of `size`, the last of which may be shorter.
inline std::vector<Range> cut(uint32_t whole, uint32_t size) {
  std::vector<Range> ranges;
  for (uint32_t first = 0; first < whole; first += size) {
    ranges.push_back({first, std::min(size, whole - first)});
  }
  return ranges;
}

}  // namespace edgevp::fp16
