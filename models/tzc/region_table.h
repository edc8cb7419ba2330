#pragma once

#include <array>
#include <cstdint>

#include "models/common/access.h"
#include "sw/devices/secure/abi/tzc.h"

namespace edgevp::tzc {

struct Region {
  std::uint64_t base = 0;
  std::uint64_t top = abi::tzc::kGranule - 1;
  std::uint32_t attributes = 0;
  std::uint32_t id_access = 0;
};

/// What one initiator may do from `first` to `last`, which is as far as no region begins or ends.
struct Permission {
  std::uint64_t first = 0;
  std::uint64_t last = UINT64_MAX;
  bool read = false;
  bool write = false;
  bool overlap = false;  ///< Two regions claim the range, so that it is closed to everyone.
};

/// Region 0 applies wherever no other does.
using RegionTable = std::array<Region, abi::tzc::kRegions>;

Permission look_up(const RegionTable& regions, std::uint64_t address, const Origin& origin);

}  // namespace edgevp::tzc
