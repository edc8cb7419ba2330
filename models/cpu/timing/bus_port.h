#pragma once

#include <cstdint>

#include "models/common/access.h"
#include "models/cpu/architecture/block.h"

namespace edgevp::timing {

/// Traffic between the core and memory. It takes time and moves no data.
struct Transfer {
  AccessKind kind = AccessKind::line_fill;
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
  bool is_write = false;
  bool secure = false;
  std::uint64_t pc = 0;  ///< The instruction that set it off.
};

/// A coherence mistake that would corrupt data on hardware.
struct Hazard {
  enum class Kind : std::uint8_t {
    device_reads_dirty,   ///< The device gets the bytes from before the core's store.
    device_writes_dirty,  ///< The line's write-back will undo the device's write.
    core_reads_stale,     ///< The core gets the bytes from before the device's write.
  };
  Kind kind;
  std::uint64_t address;  ///< Of the first byte affected.
  std::uint64_t pc;       ///< Of the core's load or store.
  std::uint8_t device;    ///< The number given to `snoop`.
};

/// What lies beyond the core's caches.
class BusPort {
 public:
  virtual ~BusPort() = default;

  /// Returns when a transfer that starts at `start` is complete.
  virtual cpu::Cycles transfer(const Transfer& transfer, cpu::Cycles start) = 0;

  virtual void hazard(const Hazard& hazard) = 0;
};

}  // namespace edgevp::timing
