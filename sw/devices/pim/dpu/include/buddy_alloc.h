// A heap whose blocks can be freed. Each is a power of two of bytes, 16 or more, aligned for DMA.
#pragma once

#include <attributes.h>

/// Takes the heap from mem_alloc(): `bytes`, rounded down to a power of two, and 1/32 more for its
/// records. Later calls do nothing.
void buddy_init(size_t bytes);
/// Frees every block.
void buddy_reset(void);

/// Returns null with errno EINVAL for 0 bytes or more than the heap, and ENOMEM if no block is
/// free.
void* buddy_alloc(size_t bytes);
/// Frees the block that holds `pointer`, or sets errno to EINVAL if there is none.
void buddy_free(void* pointer);
/// As realloc(). With 0 bytes it frees the block, and returns `pointer`.
void* buddy_realloc(void* pointer, size_t bytes);
