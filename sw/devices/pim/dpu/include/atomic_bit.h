// The bank's 256 lock bits. A variable declared here has no value: its address names a bit.
#pragma once

#include <attributes.h>

#define __atomic_bit __section(".bss.__locks")

#define ATOMIC_BIT_GET(name) __ATOMIC_BIT_NAME(name)
#define ATOMIC_BIT_INIT(name) uint8_t __atomic_bit ATOMIC_BIT_GET(name)
#define ATOMIC_BIT_EXTERN(name) extern uint8_t ATOMIC_BIT_GET(name)

#define __ATOMIC_BIT_NAME(name) __atomic_bit_##name

/// The runtime's own bit. Bit 0 is left for the null mutex, which kernels do lock.
#define __RUNTIME_LOCK 1
