// The TZC-400, for secure code. The monitor uses it, so it must keep off the vector registers.
#pragma once

#include <cstdint>

#include "sw/abi/memory_map.h"
#include "sw/devices/secure/abi/tzc.h"
#include "sw/drivers/registers.h"

namespace edgevp::drivers {

class Tzc400 {
 public:
  /// The first refused access since the record was last taken. Without one, `status` is zero.
  struct Violation {
    std::uint32_t status;
    std::uint64_t address;
    std::uint32_t control;
    std::uint32_t initiator_id;
  };

  constexpr explicit Tzc400(std::uintptr_t base) : registers_(base) {}

  /// Opens `range` to the secure world, and to the normal world as far as `id_access` says. Returns
  /// false if there is no such region, or the range is not made of whole 4 KiB pages.
  [[nodiscard]] bool set_region(unsigned index, abi::Region range, std::uint32_t id_access) const {
    namespace reg = abi::tzc;
    if (index == 0 || index > (registers_.read(reg::kBuildConfig) & reg::kBuildRegionsMask) ||
        range.size == 0 || (range.base | range.size) % reg::kGranule != 0) {
      return false;
    }
    const std::uint32_t at = reg::region(index);
    registers_.write64(at + reg::kRegionBase, range.base);
    registers_.write64(at + reg::kRegionTop, range.end() - 1);
    registers_.write(at + reg::kRegionIdAccess, id_access);
    registers_.write(at + reg::kRegionAttributes,
                     reg::kRegionEnabled | reg::kSecureRead | reg::kSecureWrite);
    barrier();
    return true;
  }

  Violation take_violation() const {
    namespace reg = abi::tzc;
    const Violation violation{registers_.read(reg::kInterruptStatus),
                              registers_.read64(reg::kFailAddress),
                              registers_.read(reg::kFailControl), registers_.read(reg::kFailId)};
    registers_.write(reg::kInterruptClear, reg::kStatusFailed);
    return violation;
  }

 private:
  Registers registers_;
};

}  // namespace edgevp::drivers
