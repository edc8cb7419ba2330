// Where a kernel's variables live.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The C library defines __section, __aligned, __used, __noinline and __CONCAT.
#include <sys/cdefs.h>

#define __STR(text) __XSTRING(text)
#define __weak __attribute__((weak))
#define __NO_RETURN __attribute__((noreturn))

/// Aligned for DMA.
#define __dma_aligned __aligned(8)
/// Kept even if the kernel does not use it.
#define __keep __used __attribute__((retain))
/// In WRAM, for the host to reach by name.
#define __host __dma_aligned __keep
/// On a DPU, at an address that fits an instruction.
#define __lower_data(name) __keep

/// Marks a pointer into MRAM. A load or store through one is a DMA of 8 bytes.
#define __mram_ptr
/// In MRAM, with an initial value or without.
#define __mram __section(".mram") __dma_aligned __keep
#define __mram_noinit __section(".bss.__mram") __dma_aligned __keep
#define __mram_keep __mram
#define __mram_noinit_keep __mram_noinit
