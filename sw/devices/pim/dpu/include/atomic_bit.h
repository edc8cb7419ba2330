// The bank's 256 lock bits. A variable declared here has no value: its address names a bit.
#pragma once

#include <bank_instructions.h>

#define __atomic_bit __section(".bss.__locks")

#define ATOMIC_BIT_GET(name) __ATOMIC_BIT_NAME(name)
#define ATOMIC_BIT_INIT(name) uint8_t __atomic_bit ATOMIC_BIT_GET(name)
#define ATOMIC_BIT_EXTERN(name) extern uint8_t ATOMIC_BIT_GET(name)
#define ATOMIC_BIT_INDEX(name) (&ATOMIC_BIT_GET(name) - &__atomic_start_addr)
#define ATOMIC_BIT_ACQUIRE(name) __bank_acquire((uintptr_t)&ATOMIC_BIT_GET(name))
#define ATOMIC_BIT_RELEASE(name) __bank_release((uintptr_t)&ATOMIC_BIT_GET(name))

#define __ATOMIC_BIT_NAME(name) __atomic_bit_##name

extern uint8_t __atomic_start_addr;

/// The runtime's own bit. Bit 0 is left for the null mutex, which kernels do lock.
#define __RUNTIME_LOCK 1
