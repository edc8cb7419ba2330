// The cores after the first, which sleep until they are given a function to run.
//
// They share everything but their stacks. The C library has no locks, so only one core at a time
// may use the heap or a stream.
#pragma once

#include <cstddef>

#include "sw/boot/system_registers.h"

namespace edgevp::drivers::cores {

inline constexpr std::size_t kStackBytes = 1 << 20;

/// From L2CTLR_EL1.
inline unsigned count() {
  return (EDGEVP_READ_SYSREG(s3_1_c11_c0_2) >> 24 & 3) + 1;
}

/// The number of the calling core; `main` runs on 0.
inline unsigned current() {
  return EDGEVP_READ_SYSREG(mpidr_el1) & 0xff;
}

/// Has `core` call `function(argument)`, at EL1 with interrupts masked. It is a fault if there is
/// no such core, or that is still at work.
void start(unsigned core, void (*function)(void*), void* argument);

/// Sleeps until that call has returned. All that it wrote is then visible.
void join(unsigned core);

}  // namespace edgevp::drivers::cores
