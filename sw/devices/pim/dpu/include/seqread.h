// Reading MRAM in sequence, from any address. The buffer holds two pages, so that an item which
// starts in the first is there whole.
#pragma once

#include <alloc.h>
#include <mram.h>

#ifndef SEQREAD_CACHE_SIZE
#define SEQREAD_CACHE_SIZE 256
#endif
_Static_assert(SEQREAD_CACHE_SIZE >= 32 && 2 * SEQREAD_CACHE_SIZE <= PIM_DMA_MAX_BYTES &&
                   (SEQREAD_CACHE_SIZE & (SEQREAD_CACHE_SIZE - 1)) == 0,
               "SEQREAD_CACHE_SIZE is a power of two from 32 to 1024");

typedef uintptr_t seqreader_buffer_t;

typedef struct {
  seqreader_buffer_t wram_cache;
  uintptr_t mram_addr;  ///< Of the first page in the buffer.
} seqreader_t;

__bank_inline seqreader_buffer_t seqread_alloc(void) {
  return (seqreader_buffer_t)mem_alloc(2 * SEQREAD_CACHE_SIZE);
}

__bank_inline void* __seqread_fill(uintptr_t address, seqreader_t* reader) {
  reader->mram_addr = address - address % SEQREAD_CACHE_SIZE;
  const bool is_last_page = reader->mram_addr == PIM_MRAM_BYTES - SEQREAD_CACHE_SIZE;
  mram_read((__mram_ptr void*)reader->mram_addr, (void*)reader->wram_cache,
            is_last_page ? SEQREAD_CACHE_SIZE : 2 * SEQREAD_CACHE_SIZE);
  return (void*)(reader->wram_cache + address % SEQREAD_CACHE_SIZE);
}

/// Returns where the byte at `address` is in WRAM.
__bank_inline void* seqread_init(seqreader_buffer_t cache, __mram_ptr void* address,
                                 seqreader_t* reader) {
  reader->wram_cache = cache;
  return __seqread_fill((uintptr_t)address, reader);
}

__bank_inline __mram_ptr void* seqread_tell(void* item, seqreader_t* reader) {
  return (__mram_ptr void*)(reader->mram_addr + ((uintptr_t)item - reader->wram_cache));
}

__bank_inline void* seqread_seek(__mram_ptr void* address, seqreader_t* reader) {
  const uintptr_t offset = (uintptr_t)address - reader->mram_addr;
  return offset < SEQREAD_CACHE_SIZE ? (void*)(reader->wram_cache + offset)
                                     : __seqread_fill((uintptr_t)address, reader);
}

/// Returns the item that lies `step` bytes after `item`.
__bank_inline void* seqread_get(void* item, uint32_t step, seqreader_t* reader) {
  void* next = (uint8_t*)item + step;
  return (uintptr_t)next < reader->wram_cache + SEQREAD_CACHE_SIZE
             ? next
             : __seqread_fill((uintptr_t)seqread_tell(next, reader), reader);
}
