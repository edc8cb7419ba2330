/// The board's addresses and interrupt numbers. Where QEMU's `virt` machine has the device, both
/// are the same, so firmware that uses only the core runs on either.
#pragma once

#include <cstdint>

namespace edgevp::abi {

/// A window of physical addresses.
struct Region {
  std::uint64_t base;
  std::uint64_t size;

  constexpr std::uint64_t end() const { return base + size; }
  constexpr bool contains(std::uint64_t address, std::uint64_t bytes = 1) const {
    return address >= base && bytes <= size && address - base <= size - bytes;
  }
};

inline constexpr std::uint64_t kKiB = 1024;
inline constexpr std::uint64_t kMiB = 1024 * kKiB;
inline constexpr std::uint64_t kGiB = 1024 * kMiB;

inline constexpr unsigned kMaxCores = 4;

namespace map {

inline constexpr Region kBootFlash{0x0000'0000, 64 * kMiB};
inline constexpr Region kDataFlash{0x0400'0000, 64 * kMiB};
inline constexpr Region kGicDistributor{0x0800'0000, 64 * kKiB};
inline constexpr Region kGicCpuInterface{0x0801'0000, 64 * kKiB};
inline constexpr Region kUart{0x0900'0000, 4 * kKiB};
inline constexpr Region kSecureUart{0x0904'0000, 4 * kKiB};
inline constexpr Region kSecureGpio{0x090B'0000, 4 * kKiB};
inline constexpr Region kMonitor{0x0C00'0000, 4 * kKiB};
inline constexpr Region kTzc{0x0C01'0000, 4 * kKiB};
inline constexpr Region kCrypto{0x0C02'0000, 4 * kKiB};
inline constexpr Region kDma{0x0C10'0000, 64 * kKiB};
inline constexpr Region kGradient{0x0C11'0000, 64 * kKiB};
inline constexpr Region kFp16{0x0C20'0000, 4 * kKiB};
inline constexpr Region kPim{0x0C30'0000, 64 * kKiB};
inline constexpr Region kUserDevices{0x0D00'0000, 16 * kMiB};

// The memories' sizes are parameters; these windows are their upper limits.
inline constexpr Region kSecureRam{0x0E00'0000, 32 * kMiB};
inline constexpr Region kDram{0x4000'0000, 16 * kGiB};

}  // namespace map

/// GIC interrupt IDs. All are level-triggered.
namespace irq {

inline constexpr unsigned kVirtualTimer = 27;
inline constexpr unsigned kSecureTimer = 29;
inline constexpr unsigned kPhysicalTimer = 30;
inline constexpr unsigned kUart = 33;
inline constexpr unsigned kSecureUart = 40;
inline constexpr unsigned kTzc = 144;
inline constexpr unsigned kCrypto = 145;
inline constexpr unsigned kDmaMm2s = 146;
inline constexpr unsigned kDmaS2mm = 147;
inline constexpr unsigned kFp16 = 148;
inline constexpr unsigned kPim = 149;
inline constexpr unsigned kFirstUser = 160;
inline constexpr unsigned kLastUser = 175;
inline constexpr unsigned kCount = 192;

}  // namespace irq

/// What the pins of the secure GPIO do when they rise.
namespace pin {

inline constexpr unsigned kPowerOff = 0;
inline constexpr unsigned kReset = 1;

}  // namespace pin

}  // namespace edgevp::abi
