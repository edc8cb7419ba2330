// A power of two of spin locks, which any number of objects share by their indices.
#pragma once

#include <mutex.h>

struct mutex_pool {
  uint8_t* hw_mutexes;
  uint8_t hw_mutex_mask;
};

#define MUTEX_POOL_INIT(name, count)                                                              \
  _Static_assert((count) > 0 && ((count) & ((count)-1)) == 0, "a pool's size is a power of two"); \
  ATOMIC_BIT_INIT(pool_##name)[count];                                                            \
  struct mutex_pool name = {ATOMIC_BIT_GET(pool_##name), (count)-1};

__bank_inline void mutex_pool_lock(struct mutex_pool* pool, uint16_t index) {
  mutex_lock(&pool->hw_mutexes[index & pool->hw_mutex_mask]);
}

__bank_inline void mutex_pool_unlock(struct mutex_pool* pool, uint16_t index) {
  mutex_unlock(&pool->hw_mutexes[index & pool->hw_mutex_mask]);
}
