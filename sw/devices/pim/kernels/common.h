// What our own kernels share.
#pragma once

#include <defs.h>
#include <mram.h>

static inline __mram_ptr uint8_t* heap_at(uint32_t offset) {
  return (__mram_ptr uint8_t*)DPU_MRAM_HEAP_POINTER + offset;
}

static inline uint32_t smaller(uint32_t a, uint32_t b) {
  return a < b ? a : b;
}
