// The bank's own instructions. Kernels use them through the other headers.
#pragma once

#include <attributes.h>

#include "sw/devices/pim/bank.h"

#define __BANK_INSTRUCTION ".insn r %[opcode], %[group], %[member], "
#define __BANK_ENCODING(in_group, number) \
  [opcode] "i"(PIM_OPCODE), [group] "i"(in_group), [member] "i"(number)

#define __bank_service(number, first, second, third)                                \
  __asm__ volatile(__BANK_INSTRUCTION "%z[rd], %z[rs1], %z[rs2]"                    \
                   :                                                                \
                   : __BANK_ENCODING(PIM_GROUP_SERVICE, number), [rs1] "rJ"(first), \
                     [rs2] "rJ"(second), [rd] "rJ"(third)                           \
                   : "memory")

#define __bank_inline static __inline__ __attribute__((always_inline, unused))

__bank_inline void __bank_acquire(uintptr_t lock) {
  __bank_service(PIM_SERVICE_ACQUIRE, lock, 0, 0);
}

__bank_inline void __bank_release(uintptr_t lock) {
  __bank_service(PIM_SERVICE_RELEASE, lock, 0, 0);
}

/// Releases the lock and sleeps, in one step.
__bank_inline void __bank_sleep(uintptr_t lock) {
  __bank_service(PIM_SERVICE_SLEEP, lock, 0, 0);
}

__bank_inline void __bank_wake(uint32_t tasklet) {
  __bank_service(PIM_SERVICE_WAKE, tasklet, 0, 0);
}

__attribute__((noreturn)) __bank_inline void __bank_fault(uint32_t fault, uintptr_t first,
                                                          uint32_t second) {
  __bank_service(PIM_SERVICE_FAULT, fault, first, second);
  __builtin_unreachable();
}
