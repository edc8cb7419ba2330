// Registers of the GICv2 interrupt controller (Arm IHI 0048B).
#pragma once

#include <cstdint>

namespace edgevp::abi::gic {

inline constexpr unsigned kFirstPrivate = 16;  ///< IDs below are software-generated
inline constexpr unsigned kFirstShared = 32;
inline constexpr unsigned kInterrupts = 192;
inline constexpr unsigned kOtherGroup = 1022;  ///< a secure acknowledge found group 1 pending
inline constexpr unsigned kSpurious = 1023;
inline constexpr std::uint32_t kIdMask = 0x3ff;
inline constexpr unsigned kSenderShift =
    10;  ///< beside the ID: the core that raised it in software
inline constexpr std::uint32_t kFirstNormalPriority = 0x80;  ///< more urgent ones are secure
inline constexpr std::uint32_t kLowestPriority = 0xff;

// Distributor. Arrays have a bit for each interrupt, unless noted.
inline constexpr std::uint32_t kDistributorControl = 0x000;
inline constexpr std::uint32_t kType = 0x004;
inline constexpr std::uint32_t kDistributorId = 0x008;
inline constexpr std::uint32_t kGroup = 0x080;
inline constexpr std::uint32_t kSetEnable = 0x100;
inline constexpr std::uint32_t kClearEnable = 0x180;
inline constexpr std::uint32_t kSetPending = 0x200;
inline constexpr std::uint32_t kClearPending = 0x280;
inline constexpr std::uint32_t kSetActive = 0x300;
inline constexpr std::uint32_t kClearActive = 0x380;
inline constexpr std::uint32_t kPriority = 0x400;       ///< a byte each
inline constexpr std::uint32_t kTargets = 0x800;        ///< a byte each, with a bit for each core
inline constexpr std::uint32_t kConfiguration = 0xc00;  ///< two bits each; the upper means edge
inline constexpr std::uint32_t kSoftwareInterrupt = 0xf00;
inline constexpr std::uint32_t kClearSoftwarePending = 0xf10;  ///< a byte each
inline constexpr std::uint32_t kSetSoftwarePending = 0xf20;    ///< a byte each
inline constexpr std::uint32_t kIdentification = 0xfd0;        ///< twelve words

inline constexpr std::uint32_t kTypeLinesMask = 0x1f;
inline constexpr unsigned kTypeCoresShift = 5;  ///< three bits: the cores, less one
inline constexpr std::uint32_t kTypeSecurityExtensions = 1U << 10;
inline constexpr std::uint32_t kSoftwareGroup1 = 1U << 15;
inline constexpr std::uint32_t kSoftwareTargetCore0 = 1U << 16;
inline constexpr std::uint32_t kSoftwareFilterMask = 3U << 24;
inline constexpr std::uint32_t kSoftwareToOthers = 1U << 24;
inline constexpr std::uint32_t kSoftwareToSelf = 2U << 24;

// CPU interface. An aliased register gives secure code the normal world's view.
inline constexpr std::uint32_t kCpuControl = 0x00;
inline constexpr std::uint32_t kPriorityMask = 0x04;
inline constexpr std::uint32_t kBinaryPoint = 0x08;
inline constexpr std::uint32_t kAcknowledge = 0x0c;
inline constexpr std::uint32_t kEndOfInterrupt = 0x10;
inline constexpr std::uint32_t kRunningPriority = 0x14;
inline constexpr std::uint32_t kHighestPending = 0x18;
inline constexpr std::uint32_t kAliasedBinaryPoint = 0x1c;
inline constexpr std::uint32_t kAliasedAcknowledge = 0x20;
inline constexpr std::uint32_t kAliasedEndOfInterrupt = 0x24;
inline constexpr std::uint32_t kAliasedHighestPending = 0x28;
inline constexpr std::uint32_t kCpuId = 0xfc;
inline constexpr std::uint32_t kDeactivate = 0x1000;

// Both control registers as secure code sees them. The normal world sees group 1's enable in bit 0.
inline constexpr std::uint32_t kEnableOwnGroup = 1U << 0;
inline constexpr std::uint32_t kEnableGroup0 = 1U << 0;
inline constexpr std::uint32_t kEnableGroup1 = 1U << 1;
inline constexpr std::uint32_t kAcknowledgeGroup1 = 1U << 2;
inline constexpr std::uint32_t kGroup0AsFiq = 1U << 3;
inline constexpr std::uint32_t kCommonBinaryPoint = 1U << 4;
inline constexpr std::uint32_t kSplitEnd = 1U << 9;  ///< in each world's own view
inline constexpr std::uint32_t kSplitEndGroup1 = 1U << 10;

}  // namespace edgevp::abi::gic
