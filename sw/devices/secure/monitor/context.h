// What the monitor keeps of a world while the other one runs. Assembly includes this file too.
#pragma once

#define CONTEXT_X30 240   // then the PC
#define CONTEXT_SPSR 256  // then SCR_EL3
#define CONTEXT_BANK 272

// The registers of EL1 and EL0 that the two worlds share, in pairs.
#define CONTEXT_BANKED_PAIRS 12

#ifndef __ASSEMBLER__

#include <cstddef>
#include <cstdint>

namespace edgevp::secure_monitor {

/// Swapped only when the world changes. entry.S has the order; SCTLR_EL1 comes first.
struct Bank {
  std::uint64_t system_registers[2 * CONTEXT_BANKED_PAIRS];
  std::uint8_t vectors[32][16];
};

struct alignas(16) Context {
  std::uint64_t x[31];
  std::uint64_t pc;
  std::uint64_t spsr;
  std::uint64_t scr;
  Bank bank;
};

static_assert(offsetof(Context, x[30]) == CONTEXT_X30 && offsetof(Context, spsr) == CONTEXT_SPSR &&
              offsetof(Context, bank) == CONTEXT_BANK);

extern "C" {
void monitor_save_bank(Bank& bank);
void monitor_restore_bank(const Bank& bank);
}

}  // namespace edgevp::secure_monitor

#endif
