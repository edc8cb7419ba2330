// DMA between MRAM and WRAM. The caller waits; other tasklets go on. Addresses and lengths are
// multiples of 8, and a length is at most 2048.
#pragma once

#include <bank_instructions.h>

extern __mram_ptr __dma_aligned uint8_t __sys_used_mram_end[];

/// The first byte of MRAM after the kernel's variables.
#define DPU_MRAM_HEAP_POINTER ((__mram_ptr void*)__sys_used_mram_end)

#define __DMA_CHECK_LENGTH(bytes)                                                                  \
  __attribute__((                                                                                  \
      diagnose_if((bytes) == 0 || (bytes) % PIM_DMA_ALIGNMENT != 0 || (bytes) > PIM_DMA_MAX_BYTES, \
                  "a DMA's length must be a multiple of 8 from 8 to 2048", "warning")))

__bank_inline void mram_read(const __mram_ptr void* from, void* to, unsigned int bytes)
    __DMA_CHECK_LENGTH(bytes) {
  __bank_service(PIM_SERVICE_DMA_READ, to, from, bytes);
}

__bank_inline void mram_write(const void* from, __mram_ptr void* to, unsigned int bytes)
    __DMA_CHECK_LENGTH(bytes) {
  __bank_service(PIM_SERVICE_DMA_WRITE, from, to, bytes);
}
