/// Stage-1 address translation, with 4 KiB and 64 KiB granules and 40-bit physical addresses.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "models/cpu/architecture/block.h"
#include "models/cpu/architecture/exception.h"

namespace edgevp::cpu {

/// Bit numbers in SCTLR.
namespace sctlr {
inline constexpr unsigned kM = 0;
inline constexpr unsigned kA = 1;
inline constexpr unsigned kC = 2;
inline constexpr unsigned kUma = 9;
inline constexpr unsigned kI = 12;
inline constexpr unsigned kDze = 14;
inline constexpr unsigned kUct = 15;
inline constexpr unsigned kNotTrapWfi = 16;
inline constexpr unsigned kNotTrapWfe = 18;
inline constexpr unsigned kWxn = 19;
inline constexpr unsigned kUci = 26;
}  // namespace sctlr

/// Whether TTBR1 translates the address, at EL0 and EL1.
constexpr bool is_upper_half(std::uint64_t address) {
  return (address >> 55 & 1) != 0;
}

/// Everything that decides how one exception level's addresses translate, but for the tables.
struct Regime {
  unsigned exception_level = 0;
  bool secure = false;
  bool secure_fetch_only = false;  ///< SCR_EL3.SIF
  std::uint64_t sctlr = 0;
  std::uint64_t tcr = 0;
  std::uint64_t ttbr0 = 0;
  std::uint64_t ttbr1 = 0;
  std::uint64_t mair = 0;

  bool operator==(const Regime&) const = default;
  /// Whether no more has changed than does between two processes: TTBR0 and the ASID.
  bool has_kernel_of(const Regime& other) const;
};

/// The translation of one 4 KiB page, with the rights of the regime's exception level.
struct Translation {
  std::uint64_t physical = 0;
  Mapping mapping;
  MemoryType fetch_type = MemoryType::non_cacheable;
  std::uint8_t attributes = 0;  ///< MAIR's byte.
  std::uint8_t shareability = 0;
  std::uint8_t level = 0;
  bool readable = true;
  bool writable = true;
  bool executable = true;
  bool user = true;    ///< EL0 may access it.
  bool global = true;  ///< It holds whatever the ASID is.

  std::optional<Fault> check(bool is_write, bool unprivileged) const;
};

using DescriptorReader =
    std::function<Response(std::uint64_t physical, bool secure, std::uint64_t& descriptor)>;

/// Walks the tables and fills `result`, unless it faults.
std::optional<Fault> translate(const Regime& regime, std::uint64_t address,
                               const DescriptorReader& read, Translation& result);

}  // namespace edgevp::cpu
