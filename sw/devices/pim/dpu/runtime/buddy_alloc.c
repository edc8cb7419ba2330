// The possible blocks form a tree: block 1 is the whole heap, and the halves of block n are 2n and
// 2n + 1. One bit for each says that it is free as a whole, and another that it is in use as a
// whole.
#include <alloc.h>
#include <atomic_bit.h>
#include <errno.h>
#include <string.h>

enum { kLeastBytes = 16, kNoBlock = 0 };

static ATOMIC_BIT_INIT(buddies);
static uint8_t* heap;
static size_t heap_bytes;
static uint32_t* free_blocks;
static uint32_t* used_blocks;

static unsigned log2_of(size_t value) {
  return 31 - __builtin_clz(value);
}

static bool has(const uint32_t* set, unsigned block) {
  return (set[block / 32] >> block % 32 & 1) != 0;
}

static void flip(uint32_t* set, unsigned block) {
  set[block / 32] ^= 1U << block % 32;
}

static size_t set_bytes(void) {
  return (2 * heap_bytes / kLeastBytes + 31) / 32 * sizeof(uint32_t);
}

static size_t bytes_of(unsigned block) {
  return heap_bytes >> log2_of(block);
}

static uint8_t* start_of(unsigned block) {
  return heap + ((block << log2_of(bytes_of(block))) - heap_bytes);
}

/// A free block on the level of the tree whose first is `first`.
static unsigned find_free(unsigned first) {
  for (unsigned block = first; block < 2 * first; block += 32) {
    const uint32_t bits = free_blocks[block / 32] >> block % 32;
    if (bits != 0) {
      block += __builtin_ctz(bits);
      return block < 2 * first ? block : kNoBlock;
    }
  }
  return kNoBlock;
}

static unsigned find_used(const void* pointer) {
  const size_t offset = (uintptr_t)pointer - (uintptr_t)heap;
  unsigned block = offset < heap_bytes ? (heap_bytes + offset) / kLeastBytes : kNoBlock;
  while (block != kNoBlock && !has(used_blocks, block)) {
    block /= 2;
  }
  if (block == kNoBlock) {
    errno = EINVAL;
  }
  return block;
}

/// Frees the upper halves of a block that is neither free nor in use, and uses what is left.
static void* use(unsigned block, size_t bytes) {
  while (bytes_of(block) / 2 >= bytes && bytes_of(block) > kLeastBytes) {
    block *= 2;
    flip(free_blocks, block + 1);
  }
  flip(used_blocks, block);
  return start_of(block);
}

static void* take(size_t bytes) {
  if (bytes == 0 || bytes > heap_bytes) {
    errno = EINVAL;
    return NULL;
  }
  const unsigned order = log2_of((bytes - 1) | (kLeastBytes - 1)) + 1;
  for (unsigned first = heap_bytes >> order; first != 0; first /= 2) {
    const unsigned block = find_free(first);
    if (block != kNoBlock) {
      flip(free_blocks, block);
      return use(block, bytes);
    }
  }
  errno = ENOMEM;
  return NULL;
}

static void give_back(unsigned block) {
  flip(used_blocks, block);
  for (; has(free_blocks, block ^ 1); block /= 2) {
    flip(free_blocks, block ^ 1);
  }
  flip(free_blocks, block);
}

static void free_all(void) {
  memset(free_blocks, 0, 2 * set_bytes());
  flip(free_blocks, 1);
}

void buddy_init(size_t bytes) {
  ATOMIC_BIT_ACQUIRE(buddies);
  if (heap == NULL) {
    heap_bytes = 1U << log2_of(bytes | kLeastBytes);
    heap = mem_alloc(heap_bytes + 2 * set_bytes());
    free_blocks = (uint32_t*)(heap + heap_bytes);
    used_blocks = free_blocks + set_bytes() / sizeof(uint32_t);
    free_all();
  }
  ATOMIC_BIT_RELEASE(buddies);
}

void buddy_reset(void) {
  ATOMIC_BIT_ACQUIRE(buddies);
  if (heap != NULL) {
    free_all();
  }
  ATOMIC_BIT_RELEASE(buddies);
}

void* buddy_alloc(size_t bytes) {
  ATOMIC_BIT_ACQUIRE(buddies);
  void* const pointer = take(bytes);
  ATOMIC_BIT_RELEASE(buddies);
  return pointer;
}

void buddy_free(void* pointer) {
  if (pointer != NULL) {
    buddy_realloc(pointer, 0);
  }
}

void* buddy_realloc(void* pointer, size_t bytes) {
  if (pointer == NULL) {
    return buddy_alloc(bytes);
  }
  ATOMIC_BIT_ACQUIRE(buddies);
  const unsigned block = find_used(pointer);
  if (block == kNoBlock) {
    pointer = NULL;
  } else if (bytes == 0) {
    give_back(block);
  } else if (bytes <= bytes_of(block)) {
    flip(used_blocks, block);
    pointer = use(block, bytes);
  } else if ((pointer = take(bytes)) != NULL) {
    memcpy(pointer, start_of(block), bytes_of(block));
    give_back(block);
  }
  ATOMIC_BIT_RELEASE(buddies);
  return pointer;
}
