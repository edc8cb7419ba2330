// Pools of blocks of one size, aligned for DMA.
#pragma once

/// Points to the first free block, which points to the next.
typedef void** fsb_allocator_t;

/// Takes the pool from mem_alloc().
fsb_allocator_t fsb_alloc(unsigned int block_bytes, unsigned int blocks);

/// Returns null if no block is free.
void* fsb_get(fsb_allocator_t pool);
void fsb_free(fsb_allocator_t pool, void* block);
