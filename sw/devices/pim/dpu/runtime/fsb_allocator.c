#include <alloc.h>
#include <atomic_bit.h>

static ATOMIC_BIT_INIT(pools);

fsb_allocator_t fsb_alloc(unsigned int block_bytes, unsigned int blocks) {
  // Whatever is cut down to the size of WRAM is still too much for mem_alloc, and cannot overflow.
  const size_t wanted = block_bytes < PIM_WRAM_BYTES ? block_bytes : PIM_WRAM_BYTES;
  const size_t stride =
      wanted == 0 ? PIM_DMA_ALIGNMENT : (wanted + PIM_DMA_ALIGNMENT - 1) & -PIM_DMA_ALIGNMENT;
  const size_t most = PIM_WRAM_BYTES / PIM_DMA_ALIGNMENT;
  const size_t bytes = stride * (blocks < most ? blocks : most);

  uint8_t* const memory = mem_alloc(bytes + sizeof(void*));
  const fsb_allocator_t pool = (void**)(memory + bytes);
  void** link = pool;
  for (size_t offset = 0; offset < bytes; offset += stride) {
    link = *link = memory + offset;
  }
  *link = NULL;
  return pool;
}

void* fsb_get(fsb_allocator_t pool) {
  ATOMIC_BIT_ACQUIRE(pools);
  void** const block = *pool;
  if (block != NULL) {
    *pool = *block;
  }
  ATOMIC_BIT_RELEASE(pools);
  return block;
}

void fsb_free(fsb_allocator_t pool, void* block) {
  ATOMIC_BIT_ACQUIRE(pools);
  *(void**)block = *pool;
  *pool = block;
  ATOMIC_BIT_RELEASE(pools);
}
