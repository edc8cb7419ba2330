/// How the secure world is laid out, started and called.
#pragma once

#include <array>
#include <cstdint>

#include "sw/abi/memory_map.h"
#include "sw/devices/secure/abi/part.h"
#include "sw/plan/network.h"

namespace edgevp::abi::secure {

// The first MiB of secure RAM holds the application, the monitor
// (sw/devices/secure/monitor/firmware.cmake links both) and the two blocks below. The heap follows,
// if it fits.
inline constexpr std::uint64_t kBootBlockAddress = map::kSecureRam.base + 0xf'0000;
inline constexpr std::uint64_t kStatisticsAddress = kBootBlockAddress + 0x100;
inline constexpr std::uint64_t kHeapAddress = map::kSecureRam.base + kMiB;

/// Firmware that defines this symbol is started by the monitor.
inline constexpr const char* kClientSymbol = "edgevp_secure_call";

/// What the loader tells the monitor and the application.
struct BootBlock {
  static constexpr std::uint64_t kMagic = 0x0001'544f'4f42'5645;  ///< "EVBOOT", version 1.

  std::uint64_t magic = kMagic;
  std::uint64_t secure_entry = 0;
  std::uint64_t normal_entry = 0;
  Region normal_dram{};
  Region heap{};  ///< In secure RAM, or the rest of DRAM.
};

/// The application's counters. It keeps them where the host can look without costing it time.
struct Statistics {
  std::uint64_t calls = 0;
  std::uint64_t refused_calls = 0;
  std::uint64_t bytes_in = 0;
  std::uint64_t bytes_out = 0;
  std::uint64_t peak_bytes = 0;
  std::uint32_t first_layer = 0;
  std::uint32_t layers = 0;
  /// From the first secure layer to the last; zero for those between that are not secure.
  std::array<std::uint64_t, plan::kMaxLayers> layer_bytes{};
  std::array<Crossing, plan::kMaxLayers + 1> crossings{};  ///< By the tensor's layer.
};

/// Function identifiers of the SMC calling convention. Any other gets kUnknownCall.
enum class Call : std::uint32_t {
  convention_version = 0x8000'0000,
  /// Gives INT_STATUS, FAIL_ADDRESS, FAIL_CONTROL and FAIL_ID of the TZC, and clears them.
  take_violation = 0xc200'0001,
  /// x1 is the address of a Message. Gives its Status.
  invoke = 0xf200'0001,
  /// For the application alone: answers the last `invoke` with x1, and waits for the next.
  answer = 0xf200'0002,
  application_uuid = 0xbf00'ff01,
};

inline constexpr std::uint64_t kUnknownCall = ~std::uint64_t{0};
inline constexpr std::uint64_t kConventionVersion = 0x1'0000;

/// DarkneTZ's 7fc5c039-0542-4ee1-80af-b4eab2f1998d, in the convention's order: w0 holds the first
/// four bytes, the first one lowest.
inline constexpr std::array<std::uint32_t, 4> kUuid = {0x39c0'c57f, 0xe14e'4205, 0xeab4'af80,
                                                       0x8d99'f1b2};

}  // namespace edgevp::abi::secure
