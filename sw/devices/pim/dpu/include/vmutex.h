// Any number of spin locks. Each is a bit of WRAM, and a few real locks guard the bits.
#pragma once

#include <assert.h>
#include <mutex.h>

struct vmutex {
  uint8_t* vm;
  uint8_t* hw_mutexes;
  uint8_t hw_mutexes_mask;
};

#define VMUTEX_INIT(name, count, real_locks)                                 \
  _Static_assert((count) % 8 == 0, "virtual mutexes come in eights");        \
  _Static_assert((real_locks) > 0 && ((real_locks) & ((real_locks)-1)) == 0, \
                 "the number of real locks is a power of two");              \
  ATOMIC_BIT_INIT(vmutex_##name)[real_locks];                                \
  uint8_t vmutex_##name[(count) / 8];                                        \
  struct vmutex name = {vmutex_##name, ATOMIC_BIT_GET(vmutex_##name), (real_locks)-1};

__bank_inline void vmutex_lock(struct vmutex* mutexes, uint16_t index) {
  const mutex_id_t guard = &mutexes->hw_mutexes[index / 8 & mutexes->hw_mutexes_mask];
  uint8_t* const bits = &mutexes->vm[index / 8];
  const uint8_t bit = 1 << index % 8;
  uint8_t before;
  do {
    mutex_lock(guard);
    before = *bits;
    *bits = before | bit;
    mutex_unlock(guard);
  } while ((before & bit) != 0);
}

__bank_inline void vmutex_unlock(struct vmutex* mutexes, uint16_t index) {
  const mutex_id_t guard = &mutexes->hw_mutexes[index / 8 & mutexes->hw_mutexes_mask];
  uint8_t* const bits = &mutexes->vm[index / 8];
  mutex_lock(guard);
  *bits &= ~(1 << index % 8);
  mutex_unlock(guard);
}
