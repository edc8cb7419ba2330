// Registers of the TZC-400 address space controller (Arm DDI 0504), with one filter.
#pragma once

#include <cstdint>

namespace edgevp::abi::tzc {

inline constexpr unsigned kRegions = 9;
inline constexpr unsigned kAddressBits = 40;
inline constexpr std::uint64_t kGranule = 4096;

inline constexpr std::uint32_t kBuildConfig = 0x000;
inline constexpr std::uint32_t kAction = 0x004;
inline constexpr std::uint32_t kGateKeeper = 0x008;
inline constexpr std::uint32_t kSpeculationControl = 0x00c;
inline constexpr std::uint32_t kInterruptStatus = 0x010;
inline constexpr std::uint32_t kInterruptClear = 0x014;
inline constexpr std::uint32_t kFailAddress = 0x020;  ///< 64 bits
inline constexpr std::uint32_t kFailControl = 0x028;
inline constexpr std::uint32_t kFailId = 0x02c;
inline constexpr std::uint32_t kIdentification = 0xfd0;  ///< twelve words

// Each region's registers, from region(n).
constexpr std::uint32_t region(unsigned index) {
  return 0x100 + 0x20 * index;
}
inline constexpr std::uint32_t kRegionBase = 0x00;  ///< 64 bits
inline constexpr std::uint32_t kRegionTop = 0x08;   ///< 64 bits; the last address inside
inline constexpr std::uint32_t kRegionAttributes = 0x10;
inline constexpr std::uint32_t kRegionIdAccess = 0x14;

inline constexpr std::uint32_t kBuildRegionsMask = 0x1f;  ///< their number less one

inline constexpr std::uint32_t kActionError = 1U << 0;
inline constexpr std::uint32_t kActionInterrupt = 1U << 1;

inline constexpr std::uint32_t kGateRequestOpen = 1U << 0;
inline constexpr std::uint32_t kGateIsOpen = 1U << 16;

inline constexpr std::uint32_t kStatusFailed = 1U << 0;
inline constexpr std::uint32_t kStatusOverrun = 1U << 8;  ///< a second failure, not recorded
inline constexpr std::uint32_t kStatusOverlap = 1U << 16;

inline constexpr std::uint32_t kFailPrivileged = 1U << 20;
inline constexpr std::uint32_t kFailNonSecure = 1U << 21;
inline constexpr std::uint32_t kFailWrite = 1U << 24;

inline constexpr std::uint32_t kRegionEnabled = 1U << 0;
inline constexpr std::uint32_t kSecureRead = 1U << 30;
inline constexpr std::uint32_t kSecureWrite = 1U << 31;

// REGION_ID_ACCESS has these two bits for each non-secure access ID.
constexpr std::uint32_t non_secure_read(unsigned id) {
  return 1U << id;
}
constexpr std::uint32_t non_secure_write(unsigned id) {
  return 1U << (16 + id);
}
inline constexpr std::uint32_t kEveryInitiator = ~0U;

}  // namespace edgevp::abi::tzc
