// A bank's two data memories. Callers check addresses with holds().
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sw/devices/pim/bank.h"

namespace edgevp::pim {

/// The scratchpad that holds variables, stacks and heap.
class Wram {
 public:
  static bool holds(uint64_t address, uint64_t bytes) {
    return address >= PIM_WRAM_BASE && bytes <= PIM_WRAM_BYTES &&
           address - PIM_WRAM_BASE <= PIM_WRAM_BYTES - bytes;
  }

  uint8_t* data() { return bytes_.data(); }
  std::span<uint8_t> at(uint32_t address, size_t bytes) {
    return std::span(bytes_).subspan(address - PIM_WRAM_BASE, bytes);
  }
  std::span<const uint8_t> at(uint32_t address, size_t bytes) const {
    return std::span(bytes_).subspan(address - PIM_WRAM_BASE, bytes);
  }
  void clear() { bytes_.fill(0); }

  /// The C string at `address`, cut short where WRAM ends.
  std::string string_at(uint32_t address) const;

 private:
  std::array<uint8_t, PIM_WRAM_BYTES> bytes_{};
};

/// The bank's DRAM. It reads as zero, and costs the host nothing, until it is written.
class Mram {
 public:
  static bool holds(uint64_t address, uint64_t bytes) {
    return bytes <= PIM_MRAM_BYTES && address <= PIM_MRAM_BYTES - bytes;
  }

  void read(uint32_t address, std::span<uint8_t> to) const;
  void write(uint32_t address, std::span<const uint8_t> from);

 private:
  static constexpr uint32_t kPageBytes = 16 << 10;
  using Page = std::array<uint8_t, kPageBytes>;

  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace edgevp::pim
