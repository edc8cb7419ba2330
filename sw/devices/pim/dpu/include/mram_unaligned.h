// MRAM at any address and length. A DMA moves whole words of 8 bytes, so to write a part of one is
// to read, change and write it. These do that under a lock, and tasklets may write side by side.
#pragma once

#include <defs.h>
#include <mram.h>
#include <vmutex.h>

/// `buffer` is aligned for DMA, and has 16 bytes to spare. Returns where the first byte is in it.
void* mram_read_unaligned(const __mram_ptr void* from, void* buffer, unsigned int bytes);
/// The two addresses must be equal modulo 8.
void mram_write_unaligned(const void* from, __mram_ptr void* to, unsigned int bytes);

#define mram_write_int_atomic(to, value) __MRAM_CHANGE(int, to, *__copy = (value))
#define mram_write_byte_atomic(to, value) __MRAM_CHANGE(uint8_t, to, *__copy = (value))
/// These call `update(pointer, context)` on a copy in WRAM.
#define mram_update_int_atomic(to, update, context) \
  __MRAM_CHANGE(int, to, (update)(__copy, context))
#define mram_update_byte_atomic(to, update, context) \
  __MRAM_CHANGE(uint8_t, to, (update)(__copy, context))

#define __MRAM_CHANGE(type, to, change)                      \
  do {                                                       \
    const uintptr_t __address = (uintptr_t)(to);             \
    type* const __copy = (type*)__mram_check_out(__address); \
    change;                                                  \
    __mram_check_in(__address);                              \
  } while (0)

/// Locks and reads the word that holds `address`, and returns where that byte is in WRAM.
void* __mram_check_out(uintptr_t address);
/// Writes the word back and unlocks it.
void __mram_check_in(uintptr_t address);
