// The WRAM heap, which all tasklets share. It survives from one launch to the next.
#pragma once

#include <attributes.h>
#include <buddy_alloc.h>
#include <fsb_allocator.h>

/// Returns memory aligned for DMA, or stops the bank with a fault if too little is left.
void* mem_alloc(size_t bytes);

/// Frees everything, and returns the start of the heap.
void* mem_reset(void);
