// Spin locks. A tasklet that waits for one uses up issue slots.
#pragma once

#include <atomic_bit.h>
#include <bank_instructions.h>

typedef uint8_t* mutex_id_t;

#define MUTEX_GET(name) name
#define MUTEX_INIT(name)                   \
  ATOMIC_BIT_INIT(__CONCAT(mutex_, name)); \
  const mutex_id_t name = &ATOMIC_BIT_GET(__CONCAT(mutex_, name))

__bank_inline void mutex_lock(mutex_id_t mutex) {
  __bank_acquire((uintptr_t)mutex);
}

__bank_inline void mutex_unlock(mutex_id_t mutex) {
  __bank_release((uintptr_t)mutex);
}

/// Returns whether it took the lock.
__bank_inline bool mutex_trylock(mutex_id_t mutex) {
  uint32_t taken;
  __asm__ volatile(__BANK_INSTRUCTION "%[rd], %[rs1], x0"
                   : [rd] "=r"(taken)
                   : __BANK_ENCODING(PIM_GROUP_SERVICE, PIM_SERVICE_TRY_ACQUIRE), [rs1] "r"(mutex)
                   : "memory");
  return taken != 0;
}
