// Registers of the PL061 GPIO controller (Arm DDI 0190).
#pragma once

#include <cstdint>

namespace edgevp::abi::pl061 {

inline constexpr unsigned kPins = 8;

/// The data register that reads and writes just the pins of `mask`.
constexpr std::uint32_t data_of(std::uint32_t mask) {
  return mask << 2;
}

inline constexpr std::uint32_t kDirection = 0x400;       ///< a set bit makes an output
inline constexpr std::uint32_t kInterruptSense = 0x404;  ///< the first of the interrupts' registers
inline constexpr std::uint32_t kIdentification = 0xfe0;  ///< eight words

}  // namespace edgevp::abi::pl061
