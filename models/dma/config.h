#pragma once

#include <cstdint>

#include "models/common/time.h"

namespace edgevp::dma {

/// Xilinx's core is built for one mode. `both` accepts whichever the firmware uses.
enum class Mode { both, simple, scatter_gather };

/// A core with 32-bit addresses has no upper halves, and starts a chain on the write to TAILDESC. A
/// wider one starts on the write to its upper half. `both` serves the drivers of either.
enum class Addressing { both, bits32, bits64 };

/// The core's build options, and its timing.
struct Config {
  Mode mode = Mode::both;
  unsigned length_bits = 14;
  unsigned alignment = 4;  ///< Of buffers, in bytes; 1 stands for the realignment engine.
  unsigned burst_beats = 16;
  unsigned outstanding_bursts = 4;
  double clock = 100e6;
  unsigned start_cycles = 6;                ///< From a command to its first request on the bus.
  Picoseconds latency = 150 * kNanosecond;  ///< Of a register access.
  std::uint64_t patience = 100'000;         ///< Cycles for which a stream may hang unreported.
  std::uint8_t initiator_id = 1;
  Addressing addressing = Addressing::both;

  constexpr std::uint32_t max_length() const { return (1U << length_bits) - 1; }
  constexpr std::uint64_t address_mask() const {
    return addressing == Addressing::bits32 ? UINT32_MAX : UINT64_MAX;
  }
};

}  // namespace edgevp::dma
